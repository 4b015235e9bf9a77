"""What a dry run found. It holds counts and totals, never a value from a row, so it can be stored and exported."""

from datetime import date
from decimal import Decimal
from typing import NamedTuple

from pydantic import Field

from seshat_engine.plurals import counted
from seshat_engine.profile.model import KeyProof
from seshat_engine.record import Record, added_later


class Blocker(Record):
    code: str
    message: str
    column: str | None = None  # a source name
    rows: int | None = None
    step: int | None = None  # the step in which to fix it
    silver_name: str | None = None  # the column whose rows are counted
    filter_id: str | None = Field(default=None, exclude_if=lambda name: name is None)  # or else the filter
    lookup_id: str | None = added_later(None)  # or the lookup


class FilterEffect(Record):
    id: str
    matched: int
    only_this: int
    sums: dict[str, Decimal] = {}  # what each measure loses with the matched rows
    was_tried: bool = True  # False when a blocker kept it from running


class LookupEffect(Record):
    """Counts among the surviving rows. If it drops unmatched rows, they are counted as a filter's are."""

    id: str
    table: str
    matched: int = 0
    unmatched: int = 0
    other_rows: int = 0  # in the other table's silver
    sums_matched: dict[str, Decimal] = {}  # by measure, as is the next
    sums_unmatched: dict[str, Decimal] = {}
    was_tried: bool = True


class UnpivotEffect(Record):
    source_rows: int
    columns: int
    blank_cells: int
    rows: int  # that it makes

    @classmethod
    def of(cls, *, source_rows: int, columns: int, rows: int) -> "UnpivotEffect":
        return cls(source_rows=source_rows, columns=columns, blank_cells=source_rows * columns - rows, rows=rows)

    @property
    def cells(self) -> int:
        return self.source_rows * self.columns

    @property
    def arithmetic(self) -> str:
        return (
            f"{counted(self.source_rows, 'source row')} x {counted(self.columns, 'column')}"
            f" - {counted(self.blank_cells, 'blank cell')} = {counted(self.rows, 'unpivoted row')}"
        )


class KeyCheck(Record):
    is_unique: bool
    surplus_rows: int
    missing: int


class ColumnEffect(Record):
    """Counts among the surviving rows."""

    nulls: int = 0
    filled: int = 0  # by a sentinel, a fill or an identity
    remapped: int = 0
    unmapped: int = 0
    rounded: int = added_later(0)


class DimensionEffect(Record):
    members: int
    unknown_rows: int  # fact rows that get the key -1
    fan_out_members: int = 0


class MeasureTotal(NamedTuple):
    name: str
    before: Decimal
    dropped: Decimal
    filled: Decimal
    after: Decimal


class Outcome(Record):
    source_rows: int
    # It is left out where there is none, so that those outcomes keep their digest.
    unpivot: UnpivotEffect | None = Field(default=None, exclude_if=lambda effect: effect is None)
    dropped_rows: int
    silver_rows: int
    lookups: list[LookupEffect] = added_later([])
    filters: list[FilterEffect] = []  # first the lookups that drop their unmatched rows
    key: KeyCheck | None = None  # None when the map names no usable key
    source_key: KeyProof | None = None  # the same key on the raw rows, as the kit counts it
    sums: dict[str, Decimal] = {}  # by silver name, as are the next three
    sums_before: dict[str, Decimal] = {}  # over all source rows that cast
    flags: dict[str, int] = {}
    columns: dict[str, ColumnEffect] = {}
    dimensions: dict[str, DimensionEffect] = {}
    sums_dropped: dict[str, Decimal] = {}  # what leaves with the dropped rows, each counted once
    sums_filled: dict[str, Decimal] = {}  # what fills add: before - dropped + filled = sums
    date_span: tuple[date, date] | None = None
    blockers: list[Blocker] = []

    @property
    def mapped_rows(self) -> int:
        """The rows that the filters are judged on: the unpivoted ones, or else the source's."""
        return self.dropped_rows + self.silver_rows

    @property
    def totals(self) -> list[MeasureTotal]:
        stages = (self.sums_before, self.sums_dropped, self.sums_filled, self.sums)
        return [MeasureTotal(name, *(sums.get(name, Decimal(0)) for sums in stages)) for name in self.sums]
