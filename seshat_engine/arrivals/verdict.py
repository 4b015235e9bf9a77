"""What judging found. It holds counts and totals, never a value from a row, so it can be stored and mailed."""

import base64
import zlib
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from typing import Literal, Self

import numpy as np
from pydantic import Field

from seshat_engine.dryrun.vectors import Integers, Mask
from seshat_engine.record import Record

FindingLevel = Literal["breaking", "unusual", "note"]
LEVELS: tuple[FindingLevel, ...] = ("breaking", "unusual", "note")
FindingKind = Literal[
    "no_rows", "column_gone", "column_new", "column_blank", "personal_data",
    "cast_failure", "key_broken", "fan_out", "date_missing", "blocked", "blocked_before",
    "unmapped", "unknown_member", "unmatched", "filtered", "filled", "missing", "flagged",
    "new_values", "respelled",
    "scale", "outliers", "sign", "zeros", "columns_swapped", "day_month_swapped",
    "few_rows", "many_rows", "gap", "stray_dates",
    "rows_lost", "late_rows", "rows_restated", "rows_superseded", "rows_edited", "members_changed",
    "key_overlap", "repeated_rows", "day_overlap",
]  # fmt: skip


class RowSet(Record):
    """Which rows of one snapshot a count is about. It is stored, so they open after the other snapshot has expired."""

    side: Literal["before", "after"] = "after"
    bits: str = Field(repr=False)  # one for each row that the map is about, compressed

    @classmethod
    def of(cls, rows: Mask, side: Literal["before", "after"] = "after") -> Self:
        return cls(side=side, bits=base64.b64encode(zlib.compress(np.packbits(rows).tobytes())).decode())

    @property
    def positions(self) -> Integers:
        return np.flatnonzero(np.unpackbits(np.frombuffer(zlib.decompress(base64.b64decode(self.bits)), np.uint8)))


class DataFinding(Record):
    kind: FindingKind
    level: FindingLevel
    message: str
    subject: str = ""  # the column, dimension, filter or lookup; with the kind, it tells a verdict's findings apart
    columns: list[str] = []  # source names
    files: list[str] = []  # if only some of the new files are affected
    rows: int | None = None  # None when it is not about rows that exist
    amount: Decimal | None = None  # the headline's total on those rows
    behind: RowSet | None = None


class DataFigures(Record):
    source_rows: int
    silver_rows: int
    headline: str = ""  # a silver name; empty if there is no measure to total
    total: Decimal | None = None
    first_day: date | None = None
    last_day: date | None = None


class HeldOverlap(Record):
    """The new rows that meet held ones. Each count above zero is also a finding, which opens its rows."""

    keys: int = 0
    repeated_rows: int = 0
    on_held_days: int = 0
    first_day: date | None = None  # of the rows on held days
    last_day: date | None = None


class MonthFigures(Record):
    month: date  # its first day
    rows_before: int = 0
    rows_after: int = 0
    total_before: Decimal | None = None
    total_after: Decimal | None = None

    @property
    def is_changed(self) -> bool:
        return self.rows_before != self.rows_after or (self.total_before or 0) != (self.total_after or 0)


class DataVerdict(Record):
    before: DataFigures | None
    after: DataFigures
    added: DataFigures
    added_rows: RowSet | None = None
    overlap: HeldOverlap = HeldOverlap()
    months: list[MonthFigures] = []
    findings: list[DataFinding] = []  # the gravest first

    @property
    def level(self) -> FindingLevel | None:
        return self.findings[0].level if self.findings else None

    @property
    def alarms(self) -> list[DataFinding]:
        """The findings that a person must look at."""
        return [finding for finding in self.findings if finding.level != "note"]

    def with_findings(self, findings: Iterable[DataFinding]) -> Self:
        return self.model_copy(update={"findings": sorted(findings, key=lambda one: LEVELS.index(one.level))})

    @property
    def is_routine(self) -> bool:
        return not self.alarms
