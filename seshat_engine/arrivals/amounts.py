"""Amounts that the map takes without complaint but that are in another unit, or have another sign."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pyarrow as pa

from seshat_engine.arrivals import wording
from seshat_engine.arrivals.arrival import Arrival
from seshat_engine.arrivals.mapped import MappedData, count
from seshat_engine.arrivals.scope import Measured, find_odd
from seshat_engine.arrivals.usual import LEAST_ROWS, UsualShare
from seshat_engine.arrivals.verdict import DataFinding
from seshat_engine.dryrun import counts
from seshat_engine.dryrun.vectors import Integers, Mark, Mask
from seshat_engine.maps import rules
from seshat_engine.maps.plan import SilverColumn
from seshat_engine.plurals import counted
from seshat_engine.source import ADDED_COLUMNS

MANY_VALUES, TIMES_WITH_MANY, TIMES_WITH_FEW = 20, 8, 30
TIMES_THE_LARGEST = 10
SIGN_POINTS = 0.4
SETTLED_VALUES = 200  # so many held values show how large one gets, and that none is negative


def findings(arrival: Arrival) -> Iterator[DataFinding]:
    for column in amount_columns(arrival):
        yield from AmountCheck(arrival, column).findings()


def amount_columns(arrival: Arrival) -> list[SilverColumn]:
    """Measures, what they are computed from, and other decimals. Any other whole number may be an id, which grows."""
    after = arrival.after
    measures = [part for one in after.measures.values() for part in _numbers_in(one.rule)]
    keys = {one.name for key in (after.plan.key or (), *(one.key for one in after.plan.dimensions)) for one in key}
    return [
        one
        for one in arrival.in_both(after.shown.values())
        if one.rule.type.is_number
        and one.source not in ADDED_COLUMNS
        and not isinstance(one.rule, rules.Formula | rules.Share)  # they would repeat what their inputs show
        and (one.rule in measures or (one.rule.type.scale and one.name not in keys))
    ]


def _numbers_in(rule: rules.PlannedRule) -> Iterator[rules.PlannedRule]:
    yield rule
    if isinstance(rule, rules.Formula | rules.Operation | rules.Share):
        for part in [rule.amount] if isinstance(rule, rules.Share) else rule.children:
            yield from _numbers_in(part)


class AmountCheck:
    """Its messages give ratios and shares: a median is a value from a row."""

    def __init__(self, arrival: Arrival, column: SilverColumn) -> None:
        assert arrival.before
        self._arrival, self._before, self._column = arrival, arrival.before, column
        self._name, self._entries = wording.name_of(column), dict[MappedData, Measured]()

    def numbers(self, data: MappedData, positions: Integers) -> Measured:
        """Not a number where the value is missing or is the map's own constant."""
        numbers: Measured = self._entries_of(data)[data.data.vector(self._column.rule).codes[positions]]
        return numbers

    def times_usual(self, numbers: Measured) -> float:
        """The median size of these numbers over that of the held ones. Zeros say nothing of the unit."""
        sizes = _sizes(numbers)
        return float(np.median(sizes)) / self._median if len(sizes) and self._median else 1

    def findings(self) -> Iterator[DataFinding]:
        among = self._arrival.arrived(self._column)
        if not among.any() or self._held[1].sum() < LEAST_ROWS:
            return
        for check in (self._scale, self._outliers, self._sign, self._zeros):
            yield from check(among)

    def _entries_of(self, data: MappedData) -> Measured:
        if data not in self._entries:
            rule = self._column.rule
            vector = data.data.vector(rule)
            numbers = vector.values.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
            is_constant = vector.entries(Mark.FILLED) & isinstance(rule, rules.Filled)
            self._entries[data] = np.where(is_constant, np.nan, numbers)
        return self._entries[data]

    @cached_property
    def _held(self) -> tuple[Measured, Integers]:
        """The held values, and how many rows have each."""
        entries = self._entries_of(self._before)
        weights = counts.weights_of(self._before.data.vector(self._column.rule), self._before.survivors)
        is_held = (weights > 0) & ~np.isnan(entries)
        return entries[is_held], weights[is_held]

    @cached_property
    def _median(self) -> float:
        values, weights = self._held
        sizes, weights = np.abs(values[values != 0]), weights[values != 0]
        return float(np.quantile(sizes, 0.5, weights=weights, method="inverted_cdf")) if len(sizes) else 0

    def _scale(self, among: Mask) -> Iterator[DataFinding]:
        held = int(self._held[1][self._held[0] != 0].sum())

        def is_odd(numbers: Measured) -> bool:
            values, times = min(len(_sizes(numbers)), held), self.times_usual(numbers)
            limit = TIMES_WITH_MANY if values >= MANY_VALUES else TIMES_WITH_FEW
            return values >= LEAST_ROWS and max(times, 1 / times) >= limit

        if odd := find_odd(self._arrival, among, self.numbers, is_odd):
            times = self.times_usual(odd.measured)
            factor = max(times, 1 / times)
            how = f"{float(f'{factor:.2g}'):,g} times {'larger' if times > 1 else 'smaller'}"
            unit = "Is it in cents" if 50 <= times <= 200 else "Is it in another unit"
            message = f"{self._name} is about {how} than usual on {odd.words}, going by the median. {unit}?"
            yield odd.finding("scale", message, subject=self._column.name, columns=self._column.rule.sources)

    def _outliers(self, among: Mask) -> Iterator[DataFinding]:
        (values, weights), arrival = self._held, self._arrival
        if weights.sum() < SETTLED_VALUES or not self._median:
            return
        is_huge = np.abs(self._entries_of(arrival.after)) >= TIMES_THE_LARGEST * np.abs(values).max()
        if is_huge.any() and (rows := among & is_huge[arrival.after.data.vector(self._column.rule).codes]).any():
            message = (
                f"{self._name} is at least {TIMES_THE_LARGEST} times as large as on any held row, "
                f"on {counted(count(rows))}."
            )
            subject, columns, files = self._column.name, self._column.rule.sources, arrival.files_with(rows)
            yield arrival.finding("outliers", "unusual", message, rows, subject=subject, columns=columns, files=files)

    def _sign(self, among: Mask) -> Iterator[DataFinding]:
        values, weights = self._held
        usual = UsualShare(int(weights[values < 0].sum()), int(weights[values != 0].sum()))

        def is_odd(numbers: Measured) -> bool:
            is_negative = numbers[np.abs(numbers) > 0] < 0
            if not is_negative.any() and not usual.rows:
                return False
            if not usual.rows and usual.of >= SETTLED_VALUES:
                return True
            is_far = len(is_negative) and abs(is_negative.mean() - usual.share) >= SIGN_POINTS
            return bool(is_far) and usual.is_beyond_chance(is_negative)

        if odd := find_odd(self._arrival, among, self.numbers, is_odd):
            negative, signed = odd.measured < 0, len(_sizes(odd.measured))
            is_more = count(negative) > usual.share * signed
            sign, rows = ("negative", negative) if is_more else ("positive", odd.measured > 0)
            usual = usual if is_more else UsualShare(usual.of - usual.rows, usual.of)
            message = f"{self._name} is {sign} on {count(rows):,} of {odd.words}, against {usual}."
            message += " Is its sign flipped?" if 2 * count(rows) > signed else ""
            yield odd.finding("sign", message, rows, subject=self._column.name, columns=self._column.rule.sources)

    def _zeros(self, among: Mask) -> Iterator[DataFinding]:
        values, weights = self._held
        usual = UsualShare(int(weights[values == 0].sum()), int(weights.sum()))

        def is_odd(numbers: Measured) -> bool:
            is_zero = numbers[~np.isnan(numbers)] == 0
            return bool(is_zero.any()) and usual.is_far_exceeded(is_zero)

        if odd := find_odd(self._arrival, among, self.numbers, is_odd):
            rows = odd.measured == 0
            message = f"{self._name} is zero on {count(rows):,} of {odd.words}, against {usual}."
            yield odd.finding("zeros", message, rows, subject=self._column.name, columns=self._column.rule.sources)


def _sizes(numbers: Measured) -> Measured:
    sizes: Measured = np.abs(numbers)
    return sizes[sizes > 0]
