"""The desk's codes, as people read them."""

_WORDS = {
    "finops": "FinOps",
    "whole": "the whole table",
    "increment": "only what is new",
    "exact_copies": "only as exact copies",
    "until_late": "until their day is closed",
    "any_time": "at any time",
    "additive_only": "only additions",
    "with_notice": "any change, with notice",
    "ddl": "DDL",
}
# Readable names for those of a packet's inputs whose key would not be clear.
_INPUTS = {
    "people": "the authority card",
    "scope": "the environments and fixtures",
    "scope_signoff": "the approval of the environment and fixture",
    "handling": "the handling of data",
    "areas": "the notes on test areas",
    "ceiling": "the cost ceiling",
    "contract": "the source contract",
    "contract_signoff": "the contract's approval",
    "edges": "the declared edges",
    "rulings": "what was said of renamed columns",
    "classes": "the classification",
    "pasted": "the pasted queries",
    "queries": "the query plans",
    "matters": "the open matters",
    "conformance": "the contract's test",
    "latest_conformance": "the contract's test on the latest snapshot",
    "latest_profile": "the source, which was read again",
    "latest_faults": "the map's trial on the latest snapshot",
    "reconciled": "the reconciliation",
    "overruled": "the standing of the last run on the warehouse",
    "taken": "the classes of the looked-up fields",
    "tables_reached": "what the change reaches in other tables",
    "known_good": "the last known good revision",
}


def words(code: str) -> str:
    return _WORDS.get(code) or code.replace("_", " ")


def input_named(name: str) -> str:
    return _INPUTS.get(name) or f"the {words(name)}"
