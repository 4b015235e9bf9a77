"""Stateless random draws: each depends on the seed, a topic and the row's number, never on where a batch ends."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]

# Two years that stop in the middle of a month, as an export taken on some working day does.
DAYS = np.arange("2023-07-01", "2025-07-17", dtype="datetime64[D]")
_MONTH_WEIGHTS = np.array([8, 8, 9, 10, 10, 10, 10, 9, 10, 11, 13, 16])
_DAY_WEIGHTS = _MONTH_WEIGHTS[DAYS.astype("datetime64[M]").astype(np.int64) % 12] * np.where(np.is_busday(DAYS), 3, 4)

_BASKET_SIZES = (2, 1, 3, 1, 4, 2, 2, 5, 1, 3, 1, 2, 4)
_BASKETS = np.repeat(np.arange(len(_BASKET_SIZES)), _BASKET_SIZES)
_LINES = np.concatenate([np.arange(size) for size in _BASKET_SIZES])


@dataclass(frozen=True)
class RowBatch:
    numbers: Ints  # from 0
    total: int
    seed: int

    def at(self, numbers: Ints) -> "RowBatch":
        """The batch with other row numbers. Equal numbers draw equal values, so a customer keeps one name."""
        return replace(self, numbers=numbers)

    def uniform(self, topic: str, limit: int) -> Ints:
        return (self._fraction(topic) * limit).astype(np.int64)

    def skewed(self, topic: str, limit: int) -> Ints:
        """Like `uniform`, but low numbers come up more often."""
        fraction = self._fraction(topic)
        return (fraction * (0.4 + 0.6 * fraction) * limit).astype(np.int64)

    def weighted(self, topic: str, weights: Sequence[int]) -> Ints:
        return np.repeat(np.arange(len(weights)), weights)[self.uniform(topic, sum(weights))]

    def chance(self, topic: str, share: float) -> Mask:
        return self._fraction(topic) < share

    def every(self, step: int) -> Mask:
        """True for `total // step` rows, whatever the seed."""
        return np.equal(self.numbers % step, step - 1)

    def days(self) -> Ints:
        """Positions in `DAYS`, in order from the first to the last. Weekends and Decembers are busier."""
        so_far = np.cumsum(_DAY_WEIGHTS)
        return np.asarray(np.searchsorted(so_far, self.numbers * so_far[-1] // max(self.total - 1, 1)))

    def baskets(self) -> tuple[Ints, Ints]:
        """Groups neighbours into baskets of one to five lines: each row's basket and its line there, from 0."""
        cycle, place = np.divmod(self.numbers, len(_LINES))
        return cycle * len(_BASKET_SIZES) + _BASKETS[place], _LINES[place]

    def _fraction(self, topic: str) -> NDArray[np.float64]:
        """SplitMix64. NumPy's own generators may change between releases, and cannot be asked for one row."""
        salt = int.from_bytes(hashlib.sha256(f"{self.seed}:{topic}".encode()).digest()[:8])
        bits = self.numbers.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(salt)
        bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        return (bits >> np.uint64(32)).astype(np.float64) / 2**32
