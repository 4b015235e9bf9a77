"""Blocks a map whose tables PostgreSQL could not build. The tables are laid out as in `sql.blueprint`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from seshat_engine.dryrun import counts
from seshat_engine.dryrun.dimensions import member_values
from seshat_engine.dryrun.evaluator import Evaluator
from seshat_engine.dryrun.row_sizes import StoredColumn, index_entries_over, rows_over
from seshat_engine.dryrun.vectors import Integers
from seshat_engine.maps.blockers import FixStep, blocker, quoted
from seshat_engine.maps.document import SourceMap, bare_name
from seshat_engine.maps.outcome import Blocker
from seshat_engine.maps.plan import Plan, PlannedDimension
from seshat_engine.maps.types import BIGINT, TEXT, SilverType
from seshat_engine.plurals import counted

POSTGRES_LIMIT = "postgres_limit"

_TABLE_COLUMNS, _ROW_BYTES = 1_600, 8_160
_KEY_COLUMNS, _KEY_BYTES = 32, 2_704
_QUERY_COLUMNS = 1_664  # counting each expression that the query sorts by
_FUNCTION_ARGUMENTS = 100


@dataclass(frozen=True)
class _PlannedTable:
    label: str
    columns: list[StoredColumn]
    rows: Callable[[], Integers]
    step: FixStep
    advice: str


def limit_blockers(data: Evaluator, source_map: SourceMap, plan: Plan) -> Iterator[Blocker]:
    filters = counts.filters_of(plan)
    silver = {
        one.name: StoredColumn(one.rule.type, partial(data.vector, one.rule), one.is_hashed) for one in plan.columns
    }
    silver |= {one.name: StoredColumn(one.type) for one in plan.numberings}

    def survivors() -> Integers:
        return np.flatnonzero(data.survivors(filters))

    tables = [
        _PlannedTable("Silver", list(silver.values()), survivors, FixStep.KEEP, "Drop some columns."),
        *(_dimension(data, plan, one) for one in plan.dimensions),
    ]
    if fact := source_map.gold_star.fact:
        columns, advice = _fact_columns(source_map, plan, silver), "Leave some columns in silver only."
        tables.append(_PlannedTable(quoted(bare_name(fact.name)), columns, survivors, FixStep.COLUMNS, advice))
    if data.snapshot.info.kind != "db-table":
        tables.append(_bronze(data.as_landed))
    for table in tables:
        yield from _check_table(table)
    yield from _check_key([silver[name] for name in source_map.meta.primary_key if name in silver], survivors)
    yield from _check_queries(plan)


def _bronze(data: Evaluator) -> _PlannedTable:
    columns = [StoredColumn(TEXT, partial(data.raw, name)) for name in data.snapshot.positions]
    advice = "Dropped columns land there too, so remove some from the file and upload it again."
    return _PlannedTable("The file's bronze table", columns, partial(np.arange, data.row_count), FixStep.KEEP, advice)


def _dimension(data: Evaluator, plan: Plan, dimension: PlannedDimension) -> _PlannedTable:
    filters, key = counts.filters_of(plan), counts.rules_of(dimension.key)
    dated_by = plan.fact_date.rule if plan.fact_date else None

    def members() -> Integers:
        rows = np.flatnonzero(counts.member_rows(data, key, filters))
        return rows[np.unique(data.groups(key).ids[rows], return_index=True)[1]]

    columns = [
        StoredColumn(one.rule.type, partial(member_values, data, one.rule, dimension, dated_by, filters), one.is_hashed)
        for one in (*dimension.key, *dimension.others)
    ]
    advice = "Move some attributes out of it."
    return _PlannedTable(quoted(dimension.name), [StoredColumn(BIGINT), *columns], members, FixStep.COLUMNS, advice)


def _fact_columns(source_map: SourceMap, plan: Plan, silver: dict[str, StoredColumn]) -> list[StoredColumn]:
    star, surrogates = source_map.gold_star, [one.name for one in plan.numberings if one.kind == "surrogate"]
    assert star.fact
    own = {name: silver[name] for name in (*surrogates, *star.fact.key_names) if name in silver}
    carried = [name for name in (*star.degenerate_dimensions, *star.fact.measures) if name in silver.keys() - own]
    day = [StoredColumn(SilverType("integer"))] if star.date_dimension else []
    return [*own.values(), *[StoredColumn(BIGINT)] * len(plan.dimensions), *day, *(silver[name] for name in carried)]


def _check_table(table: _PlannedTable) -> Iterator[Blocker]:
    if len(table.columns) > _TABLE_COLUMNS:
        fault = f"{table.label} would have {len(table.columns):,} columns"
        yield _over(table.step, fault, _TABLE_COLUMNS, table.advice)
    elif len(sizes := rows_over(_ROW_BYTES, table.columns, table.rows)):
        fault = f"{table.label} would have {counted(len(sizes))} of up to {sizes.max():,} bytes"
        yield _over(table.step, fault, _ROW_BYTES, table.advice)


def _check_key(key: list[StoredColumn], rows: Callable[[], Integers]) -> Iterator[Blocker]:
    if len(key) > _KEY_COLUMNS:
        yield _over(FixStep.KEY, f"The key has {len(key):,} columns", _KEY_COLUMNS, "Choose fewer.")
    elif len(sizes := index_entries_over(_KEY_BYTES, key, rows())):
        fault = f"On {counted(len(sizes))} the key takes up to {sizes.max():,} bytes"
        yield _over(FixStep.KEY, fault, _KEY_BYTES, "Choose shorter columns for it, or filter those rows out.")


def _check_queries(plan: Plan) -> Iterator[Blocker]:
    # Text is sorted by code point, and each such expression takes a place of its own.
    sorted_by = plan.columns if any(one.kind == "occurrence" for one in plan.numberings) else plan.key or ()
    places = len(plan.columns) + len(plan.numberings) + sum(one.rule.type.kind == "text" for one in sorted_by)
    if plan.numberings and places > _QUERY_COLUMNS:
        fault = f"Numbering the rows takes a query of {places:,} columns"
        yield _over(FixStep.KEY, fault, _QUERY_COLUMNS, "Drop some columns of text, or do not number the rows.")
    for dimension in plan.dimensions:
        name, parts = quoted(dimension.name), len(dimension.key)
        if parts > _FUNCTION_ARGUMENTS:
            yield _over(
                FixStep.COLUMNS, f"The key of {name} has {parts:,} columns", _FUNCTION_ARGUMENTS, "Choose fewer."
            )
        # Each attribute brings itself, a test for NULL, its latest value and, if it is text, its order.
        places = parts + sum(4 if one.rule.type.kind == "text" else 3 for one in dimension.others)
        if dimension.remedy == "latest" and places > _QUERY_COLUMNS:
            fault = f"Keeping the latest values of {name} takes a query of {places:,} columns"
            yield _over(FixStep.COLUMNS, fault, _QUERY_COLUMNS, "Keep the commonest, or move some attributes out.")


def _over(step: FixStep, fault: str, limit: int, advice: str) -> Blocker:
    return blocker(POSTGRES_LIMIT, step, f"{fault}, and PostgreSQL allows {limit:,}. {advice}")
