"""Tests a snapshot against its contract. The result holds counts, never a value from a row."""

import math
import operator
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine import duck
from seshat_engine.changes.contracts import ContractField, ContractTerms, SourceContract, zone_named
from seshat_engine.changes.findings import PacketFinding, gap
from seshat_engine.dryrun.casts import cast_texts
from seshat_engine.dryrun.cleaning import text_of
from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.maps import rules
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.plan import cleaned_of, resolve
from seshat_engine.maps.types import parse_constant
from seshat_engine.plurals import counted
from seshat_engine.progress import SILENT, Progress
from seshat_engine.record import Record
from seshat_engine.snapshot import SnapshotFile

_Database = duckdb.DuckDBPyConnection


class PassCount(Record):
    passing: int = 0
    of: int = 0


class Conformance(Record):
    contract_hash: str
    snapshot_fingerprint: str
    compared_with: str = ""  # the fingerprint of the snapshot before, without which no deletion shows
    tested_on: date
    rows: int
    filled: PassCount  # cells of required fields
    valid: PassCount  # cells that hold a value
    unique: PassCount  # rows
    first_day: date | None = None
    last_day: date | None = None
    fresh: PassCount
    breaches: list[PacketFinding]


@dataclass(frozen=True)
class _FieldTexts:
    """One field's distinct texts, and which of them each row holds."""

    values: pa.Array  # typed; NULL where blank or unfit
    codes: pa.Array
    blank: int
    faults: dict[str, int]  # row counts; a row is counted under its first fault only

    @property
    def by_row(self) -> pa.Array:
        return self.values.take(self.codes)

    @property
    def repeats(self) -> int:
        """The rows whose value an earlier row has. Blanks are no value."""
        return int(pc.count(self.by_row).as_py() - pc.count_distinct(self.values).as_py())


_FAULTS = {
    "wrong_type": "{name} is not a {type} in {rows}.",
    "precision_exceeded": "{name} has more digits than {type} keeps in {rows}.",
    "out_of_range": "{name} is outside its range in {rows}.",
    "not_allowed": "{name} holds a value that is not allowed in {rows}.",
}


def check_snapshot(
    contract: SourceContract,
    snapshot: SnapshotFile,
    source_map: SourceMap,
    taken_at: datetime,
    *,
    before: SnapshotFile | None = None,
    progress: Progress = SILENT,
) -> Conformance:
    """Tests the snapshot, reading values in the map's formats. `before` is the previous snapshot.

    If the map has lookups, `snapshot` carries the tables that they read.
    """
    breaches = list(_shape_breaches(contract, snapshot))
    rows, filled, valid, hours_old = snapshot.row_count, PassCount(), PassCount(), None
    with duck.connect() as database:
        reader = _FieldReader(database, contract, source_map)
        for done, field in enumerate(one for one in contract.fields if one.name in snapshot.positions):
            progress.report("Testing the contract", done, len(contract.fields))
            column = reader.column(snapshot, field)
            breaches += _value_breaches(field, column)
            if (
                field.is_unique
                and contract.key != [field.name]
                and (repeats := reader.repeats(snapshot, field, column))
            ):
                message = f"{field.name} must be unique, and repeats a value in {counted(repeats)}."
                breaches.append(gap("duplicate_value", "source_owner", message, field.name))
            if field.name == contract.event_field:
                hours_old = _hours_old(field, column, taken_at)
            present = rows - column.blank
            valid = PassCount(passing=valid.passing + present - sum(column.faults.values()), of=valid.of + present)
            if field.required:
                filled = PassCount(passing=filled.passing + present, of=filled.of + rows)
        has_key = reader.load("now", snapshot)
        first_day, last_day = database.sql("SELECT min(day), max(day) FROM now").fetchall()[0]
        surplus = _count_repeats(database, contract, snapshot) if has_key else 0
        if before and has_key and reader.load("earlier", before):
            breaches += _history_breaches(database, contract)
    if surplus:
        message = f"The key ({', '.join(contract.key)}) repeats in {counted(surplus)}, which the contract rules out."
        breaches.append(gap("duplicate_key", "source_owner", message))
    fresh, lateness = _freshness(contract.terms, (taken_at.date() - last_day).days if last_day else None, hours_old)
    breaches += [*lateness, *_lookup_breaches(snapshot, source_map, progress)]
    return Conformance(
        contract_hash=contract.hash,
        snapshot_fingerprint=snapshot.fingerprint,
        compared_with=before.fingerprint if before else "",
        tested_on=taken_at.date(),
        rows=rows,
        filled=filled,
        valid=valid,
        unique=PassCount(passing=rows - surplus, of=rows) if has_key else PassCount(),
        first_day=first_day,
        last_day=last_day,
        fresh=fresh,
        breaches=breaches,
    )


class _FieldReader:
    def __init__(self, database: _Database, contract: SourceContract, source_map: SourceMap) -> None:
        self._database, self._contract = database, contract
        plan, _ = resolve(source_map, [column.source_name for column in source_map.columns])
        self._rules = {one.source: cleaned_of(one.rule) for one in plan.columns if not one.is_derived}

    def column(self, snapshot: SnapshotFile, field: ContractField) -> _FieldTexts:
        return self._read(snapshot.reader([snapshot.positions[field.name]]).read_all().column(0), field)

    def repeats(self, snapshot: SnapshotFile, field: ContractField, column: _FieldTexts) -> int:
        """Counts the rows that repeat a value, except for exact copies if the contract allows those."""
        if column.repeats and self._contract.terms.duplicates == "exact_copies":
            self._database.register("whole", snapshot.reader(snapshot.positions.values()))
            place = list(snapshot.positions).index(field.name) + 1
            distinct = self._database.sql(f"SELECT #{place} FROM (SELECT DISTINCT * FROM whole)").to_arrow_table()
            return self._read(distinct.column(0), field).repeats
        return column.repeats

    def _read(self, raw: pa.ChunkedArray, field: ContractField) -> _FieldTexts:
        tally = pc.value_counts(raw)
        rule = self._rules.get(field.name) or rules.Cleaned(rules.Text(field.name))
        remaps = dict.fromkeys(rule.null_tokens) | dict(rule.remaps)
        delivered = text_of(tally.field(0), replace(rule.text, repair_encoding=False))  # damage is the producer's fault
        texts = [remaps.get(text, text) for text in delivered.to_pylist()]
        values, lossy = pa.array(texts, pa.string()), [False] * len(texts)
        if field.type != "text" and texts:
            zone = field.time_zone if zone_named(field.time_zone) else rule.cast.time_zone or "UTC"
            cast = replace(rule.cast, type=field.silver_type, time_zone=zone)
            values, lost = cast_texts(self._database, values, cast)
            lossy = lost.tolist()
        checker, blank, faults = _ValueChecker(field), 0, dict.fromkeys(_FAULTS, 0)
        for text, value, is_lossy, rows in zip(
            texts, values.to_pylist(), lossy, tally.field(1).to_pylist(), strict=True
        ):
            if text is None:
                blank += rows
            elif fault := checker.fault(value, is_lossy):
                faults[fault] += rows
        return _FieldTexts(values, pc.index_in(raw, tally.field(0)), blank, faults)

    def load(self, table: str, snapshot: SnapshotFile) -> bool:
        """Makes a table of each row's key, day and deletion flag. False if the snapshot lacks the key."""
        contract = self._contract
        fields = {field.name: field for field in contract.fields if field.name in snapshot.positions}
        key = contract.key if set(contract.key) <= fields.keys() else []
        wanted = {"day": contract.event_field, "gone": contract.deletion_field} | {
            f"k{n}": k for n, k in enumerate(key)
        }
        absent = pa.nulls(snapshot.row_count, pa.string())
        columns = {
            alias: self.column(snapshot, fields[name]).by_row if name in fields else absent
            for alias, name in wanted.items()
        }
        self._database.register("loaded", pa.table(columns))
        self._database.execute(f"""
            CREATE TABLE {table} AS SELECT [{", ".join(f"k{n}::text" for n in range(len(key)))}]::text[] AS key,
                day::date AS day, coalesce(gone::boolean, false) AS gone FROM loaded""")
        return bool(key)


class _ValueChecker:
    def __init__(self, field: ContractField) -> None:
        kind = field.silver_type
        self._least, self._greatest = (parse_constant(limit, kind) for limit in (field.minimum, field.maximum))
        self._is_below = operator.le if field.excludes_minimum else operator.lt
        self._is_above = operator.ge if field.excludes_maximum else operator.gt
        self._allowed = {parse_constant(text, kind) for text in field.allowed} - {None}

    def fault(self, value: Any, is_lossy: bool) -> str | None:
        if value is None:
            return "wrong_type"
        if is_lossy:
            return "precision_exceeded"
        is_low = self._least is not None and self._is_below(value, self._least)
        if is_low or (self._greatest is not None and self._is_above(value, self._greatest)):
            return "out_of_range"
        return "not_allowed" if self._allowed and value not in self._allowed else None


def _shape_breaches(contract: SourceContract, snapshot: SnapshotFile) -> Iterator[PacketFinding]:
    promised = [field.name for field in contract.fields]
    for name in promised:
        if name not in snapshot.positions:
            yield gap("field_missing", "source_owner", f"The snapshot lacks {name}, which the contract promises.", name)
    for name in snapshot.positions:
        if name not in promised:
            yield gap("field_unexpected", "source_owner", f"The snapshot has {name}, and the contract does not.", name)
    if not snapshot.row_count:
        yield gap("empty_population", "source_owner", "The snapshot has no rows, so it proves nothing.")


def _value_breaches(field: ContractField, column: _FieldTexts) -> Iterator[PacketFinding]:
    if field.required and column.blank:
        message = f"{field.name} must be filled, and is blank in {counted(column.blank)}."
        yield gap("required_blank", "source_owner", message, field.name)
    for kind, rows in column.faults.items():
        if rows:
            message = _FAULTS[kind].format(name=field.name, type=field.type, rows=counted(rows))
            yield gap(kind, "source_owner", message, field.name)


def _lookup_breaches(snapshot: SnapshotFile, source_map: SourceMap, progress: Progress) -> Iterator[PacketFinding]:
    """What would stop a lookup's build. Unmatched rows that the map keeps or drops are no breach."""
    for blocker in dry_run(snapshot, source_map, progress=progress).blockers if source_map.lookups else ():
        if blocker.code.startswith("lookup_") or blocker.code == "repeated_measure":
            yield gap(blocker.code, "source_owner", blocker.message)


def _hours_old(field: ContractField, column: _FieldTexts, taken_at: datetime) -> int | None:
    """The newest row's age, rounded up. A bare date counts as its last moment, which never overstates the age."""
    if (newest := pc.max(column.values).as_py()) is None:
        return None
    moment = newest if isinstance(newest, datetime) else datetime.combine(newest, time.max)
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=zone_named(field.time_zone) or UTC)
    return math.ceil((taken_at.astimezone(UTC) - moment) / timedelta(hours=1))


def _freshness(terms: ContractTerms, days: int | None, hours: int | None) -> tuple[PassCount, list[PacketFinding]]:
    """Holds the newest row's age, in each unit, to the terms."""
    ages = [(days, terms.freshness_days, "day"), (hours, terms.freshness_hours, "hour")]
    tested = [(age, limit, unit) for age, limit, unit in ages if age is not None and limit is not None]
    breaches = [
        gap("not_fresh", "source_owner", f"The newest row is {counted(age, unit)} old. The contract allows {limit:,}.")
        for age, limit, unit in tested
        if age > limit
    ]
    return PassCount(passing=int(not breaches), of=1) if tested else PassCount(), breaches


def _count_repeats(database: _Database, contract: SourceContract, snapshot: SnapshotFile) -> int:
    """Counts the rows that repeat a key, except for exact copies if the contract allows those."""
    rows = snapshot.row_count
    if contract.terms.duplicates == "exact_copies":
        database.register("whole", snapshot.reader(snapshot.positions.values()))
        rows = database.sql("SELECT count(*) FROM (SELECT DISTINCT * FROM whole)").fetchall()[0][0]
    return max(rows - int(database.sql("SELECT count(DISTINCT key) FROM now").fetchall()[0][0]), 0)


def _history_breaches(database: _Database, contract: SourceContract) -> Iterator[PacketFinding]:
    """Finds deletions and late arrivals. Days over `late_days` before the earlier snapshot's last are closed."""
    terms = contract.terms
    newest = database.sql("SELECT max(day) FROM earlier").fetchall()[0][0]
    closed = None
    if newest and terms.late_days is not None and newest.toordinal() > terms.late_days:
        closed = newest - timedelta(terms.late_days)
    deleted, deleted_late, arrived_late = database.execute(
        """
        WITH deleted AS (
            SELECT key, day FROM now WHERE gone AND key NOT IN (SELECT key FROM earlier WHERE gone)
            UNION ALL
            SELECT key, day FROM earlier WHERE $whole AND NOT gone AND key NOT IN (SELECT key FROM now))
        SELECT count(DISTINCT key), count(DISTINCT key) FILTER (day < $closed::date), (
            SELECT count(DISTINCT key) FROM now
            WHERE NOT gone AND day < $closed::date AND key NOT IN (SELECT key FROM earlier))
        FROM deleted""",
        {"whole": terms.delivery != "increment", "closed": closed},
    ).fetchall()[0]
    limit = f"more than {counted(terms.late_days or 0, 'day')} late"
    if deleted_late and terms.deletions != "any_time":
        yield gap("late_deletion", "source_owner", f"The source deleted {counted(deleted_late)} {limit}.")
    if deleted > deleted_late and terms.deletions == "never":
        message = f"The source deleted {counted(deleted - deleted_late)}, and the contract allows no deletion."
        yield gap("row_deleted", "source_owner", message)
    if arrived_late:
        yield gap("late_arrival", "source_owner", f"{counted(arrived_late)} arrived {limit}.")
