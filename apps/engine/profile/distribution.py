"""Range, histogram and outliers of a column that was read as numbers or dates."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from apps.engine.profile.coded import Coded, Floats, Ints, Mask
from apps.engine.profile.model import Bin
from apps.engine.profile.parsed import Parsed

_BINS = 20
_FEWEST_ROWS = 20  # below this, nothing is unusual
_FENCE = 3


@dataclass(frozen=True)
class Distribution:
    column: Coded
    parsed: Parsed

    @cached_property
    def _sorted(self) -> tuple[Floats, Ints]:
        """The points in order, and the number of rows before each and after the last."""
        points, counts = self.parsed.points[self.parsed.fits], self.column.counts[self.parsed.fits]
        order = np.argsort(points)
        return points[order], np.concatenate([[0], np.cumsum(counts[order])])

    @cached_property
    def usual_range(self) -> tuple[float, float]:
        """Fences around the middle 90%. Sales are skewed, so fences around the quartiles would flag every big one."""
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
        usual = points[(points >= self.usual_range[0]) & (points <= self.usual_range[1])]
        low, high = usual[0], usual[-1]
        step = max(self.parsed.step, 1e-6, float(np.spacing(max(abs(low), abs(high)))) * 16)
        steps = round((high - low) / step) + 1
        width = math.ceil(steps / _BINS)
        starts = low + np.arange(math.ceil(steps / width)) * (width * step)
        places = np.append(
            np.searchsorted(points, [low, *(starts[1:] - step / 2)]), np.searchsorted(points, high, "right")
        )
        ends = [*(starts[1:] - step), high]
        spell = self.parsed.spell
        return [
            Bin(low=spell(start), high=spell(end), count=count)
            for start, end, count in zip(starts, ends, np.diff(before[places]).tolist(), strict=True)
        ]
