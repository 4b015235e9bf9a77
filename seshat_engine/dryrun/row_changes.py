"""Compares two maps on every row, in silver and in gold. The result quotes a row, so it is stored encrypted."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine.dryrun import counts
from seshat_engine.dryrun.arithmetic import Fractions
from seshat_engine.dryrun.dimensions import member_values
from seshat_engine.dryrun.evaluator import BATCH_ROWS, Evaluator, evaluating
from seshat_engine.dryrun.joined import plan_for
from seshat_engine.dryrun.rows import MASK
from seshat_engine.dryrun.unpivoted import mapped_rows
from seshat_engine.dryrun.vectors import TEXTS, Integers, Mark, Mask, Vector, as_mask
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.plan import PlannedDimension, SilverColumn
from seshat_engine.maps.rules import Rule
from seshat_engine.maps.types import format_value
from seshat_engine.record import Record
from seshat_engine.snapshot import SnapshotFile

REPORTING_DATE = "the date that reports go by"


class Cell(Record):
    name: str
    value: str | None


class ChangedRow(Record):
    """The cells that differ, under their silver names."""

    number: int  # among the source's rows, from 1
    now: list[Cell] | None  # None when the map drops the row
    then: list[Cell] | None


class RowChanges(Record):
    """What the second map does to rows that the first does not. Renames and shifted row numbers do not count."""

    dropped: int = 0
    restored: int = 0  # only the first map drops them
    altered: int = 0  # both keep them, with different values
    first: ChangedRow | None = None


@dataclass(frozen=True)
class _Values:
    """One column's values. Two that are equal give the same on every row."""

    column: SilverColumn
    members: tuple[PlannedDimension, Rule | None, counts.Filters] | None = None  # if rows get their member's value

    def vector(self, data: Evaluator) -> Vector:
        return member_values(data, self.column.rule, *self.members) if self.members else data.vector(self.column.rule)


_Pair = tuple[_Values | None, _Values | None]


class _Side:
    def __init__(self, data: Evaluator, source_map: SourceMap, masked: Collection[str]) -> None:
        plan, _ = plan_for(data.snapshot, source_map, masked=masked)
        filters, self.date = counts.filters_of(plan), plan.fact_date
        self.survivors = data.survivors(filters)
        self.silver = {_origin(column): _Values(column) for column in plan.columns}
        self.gold = dict(self.silver)
        for dimension in plan.dimensions:
            dated_by = self.date.rule if self.date and dimension.remedy == "latest" else None
            key, others = counts.rules_of(dimension.key), counts.rules_of(dimension.others)
            _, fan_outs = counts.dimension_counts(data, key, others, filters)
            for column, (members, _) in zip(dimension.others, fan_outs, strict=True):
                if dimension.remedy or not members:  # otherwise the map is blocked, and no value is the member's
                    self.gold[_origin(column)] = _Values(column, (replace(dimension, others=()), dated_by, filters))


def row_changes(
    snapshot: SnapshotFile,
    now: SourceMap,
    then: SourceMap,
    *,
    masked: Collection[str],
    masked_then: Collection[str] | None = None,
) -> RowChanges:
    """`masked_then` are the columns that await a ruling under the second map. No masked column's value is quoted."""
    masked_then = masked if masked_then is None else masked_then
    with evaluating(mapped_rows(snapshot, now.unpivot)) as data:
        a, b = _Side(data, now, masked), _Side(data, then, masked_then)
        in_both = np.flatnonzero(a.survivors & b.survivors)
        altered, first_rows = np.zeros(data.row_count, np.bool_), {}
        for pair in _pairs(a, b):
            if len(rows := in_both[_differ(data, pair, in_both)]):
                altered[rows], first_rows[pair] = True, rows[0]
        changed = altered | (a.survivors != b.survivors)
        if not changed.any():
            return RowChanges()
        row, hidden = int(changed.argmax()), frozenset({*masked, *masked_then})
        differing = [pair for pair, first in first_rows.items() if first == row]
        cells = [
            _cells(data, [pair[place] for pair in differing], row, hidden) if side.survivors[row] else None
            for place, side in enumerate((a, b))
        ]
        return RowChanges(
            dropped=int(np.count_nonzero(a.survivors & ~b.survivors)),
            restored=int(np.count_nonzero(b.survivors & ~a.survivors)),
            altered=int(np.count_nonzero(altered)),
            first=ChangedRow(number=row + 1, now=cells[0], then=cells[1]),
        )


def _origin(column: SilverColumn) -> tuple[bool, str | None]:
    return column.is_derived, column.name if column.is_derived else column.source


def _pairs(a: _Side, b: _Side) -> Iterator[_Pair]:
    """The columns that may differ. Gold's come last, so that theirs are the values quoted."""
    layers = (a.silver, b.silver), (a.gold, b.gold)
    pairs = [(left.get(origin), right.get(origin)) for left, right in layers for origin in left | right]
    yield from (pair for pair in dict.fromkeys(pairs) if pair[0] != pair[1])
    if a.date and b.date and a.date.source != b.date.source:
        yield _Values(replace(a.date, name=REPORTING_DATE)), _Values(replace(b.date, name=REPORTING_DATE))


def _differ(data: Evaluator, pair: _Pair, rows: Integers) -> Mask:
    a, b = pair
    if a is None or b is None:
        [only] = filter(None, pair)
        if counts.is_flag(only.column.rule):  # without the flag, no row is flagged
            return counts.true_rows(data, only.column.rule)[rows]
        return ~only.vector(data).rows(Mark.NULL)[rows]
    left, right, differ = a.vector(data), b.vector(data), np.zeros(len(rows), np.bool_)
    for start in range(0, len(rows), BATCH_ROWS):
        batch = rows[start : start + BATCH_ROWS]
        differ[start : start + BATCH_ROWS] = _unequal(a.column, left.take(batch), b.column, right.take(batch))
    if a.column.is_hashed != b.column.is_hashed:
        differ |= ~left.rows(Mark.NULL | Mark.SENTINEL)[rows]
    return differ


def _unequal(a: SilverColumn, left: pa.Array, b: SilverColumn, right: pa.Array) -> Mask:
    one_is_null: Mask = as_mask(left.is_null()) != as_mask(right.is_null())
    if left.type != right.type and a.rule.type.is_number and b.rule.type.is_number:
        gap = Fractions.of(left, a.rule.type).apply("subtract", Fractions.of(right, b.rule.type))
        return one_is_null | (gap.numerators.astype(np.bool_) & gap.denominators.astype(np.bool_))
    if left.type != right.type:
        left, right = left.cast(TEXTS), right.cast(TEXTS)
    return one_is_null | as_mask(pc.not_equal(left, right))


def _cells(data: Evaluator, columns: Sequence[_Values | None], row: int, masked: frozenset[str]) -> list[Cell]:
    cells: dict[str, str | None] = {}
    for one in filter(None, columns):
        [value] = one.vector(data).take(np.array([row])).to_pylist()
        is_hidden = one.column.is_hashed or not masked.isdisjoint(one.column.rule.sources)
        cells[one.column.name] = None if value is None else MASK if is_hidden else format_value(value)
    return [Cell(name=name, value=value) for name, value in cells.items()]
