"""Range, histogram and outliers of a column that was read as numbers or dates."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seshat_engine.profile.coded import CodedColumn, Floats, Ints, Mask
from seshat_engine.profile.model import Bin
from seshat_engine.profile.parsed import ParsedColumn

_BINS = 20
_FEWEST_ROWS = 20  # below this, nothing is unusual
_FENCE = 3


@dataclass(frozen=True)
class Distribution:
    column: CodedColumn
    parsed: ParsedColumn

    @cached_property
    def _sorted(self) -> tuple[Floats, Ints]:
        """The points in order, and the number of rows before each and after the last."""
        points, counts = self.parsed.points[self.parsed.fits], self.column.counts[self.parsed.fits]
        order = np.argsort(points)
        return points[order], np.concatenate([[0], np.cumsum(counts[order])])

    @cached_property
    def usual_range(self) -> tuple[float, float]:
        """The bounds for outliers, set from the middle 90%. Sales are skewed, so quartiles would flag every big one."""
        points, before = self._sorted
        low, high = points[np.searchsorted(before[1:], [0.05 * before[-1], 0.95 * before[-1]])]
        if before[-1] < _FEWEST_ROWS or low == high:
            return points[0], points[-1]
        reach = _FENCE * (high - low)
        return max(low - reach, points[0]), min(high + reach, points[-1])

    def outliers(self) -> Mask:
        low, high = self.usual_range
        return (self.parsed.points < low) | (self.parsed.points > high)

    def histogram(self) -> list[Bin]:
        """Equal bins over the values that are not outliers. Each includes its low end and its high end."""
        points, before = self._sorted
        counts = np.diff(before[np.searchsorted(points, self._edges)]).tolist()
        format_point, step = self.parsed.format_point, self._step
        return [
            Bin(low=format_point(start), high=format_point(min(next_start - step, self._span[1])), count=count)
            for start, next_start, count in zip(self._starts[:-1], self._starts[1:], counts, strict=True)
        ]

    def in_bin(self, rank: int) -> Mask:
        found: Mask = (self.parsed.points >= self._edges[rank]) & (self.parsed.points < self._edges[rank + 1])
        return found

    @cached_property
    def _span(self) -> tuple[float, float]:
        points, (low, high) = self._sorted[0], self.usual_range
        return points[np.searchsorted(points, low)], points[np.searchsorted(points, high, "right") - 1]

    @cached_property
    def _step(self) -> float:
        """The column's smallest step, but no finer than a float can represent."""
        return max(self.parsed.step, 1e-6, 16 * float(np.spacing(np.abs(self._span).max())))

    @cached_property
    def _starts(self) -> Floats:
        """Where each bin starts, and where one more would."""
        low, high = self._span
        steps = round((high - low) / self._step) + 1
        width = math.ceil(steps / _BINS)
        starts: Floats = low + np.arange(math.ceil(steps / width) + 1, dtype=np.float64) * (width * self._step)
        return starts

    @cached_property
    def _edges(self) -> Floats:
        """Bin edges, halfway between possible values so that rounding cannot move a value to the next bin."""
        low, high = self._span
        return np.array([low, *(self._starts[1:-1] - self._step / 2), np.nextafter(high, np.inf)])
