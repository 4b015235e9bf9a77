"""The earlier rows and the new ones side by side. Every check reads this."""

import operator
from collections.abc import Iterable
from functools import cached_property, reduce
from typing import Literal

import numpy as np

from seshat_engine.arrivals import pairing
from seshat_engine.arrivals.mapped import MappedData, count
from seshat_engine.arrivals.timeline import Timeline
from seshat_engine.arrivals.verdict import DataFinding, FindingKind, FindingLevel, RowSet
from seshat_engine.dryrun.unpivoted import UnpivotedRows
from seshat_engine.dryrun.vectors import Integers, Mask
from seshat_engine.maps import rules
from seshat_engine.maps.blockers import quoted
from seshat_engine.maps.plan import SilverColumn
from seshat_engine.plurals import counted, join_names
from seshat_engine.source import FILE_COLUMN


class Arrival:
    def __init__(self, before: MappedData | None, after: MappedData, headline: str, added_from: int | None) -> None:
        self.before, self.after, self.added_from = before, after, added_from
        self.headline = self._choose_headline(headline)
        self._only_grew = before is None or pairing.only_grew(before, after)
        self._differing: dict[str, Mask] = {}

    @cached_property
    def partners(self) -> Integers:
        """For each row, its position among the earlier rows, or NO_PARTNER."""
        if self.before and not self._only_grew:
            return pairing.partners_of(self.before, self.after)
        rows = np.arange(self.after.row_count)
        return np.where(rows < (self.before.row_count if self.before else 0), rows, pairing.NO_PARTNER)

    @cached_property
    def is_paired(self) -> Mask:
        is_paired: Mask = self.partners != pairing.NO_PARTNER
        return is_paired

    @cached_property
    def added(self) -> Mask:
        """The delivery's rows or, if nobody said which those are, the rows that the earlier data lacks."""
        if self.added_from is None:
            return ~self.is_paired
        snapshot = self.after.data.snapshot
        origins = snapshot.source_rows if isinstance(snapshot, UnpivotedRows) else np.arange(snapshot.row_count)
        return origins >= self.added_from

    @cached_property
    def held_timeline(self) -> Timeline | None:
        """None unless both snapshots have the same date."""
        day = self.after.plan.fact_date
        return Timeline.of(self.before) if day and self.in_both([day]) else None

    def earlier(self, rows: Mask) -> Mask:
        """For each row, whether it was one of these earlier rows."""
        found: Mask = np.append(rows, False)[self.partners]
        return found

    def later(self, rows: Mask) -> Mask:
        """For each earlier row, whether it is now one of these."""
        assert self.before
        found = np.zeros(self.before.row_count, np.bool_)
        found[self.partners[rows & self.is_paired]] = True
        return found

    def in_both(self, columns: Iterable[SilverColumn]) -> list[SilverColumn]:
        """Those that the map makes in the same way from the earlier data."""
        return [one for one in columns if self.before and self.before.columns.get(one.name) == one]

    def differs(self, column: SilverColumn) -> Mask:
        """The paired rows whose value has changed. The column must be `in_both`."""
        assert self.before
        if column.name not in self._differing:
            differs = np.zeros(self.after.row_count, np.bool_)
            if self.may_differ(column) and self.is_paired.any():
                ids = pairing.grouped_together(self.before, self.after, [column.rule]).ids
                differs = self.is_paired & (ids[self.before.row_count :] != ids[self.partners])
            self._differing[column.name] = differs
        return self._differing[column.name]

    @property
    def may_have_changed(self) -> bool:
        """Whether anything may be different about the held rows."""
        return not self._only_grew or bool(self.after.plan.lookups)

    def may_differ(self, column: SilverColumn) -> bool:
        reads_other_rows = any(isinstance(part, rules.Match | rules.Share) for part in rules.parts_of(column.rule))
        return reads_other_rows or not self._only_grew

    def arrived(self, *columns: SilverColumn) -> Mask:
        """The silver rows that are new, or have a new value in one of these columns."""
        return self.after.survivors & reduce(operator.or_, map(self.differs, columns), self.added)

    def finding(
        self,
        kind: FindingKind,
        level: FindingLevel,
        message: str,
        rows: Mask | None = None,
        *,
        subject: str = "",
        columns: Iterable[str] = (),
        files: Iterable[str] = (),
        side: Literal["before", "after"] = "after",
    ) -> DataFinding:
        data = self.before if side == "before" and self.before else self.after
        return DataFinding(
            kind=kind,
            level=level,
            message=message,
            subject=subject,
            columns=sorted(set(columns)),
            files=[] if FILE_COLUMN in self.after.masked else list(files),
            rows=None if rows is None else count(rows),
            amount=None if rows is None else data.total(self.headline, rows),
            behind=RowSet.of(rows, side) if rows is not None and rows.any() else None,
        )

    @cached_property
    def new_files(self) -> list[tuple[str, slice]]:
        """The files with new rows, and the delivery's empty ones."""
        start = int(self.added.argmax()) if self.added.any() else self.after.row_count
        held = {name for name, _ in self.before.files} if self.before else set()  # replacing a period may empty one
        return [
            (name, own)
            for name, own in self.after.files
            if self.added[own].any() or (start <= own.start == own.stop and name not in held)
        ]

    def files_with(self, rows: Mask) -> list[str]:
        """The new files that have these rows. Empty unless that narrows them down."""
        files = [name for name, own in self.new_files if rows[own].any()]
        return files if len(files) < len(self.new_files) and self.added[rows].all() else []

    def name_files(self, files: list[str]) -> str:
        return counted(len(files), "file") if FILE_COLUMN in self.after.masked else join_names(map(quoted, files), 3)

    def _choose_headline(self, wanted: str) -> str:
        """The wanted measure, else the first of money, else the first. One that the new data lacks still counts."""
        fact = self.after.source_map.gold_star.fact
        usable = self.after.measures | (self.before.measures if self.before else {})
        names = (wanted, *(fact.additive_money_measures if fact else ()), *usable)
        return next((name for name in names if name in usable), "")
