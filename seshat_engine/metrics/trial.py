"""Tries an approved map on data that arrived after the approval, to see whether metrics can be taken from it."""

from collections.abc import Iterator, Sequence

from seshat_engine.dryrun.joined import JoinedRows, OtherTable, joined
from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.dryrun.postgres_limits import POSTGRES_LIMIT
from seshat_engine.maps.blockers import quoted
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.plan import Plan, resolve
from seshat_engine.maps.reliance import reliances
from seshat_engine.maps.rules import PlannedRule, Unmatched, parts_of
from seshat_engine.maps.unpivot.checks import changed_columns, checked_source, mapped_names
from seshat_engine.metrics.star import sources_read
from seshat_engine.progress import SILENT, Progress
from seshat_engine.record import Record
from seshat_engine.snapshot import SnapshotFile

_OF_VALUES = ("cast_failure", "lossy_cast", "sentinel_collision", "amount_not_repeated")


class MapTrial(Record):
    """It names only the map's own columns: a new column's name may be a row that was misread as the header."""

    faults: list[str] = []  # why the map does not run, so that no number can be taken from the data
    missing: list[str] = []  # source columns that silver needs; only what uses them has no number
    new_columns: int = 0

    @property
    def runs(self) -> bool:
        return not self.faults


def try_map(snapshot: SnapshotFile, source_map: SourceMap, progress: Progress = SILENT) -> MapTrial:
    mapped = {column.source_name for column in source_map.columns}
    present = set(mapped_names(source_map.unpivot, snapshot.positions))
    plan, _ = resolve(source_map, mapped)
    used = sources_read([column.rule for column in plan.columns])
    faults = [*changed_columns(source_map, snapshot.positions)] or [*_column_faults(plan, mapped, present)]
    faults = (
        faults
        or [*_faults_of_others(joined(snapshot), source_map, progress)]
        or _row_faults(snapshot, source_map, progress)
    )
    return MapTrial(faults=faults, missing=sorted(used - present), new_columns=len(present - mapped))


def _column_faults(plan: Plan, mapped: set[str], present: set[str]) -> Iterator[str]:
    """The changes of columns that reach every row, and so every number."""
    filters = [rule for _, rule in plan.filters if rule]
    needs: dict[str, Sequence[PlannedRule | None]] = {
        "a lookup": [one.match for one in plan.lookups if one.unmatched != "keep"],
        "a filter": [rule for rule in filters if not isinstance(rule, Unmatched)],
        "the key": [column.rule for column in plan.key or ()],
        "the calendar": [plan.fact_date.rule] if plan.fact_date else [],
    }
    for user, rules in needs.items():
        for name in sorted(sources_read(rules) - present):
            yield f"It has no column {quoted(name)}, which {user} needs."
    # With a key of the source's own columns, the check of the key would show any harm.
    if mapped != present and plan.key_has_occurrence and any(rule.compares_rows for rule in filters):
        gone = "".join(f" It has no column {quoted(name)}." for name in sorted(mapped - present))
        yield f"Its columns are not the approved ones, so other rows would count as exact duplicates.{gone}"


def _faults_of_others(rows: JoinedRows, source_map: SourceMap, progress: Progress) -> Iterator[str]:
    """What is wrong in the tables that it reaches, as far as it relies on them."""
    tables = {table: one for table, one in rows.tables.items() if isinstance(one, OtherTable)}
    for table, reliance in reliances(source_map, {table: one.source_map for table, one in tables.items()}).items():
        if table in tables and reliance.columns:
            faults = _faults_behind(rows.rows_of(table), tables[table].source_map, reliance.columns, progress)
            yield from (f"In {table}: {fault}" for fault in faults)


def _faults_behind(rows: SnapshotFile, source_map: SourceMap, columns: Sequence[str], progress: Progress) -> list[str]:
    """The faults that can change which rows a table's silver has, or what these columns hold."""
    if changed := [*changed_columns(source_map, joined(rows).positions)]:
        return changed
    plan, _ = resolve(source_map, source_map.source_names)
    relied_on = [*(rule for _, rule in plan.filters), *(one.rule for one in plan.columns if one.name in columns)]
    if missing := sorted(sources_read(relied_on) - rows.positions.keys()):
        return [f"It has no column {quoted(name)}, which a lookup needs." for name in missing]
    parts = set(parts_of(relied_on))
    names = {one.name for one in plan.columns if one.rule in parts}
    lookups = {one.id for one in plan.lookups if one.match in parts}
    return [
        one.message
        for one in dry_run(rows, source_map, progress=progress).blockers
        if one.filter_id
        or one.lookup_id in lookups
        or (one.code in _OF_VALUES and one.silver_name in names)
        or (one.code == "unreadable_column" and one.column in sources_read(relied_on))
    ]


def _row_faults(snapshot: SnapshotFile, source_map: SourceMap, progress: Progress) -> list[str]:
    outcome = dry_run(snapshot, source_map, progress=progress)
    of_columns = checked_source(source_map, snapshot.positions)[1]
    faults = [
        blocker.message for blocker in outcome.blockers if blocker not in of_columns and blocker.code != POSTGRES_LIMIT
    ]
    return faults if faults or outcome.silver_rows else ["It has no row that the map keeps."]
