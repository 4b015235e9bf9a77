"""Computes a formula's exact value for each group of rows."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from fractions import Fraction

import numpy as np

from seshat_engine.dryrun.arithmetic import units
from seshat_engine.dryrun.vectors import Groups, Integers, Mark, Mask
from seshat_engine.metrics.definitions import MeasureTerm, MetricFormula
from seshat_engine.metrics.periods import Period, start_of
from seshat_engine.metrics.results import RATE_PLACES, MetricFigure, rounded
from seshat_engine.metrics.star import UNKNOWN, StarRows

_INT64_SAFE = 2**62


@dataclass(frozen=True)
class _Aggregates:
    """For each group, a fraction in units of the last decimal place. A denominator of zero means no value."""

    numerators: Integers
    denominators: Integers
    scale: int = 0
    is_rounded: bool = False
    is_blank: Mask | None = None  # of a sum: the group has rows, and none of them has a value

    def exact(self, group: int) -> Fraction | None:
        denominator = int(self.denominators[group]) * 10**self.scale
        return Fraction(int(self.numerators[group]), denominator) if denominator else None

    def value(self, group: int) -> Decimal | None:
        exact = self.exact(group)
        return None if exact is None else rounded(exact, max(self.scale, RATE_PLACES if self.is_rounded else 0))


class GroupValues:
    """`groups` has an id for each of `rows`. The `flipped` rows count with the opposite sign."""

    def __init__(
        self, star: StarRows, formula: MetricFormula, rows: Integers, groups: Groups, flipped: Mask | None = None
    ):
        self.rows = groups.counts()
        self._factor = 100 if formula.is_percent else 1
        self._top = _aggregate(star, formula.top, rows, groups, flipped)
        self._bottom = _aggregate(star, formula.bottom, rows, groups, flipped) if formula.bottom else None

    @property
    def sizes(self) -> Integers:
        sizes: Integers = np.abs(self._top.numerators)
        return sizes

    def value(self, group: int) -> Decimal | None:
        if self._bottom is None:
            return self._top.value(group)
        top, bottom = self._top.exact(group), self._bottom.exact(group)
        return rounded(self._factor * top / bottom, RATE_PLACES) if top is not None and bottom else None

    def figure(self, group: int) -> MetricFigure:
        top, bottom = (self._top.value(group), self._bottom.value(group)) if self._bottom else (None, None)
        is_blank = self._top.is_blank is not None and self._top.is_blank[group]  # which is not a measured zero
        return MetricFigure(
            value=None if is_blank else self.value(group), rows=int(self.rows[group]), top=top, bottom=bottom
        )


def one_group(rows: Integers) -> Groups:
    return Groups(np.zeros(len(rows), np.uint8), 1)


def by_period(days: Integers, period: Period) -> tuple[Groups, list[date]]:
    """The periods that hold the days, in order."""
    if not len(days):
        return Groups(days, 0), []
    first = int(days.min())
    present = np.flatnonzero(np.bincount(days - first))
    starts = [start_of(date.fromordinal(first + offset), period).toordinal() for offset in present.tolist()]
    distinct, ids = np.unique(starts, return_inverse=True)
    lookup = np.zeros(present[-1] + 1, np.int32)
    lookup[present] = ids
    return Groups(lookup[days - first], len(distinct)), [date.fromordinal(start) for start in distinct.tolist()]


def _aggregate(star: StarRows, term: MeasureTerm, rows: Integers, groups: Groups, flipped: Mask | None) -> _Aggregates:
    counted = star.where(term.where)
    has_rows = Groups(groups.ids[counted.take(rows)], groups.size).counts() > 0 if term.where else groups.counts() > 0
    if term.column:
        counted &= ~star.column(term.column).rows(UNKNOWN if term.aggregation != "sum" else Mark.NULL)
    if not counted.all():
        counted = counted.take(rows)
        rows, groups = rows[counted], Groups(groups.ids[counted], groups.size)
    sign, ones = -1 if term.flip_sign else 1, np.ones(groups.size, np.int64)
    if term.column is None or term.aggregation == "count":
        return _Aggregates(sign * groups.counts(), ones)
    if term.aggregation == "count_distinct":
        members, _ = star.members(term.column)
        return _Aggregates(sign * _distinct_counts(groups, Groups(members.ids[rows], members.size)), ones)
    vector, scale = star.column(term.column), star.scale(term.column)
    entries = units(vector.values)
    if int(np.abs(entries).max(initial=0)) * len(rows) >= _INT64_SAFE:
        entries = entries.astype(object)
    numbers, found = entries.take(vector.codes.take(rows)), np.zeros(groups.size, entries.dtype)
    if flipped is not None:
        numbers = np.where(flipped[rows], -numbers, numbers)
    if term.aggregation in ("min", "max"):
        found[groups.ids] = numbers
        (np.minimum if term.aggregation == "min" else np.maximum).at(found, groups.ids, numbers)
        return _Aggregates(sign * found, np.sign(groups.counts()), scale)
    if groups.size == 1:
        found[0] = numbers.sum()
    else:
        np.add.at(found, groups.ids, numbers)
    if term.aggregation == "average":
        return _Aggregates(sign * found, groups.counts(), scale, is_rounded=True)
    return _Aggregates(sign * found, ones, scale, is_blank=has_rows & (groups.counts() == 0))


def _distinct_counts(groups: Groups, values: Groups) -> Integers:
    any_group = np.full(values.size, -1, np.int32)
    any_group[values.ids] = groups.ids
    if np.array_equal(any_group[values.ids], groups.ids):  # as an order lies in one month; it saves a sort
        return np.bincount(any_group + 1, minlength=groups.size + 1)[1:]
    pairs = np.sort(groups.ids.astype(np.int64) * values.size + values.ids)
    return np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] // max(values.size, 1), minlength=groups.size)
