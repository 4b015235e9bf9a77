"""The query that makes silver from bronze."""

from dataclasses import dataclass

from seshat_engine.maps import rules
from seshat_engine.maps.plan import SilverColumn
from seshat_engine.sql.blueprint import Blueprint
from seshat_engine.sql.dialects import HASH_KEY, SqlDialect, SqlFunction
from seshat_engine.sql.quoting import comment, constant, ident, in_code_order, indented, listed
from seshat_engine.sql.writer import RuleWriter

_HASHED = SqlFunction(
    "hashed", "HMAC-SHA256 in hex.", "text", "encode(hmac(value, key, 'sha256'), 'hex')", ("value text", "key text")
)


@dataclass(frozen=True)
class SilverParts:
    columns: dict[str, str]  # by silver name, without the generated numbers
    relations: str
    is_kept: str  # false where a filter drops the row, and a refusal where a value does not fit


def silver_parts(blueprint: Blueprint, dialect: SqlDialect, *, hashes: bool = True) -> SilverParts:
    writer = RuleWriter(blueprint, dialect)
    columns = {column.name: _column(column, writer, dialect, hashes) for column in blueprint.plan.columns}
    row_tests = _filters(blueprint, writer, dialect) + _faults(blueprint, writer, dialect)
    guards = []
    if lacks_a_column := writer.bronze.lacks_a_column():
        guards.append(
            f"WHEN {lacks_a_column}\n    THEN {dialect.refuse('The source lacks a column that the map reads.')}"
        )
    if has_a_new_column := writer.bronze.has_a_new_column():
        refusal = dialect.refuse("The source has a new column, which the map may need to unpivot. Revise the map.")
        guards.append(f"WHEN {has_a_new_column}\n    THEN {refusal}")
    if hashes and blueprint.hashed:
        refusal = dialect.refuse(f"Give the hashing key in SESHAT_HASH_KEY, or in the setting {HASH_KEY}.")
        guards.append(f"WHEN coalesce({dialect.hash_key}, '') = ''\n    THEN {refusal}")
    branches = "\n".join([*guards, *row_tests, "ELSE true"])
    is_kept = f"CASE\n{indented(branches)}\nEND" if guards or row_tests else "true"
    return SilverParts(columns, ",\n".join(writer.relations()), is_kept)


def silver_query(blueprint: Blueprint, dialect: SqlDialect) -> str:
    parts = silver_parts(blueprint, dialect)
    columns = listed(
        sql if sql.partition(".")[2] == ident(name) and sql.partition(".")[0].isalpha() else f"{sql} AS {ident(name)}"
        for name, sql in parts.columns.items()
    )
    query = (
        f"SELECT\n{columns}\n-- OFFSET 0 has each step worked out once for a row, and not at every use.\n"
        f"FROM {parts.relations}" + ("" if parts.is_kept == "true" else f"\nWHERE {parts.is_kept}")
    )
    if not blueprint.plan.numberings:
        return query
    numbers = listed(["kept.*", *(_numbering(blueprint, one) for one in blueprint.plan.numberings)])
    return f"WITH kept AS (\n{indented(query)}\n)\nSELECT\n{numbers}\nFROM kept"


def _column(column: SilverColumn, writer: RuleWriter, dialect: SqlDialect, hashes: bool) -> str:
    rule = column.rule
    if column.is_hashed and hashes:
        if isinstance(rule, rules.Filled) and rule.is_sentinel:
            return f"coalesce({dialect.call(_HASHED, writer.value(rule.of), dialect.hash_key)}, {constant(rule.value)})"
        return dialect.call(_HASHED, writer.value(rule), dialect.hash_key)
    # A function's result has no precision of its own.
    return writer.value(rule) + (f"::{rule.type}" if rule.type.kind == "numeric" else "")


def _filters(blueprint: Blueprint, writer: RuleWriter, dialect: SqlDialect) -> list[str]:
    refusals: list[str] = []
    branches = []
    for written, (_, row_filter) in zip(blueprint.source_map.row_filters, blueprint.plan.filters, strict=True):
        assert row_filter is not None
        refusals += (
            f"WHEN {test}\n    THEN {dialect.refuse(f'Filter {written.id} {fault}.')}"
            for test, fault in writer.filter_faults(row_filter)
        )
        why = comment(f"Filter {written.id}: {written.reason}" if written.reason else f"Filter {written.id}")
        branches.append(f"{why}\nWHEN {writer.drops(row_filter)} THEN false")
    return refusals + branches


def _faults(blueprint: Blueprint, writer: RuleWriter, dialect: SqlDialect) -> list[str]:
    branches = [
        f"WHEN {test}\n    THEN {dialect.refuse(f'{column.name} {fault}.')}"
        for column in blueprint.plan.columns
        for test, fault in writer.faults(column.rule)
    ]
    return ["-- In a row that stays, every value must be one that the map provides for.", *branches] if branches else []


def _numbering(blueprint: Blueprint, numbering: rules.Numbering) -> str:
    plan = blueprint.plan
    key = [in_code_order(ident(column.name), column.rule.type) for column in plan.key or ()]
    others = [in_code_order(ident(one.name), one.rule.type) for one in plan.columns if one not in (plan.key or ())]
    window = {
        "surrogate": [f"ORDER BY\n{listed(key + others if plan.key_has_occurrence else key)}"],
        "occurrence": [f"PARTITION BY {', '.join(key)}", *([f"ORDER BY\n{listed(others)}"] if others else [])],
    }[numbering.kind]
    cast = "" if numbering.type.kind == "bigint" else f"::{numbering.type}"
    return "row_number() OVER (\n{}\n){} AS {}".format(indented("\n".join(window)), cast, ident(numbering.name))
