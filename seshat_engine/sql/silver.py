"""The query that makes silver from bronze."""

import re
from dataclasses import dataclass

from seshat_engine.maps import rules
from seshat_engine.maps.plan import SilverColumn
from seshat_engine.plurals import join_names
from seshat_engine.sql import joins
from seshat_engine.sql.blueprint import Blueprint
from seshat_engine.sql.dialects import HASH_KEY, SqlDialect
from seshat_engine.sql.quoting import comment, ident, in_code_order, indented, listed
from seshat_engine.sql.writer import RuleWriter


@dataclass(frozen=True)
class SilverParts:
    columns: dict[str, str]  # by silver name, without the generated numbers
    relations: str
    is_kept: str  # false where a filter drops the row, and a refusal where a value does not fit
    is_unmatched: dict[str, str]  # by the id of each lookup


def silver_parts(blueprint: Blueprint, dialect: SqlDialect, *, hashes: bool = True) -> SilverParts:
    writer = RuleWriter(blueprint, dialect, hashes=hashes)
    columns = {column.name: column_value(column, writer) for column in blueprint.plan.columns}
    row_tests = _filters(blueprint, writer, dialect) + _faults(blueprint, writer, dialect)
    is_unmatched = {lookup_id: writer.is_unmatched(match) for lookup_id, match in blueprint.matches.items()}
    row_tests += _unmatched_rows(blueprint, is_unmatched, dialect)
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
    guards += repeated_matches(blueprint, dialect)
    branches = "\n".join([*guards, *row_tests, "ELSE true"])
    is_kept = f"CASE\n{indented(branches)}\nEND" if guards or row_tests else "true"
    return SilverParts(columns, writer.relations(), is_kept, is_unmatched)


def silver_query(blueprint: Blueprint, dialect: SqlDialect, *, hashes: bool = True) -> str:
    parts = silver_parts(blueprint, dialect, hashes=hashes)
    columns = listed(
        sql if re.fullmatch(rf"([a-z]+|\w+_row)\.{re.escape(ident(name))}", sql) else f"{sql} AS {ident(name)}"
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


def column_value(column: SilverColumn, writer: RuleWriter) -> str:
    rule = column.rule
    if column.is_hashed:
        return writer.hashed(rule)
    # A function's result has no precision of its own.
    needs_cast = rule.type.kind == "numeric" and not isinstance(rule, rules.Taken)
    return writer.value(rule) + (f"::{rule.type}" if needs_cast else "")


def _filters(blueprint: Blueprint, writer: RuleWriter, dialect: SqlDialect) -> list[str]:
    refusals: list[str] = []
    branches = []
    reasons = {written.id: written.reason for written in blueprint.source_map.row_filters}
    for filter_id, row_filter in blueprint.plan.filters:
        assert row_filter is not None
        refusals += (
            f"WHEN {test}\n    THEN {dialect.refuse(f'Filter {filter_id} {fault}.')}"
            for test, fault in writer.filter_faults(row_filter)
        )
        if isinstance(row_filter, rules.Unmatched):
            why = f"Lookup {filter_id} drops the rows that have no match."
        else:
            why = f"Filter {filter_id}: {reasons[filter_id]}" if reasons[filter_id] else f"Filter {filter_id}"
        branches.append(f"{comment(why)}\nWHEN {writer.drops(row_filter)} THEN false")
    return refusals + branches


def _faults(blueprint: Blueprint, writer: RuleWriter, dialect: SqlDialect) -> list[str]:
    branches = [
        f"WHEN {test}\n    THEN {dialect.refuse(f'{column.name} {fault}.')}"
        for column in blueprint.plan.columns
        for test, fault in writer.faults(column.rule)
    ]
    return ["-- In a row that stays, every value must be one that the map provides for.", *branches] if branches else []


def repeated_matches(blueprint: Blueprint, dialect: SqlDialect) -> list[str]:
    """A join would multiply rows. Each test reads no column of ours, so it is worked out once."""
    branches = []
    for match in blueprint.matches.values():
        table = blueprint.looked_up[match.table]
        refusal = dialect.refuse(
            f"Several rows of {table.label} have the same {join_names(match.their_key)}, so none can be "
            f"looked up. Mend the source of {match.table}, or filter them out in its map."
        )
        repeats = indented(joins.repeated_matches(match, dialect.table(table)))
        branches.append(f"WHEN EXISTS (\n{repeats}\n) THEN {refusal}")
    return list(dict.fromkeys(branches))


def _unmatched_rows(blueprint: Blueprint, is_unmatched: dict[str, str], dialect: SqlDialect) -> list[str]:
    branches = []
    for lookup in (one for one in blueprint.plan.lookups if one.unmatched == "block"):
        table = blueprint.looked_up[lookup.table]
        refusal = dialect.refuse(
            f"Lookup {lookup.id} finds no match in {table.label} for a row. Deploy {table.owner} with its newest "
            "rows first, or have the map keep or drop such rows."
        )
        branches.append(f"WHEN {is_unmatched[lookup.id]}\n    THEN {refusal}")
    return ["-- A row that stays must have its match.", *branches] if branches else []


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
