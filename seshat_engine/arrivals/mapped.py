"""One snapshot as a map sees it: its silver rows, their days and the headline's totals."""

from collections.abc import Collection
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property

import numpy as np
import pyarrow as pa

from seshat_engine.arrivals.verdict import DataFigures
from seshat_engine.dryrun import counts
from seshat_engine.dryrun.arithmetic import total, units
from seshat_engine.dryrun.evaluator import Evaluator
from seshat_engine.dryrun.joined import plan_for
from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.dryrun.unpivoted import UnpivotedRows, landed_rows
from seshat_engine.dryrun.vectors import Integers, Mask
from seshat_engine.maps import rules
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.outcome import Outcome
from seshat_engine.maps.plan import SilverColumn
from seshat_engine.maps.types import SilverType
from seshat_engine.progress import Progress

NO_DAY = -(2**31)
_EPOCH = date(1970, 1, 1)


def count(rows: Mask) -> int:
    return int(np.count_nonzero(rows))


def as_date(day: int) -> date:
    return _EPOCH + timedelta(int(day))


def months_of(days: Integers) -> Integers:
    """Months are counted from January 1970, as days are from its first."""
    return np.asarray(days).astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)


def month_of(day: int) -> int:
    return int(np.datetime64(int(day), "D").astype("datetime64[M]").astype(np.int64))


def first_day_of(month: int) -> int:
    return int(np.datetime64(int(month), "M").astype("datetime64[D]").astype(np.int64))


def last_day_of(month: int) -> int:
    return first_day_of(month + 1) - 1


class MappedData:
    def __init__(self, data: Evaluator, source_map: SourceMap, masked: Collection[str], progress: Progress) -> None:
        self.data, self.source_map, self.masked, self._progress = data, source_map, frozenset(masked), progress
        self.landed, self.row_count = landed_rows(data.snapshot), data.row_count
        self.plan, _ = plan_for(data.snapshot, source_map, masked=masked)
        self.filters = counts.filters_of(self.plan)
        self.survivors = data.survivors(self.filters)
        self.columns = {column.name: column for column in self.plan.columns}
        self.shown = {name: one for name, one in self.columns.items() if self.masked.isdisjoint(one.rule.sources)}
        self.measures = {name: one for name, one in self.shown.items() if one.is_measure and one.rule.type.is_number}

    @cached_property
    def outcome(self) -> Outcome:
        return dry_run(self.landed, self.source_map, masked=self.masked, progress=self._progress)

    @cached_property
    def days(self) -> Integers | None:
        """Each row's day in the calendar, or NO_DAY. None if the map has no date, or it is masked."""
        column = self.plan.fact_date
        return self.days_in(column) if column and column.name in self.shown else None

    @cached_property
    def has_day(self) -> Mask:
        return np.zeros(self.row_count, np.bool_) if self.days is None else self.days != NO_DAY

    @cached_property
    def dated(self) -> Mask:
        """The silver rows that have a day."""
        return self.survivors & self.has_day

    @cached_property
    def months(self) -> Integers:
        """Each row's month. It means something only where the row has a day."""
        assert self.days is not None
        days = self.days[self.has_day]
        first, last = (int(days.min()), int(days.max())) if len(days) else (0, 0)
        months: Integers = months_of(np.arange(first, last + 1)).astype(np.int32)[np.maximum(self.days, first) - first]
        return months

    @cached_property
    def files(self) -> list[tuple[str, slice]]:
        """Each file's name and rows."""
        parts = zip(self.data.snapshot.info.parts, self.file_ends.tolist(), strict=True)
        return [(part.name, slice(end - part.row_count, end)) for part, end in parts]

    @cached_property
    def file_ends(self) -> Integers:
        return np.cumsum([part.row_count for part in self.data.snapshot.info.parts], dtype=np.int64)

    def days_in(self, column: SilverColumn, positions: Integers | slice = slice(None)) -> Integers:
        zone = self.plan.calendar_zone if column.rule.type.kind == "timestamptz" else None
        rule = column.rule
        if rule.type.kind != "date":
            rule = rules.DatePart(of=rule, part="date", zone=zone, type=SilverType("date"))
        vector = self.data.vector(rule)
        days: Integers = vector.values.cast(pa.int32()).fill_null(NO_DAY).to_numpy()[vector.codes[positions]]
        return days

    def spread_rows(self, most: int) -> Integers:
        """The positions of some silver rows, evenly spread."""
        return self._silver_rows[:: len(self._silver_rows) // most + 1]

    @cached_property
    def _silver_rows(self) -> Integers:
        return np.flatnonzero(self.survivors)

    def total(self, measure: str, rows: Mask) -> Decimal | None:
        if (column := self.measures.get(measure)) is None:
            return None
        vector = self.data.vector(column.rule)
        return total(vector.values, counts.weights_of(vector, rows), column.rule.type)

    def units_by(self, measure: str, groups: Integers, rows: Mask, size: int) -> Integers:
        """A measure's exact total in each group of these rows, in units of its last decimal place."""
        vector = self.data.vector(self.measures[measure].rule)
        entries = units(vector.values)
        if len(entries) and int(np.abs(entries).max()) * self.row_count >= 2**63:
            entries = entries.astype(object)
        totals = np.zeros(size, entries.dtype)
        np.add.at(totals, groups, entries[vector.codes[rows]])
        return totals

    def source_rows_of(self, rows: Mask) -> int:
        snapshot = self.data.snapshot
        if isinstance(snapshot, UnpivotedRows):
            return len(np.unique(snapshot.source_rows[rows]))
        return count(rows)

    def figures(self, headline: str, rows: Mask | None = None, source_rows: int | None = None) -> DataFigures:
        silver = self.survivors if rows is None else self.survivors & rows
        days = np.zeros(0) if self.days is None else self.days[silver & self.dated]
        return DataFigures(
            source_rows=self.landed.row_count if source_rows is None else source_rows,
            silver_rows=count(silver),
            headline=headline,
            total=self.total(headline, silver),
            first_day=as_date(days.min()) if len(days) else None,
            last_day=as_date(days.max()) if len(days) else None,
        )
