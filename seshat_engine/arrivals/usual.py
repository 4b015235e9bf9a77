"""When a count is far from the usual one. docs/drift.md lists these thresholds."""

import math
from dataclasses import dataclass
from typing import Self

from seshat_engine.arrivals import wording
from seshat_engine.arrivals.mapped import count
from seshat_engine.dryrun.vectors import Integers, Mask

LEAST_ROWS = 5
DEVIATIONS = 5  # standard deviations of a count, so that chance alone does not move a small file's share
POINTS, TIMES, POINTS_WITH_TIMES = 0.25, 3, 0.05

SETTLED_PERIODS = 3
_SETTLED_RANGE, _EARLY_RANGE = (0.6, 1.75), (1 / 3, 3.0)
_LEAST_ROWS_OFF = 10


@dataclass(frozen=True)
class UsualShare:
    """How many of the held rows have some mark."""

    rows: int
    of: int

    @classmethod
    def among(cls, marked: Mask, held: Mask) -> Self:
        return cls(count(marked & held), count(held))

    def __str__(self) -> str:
        return f"{wording.percent(self.rows, self.of)} of held rows" if self.rows else "no held row"

    @property
    def share(self) -> float:
        return self.rows / self.of if self.of else 0

    def is_far_exceeded(self, marked: Mask) -> bool:
        share = count(marked) / len(marked)
        is_large = share >= self.share + POINTS or share >= max(TIMES * self.share, self.share + POINTS_WITH_TIMES)
        return is_large and self.is_beyond_chance(marked)

    def is_far_undercut(self, marked: Mask) -> bool:
        share = count(marked) / len(marked)
        return (share <= self.share - POINTS or TIMES * share <= self.share) and self.is_beyond_chance(marked)

    def is_beyond_chance(self, marked: Mask) -> bool:
        chance = (self.rows + 0.5) / (self.of + 1)  # never quite 0 or 1: few held rows prove little
        deviation = math.sqrt(len(marked) * chance * (1 - chance))
        rows_off = abs(count(marked) - self.share * len(marked))
        return bool(self.of) and rows_off >= max(LEAST_ROWS, DEVIATIONS * deviation)


@dataclass(frozen=True)
class UsualSize:
    """The fewest and the most rows in the earlier periods, or files."""

    fewest: int
    most: int
    is_settled: bool

    @classmethod
    def of(cls, sizes: Integers) -> Self:
        return cls(int(sizes.min()), int(sizes.max()), len(sizes) >= SETTLED_PERIODS)

    def __str__(self) -> str:
        return f"{self.fewest:,}" if self.fewest == self.most else f"{self.fewest:,} to {self.most:,}"

    def is_far_undercut(self, rows: int) -> bool:
        return rows < self._range[0] * self.fewest and _is_far(rows, self.fewest)

    def is_far_exceeded(self, rows: int) -> bool:
        return rows > self._range[1] * self.most and _is_far(rows, self.most)

    @property
    def _range(self) -> tuple[float, float]:
        return _SETTLED_RANGE if self.is_settled else _EARLY_RANGE


def _is_far(rows: int, usual: int) -> bool:
    return abs(rows - usual) >= max(_LEAST_ROWS_OFF, 3 * math.sqrt(usual))
