"""Each column's values as sorted integers, with a sample, so that any two columns compare in microseconds.

A whole number stands for itself, and any other text for a hash of its upper case. A sketch only finds candidates.
"""

from dataclasses import dataclass
from functools import cached_property
from math import exp, log
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine.profile.coded import Ints, Mask, mask
from seshat_engine.profile.parsed import NEARLY_ALL
from seshat_engine.relationships.spellings import KeyColumn, as_moments, as_whole_numbers, date_readings

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_SAMPLE = 256
_HASHES = 2**62  # they lie above every number


@dataclass(frozen=True, eq=False)
class Sketch:
    is_numbers: bool
    by_value: Ints  # a sorted sample in which each value is as likely as any other
    by_row: Ints  # one in which each row is
    points: Ints  # all of them, sorted

    @property
    def distinct(self) -> int:
        return len(self.points)


@dataclass(frozen=True, eq=False)
class Overlap:
    """How a sample of a column's values lies among those of a key."""

    column: Sketch
    key: Sketch

    @cached_property
    def _is_found(self) -> Mask:
        return _among(self.column.by_value, self.key.points)

    @cached_property
    def found(self) -> int:
        return int(np.count_nonzero(self._is_found))

    @property
    def value_share(self) -> float:
        return self.found / len(self.column.by_value)

    @cached_property
    def row_share(self) -> float:
        return float(_among(self.column.by_row, self.key.points).mean())

    @property
    def share(self) -> float:
        """The better of the two, since orphans may be one value on many rows, or many values on few."""
        return max(self.value_share, self.row_share) if self.found > 1 else self.row_share

    @property
    def coverage(self) -> float:
        """The share of the key's values that the column uses."""
        return min(self.value_share * self.column.distinct / self.key.distinct, 1)

    @cached_property
    def _highest_rank(self) -> int:
        return int(np.searchsorted(self.key.points, self.column.by_value[self._is_found][-1])) + 1

    @property
    def spans_key(self) -> bool:
        """Whether its numbers reach as high as those of rows that refer to the key would. Counts and codes stay low."""
        return bool((self._highest_rank / self.key.distinct) ** min(self.found, 10) >= 0.02)

    @property
    def chance_of_range(self) -> float:
        """How likely unrelated numbers are to end just where the key does."""
        beyond = int(np.count_nonzero(self.column.by_value > self.key.points[-1]))
        if beyond > 1 or self.found < 10:  # one may stand for "none"
            return 1
        if self.key.distinct % 100 == 0:  # many things end at a round number
            return 1
        return (self.key.distinct - self._highest_rank + 1) / self.key.distinct

    @property
    def chance_of_gaps(self) -> float:
        """How likely unrelated numbers are to miss the key's gaps so well: Chernoff's bound on a binomial tail."""
        found = self.column.by_value[self._is_found]
        found = found[found < _HASHES]
        if len(found) < 3:
            return 1
        step = int(np.gcd.reduce(np.diff(found)))  # round numbers meet by chance
        beside = np.concatenate([found[1:] - step, found[:-1] + step])
        expected = (np.count_nonzero(_among(beside, self.key.points)) + 1) / (len(beside) + 2)
        seen = min(self.value_share, 1 - 1e-9)
        if seen <= expected:
            return 1
        divergence = seen * log(seen / expected) + (1 - seen) * log((1 - seen) / (1 - expected))
        return exp(-len(self.column.by_value) * divergence)


def sketch_texts(column: KeyColumn, database: "DuckDBPyConnection") -> Sketch:
    coded = column.coded
    numbers = as_whole_numbers(coded.values)
    points = numbers.fill_null(0).to_numpy().copy()
    is_text = mask(numbers.is_null()) & coded.is_real
    if is_text.any():
        with database.cursor() as cursor:
            cursor.register("texts", pa.table({"value": pc.utf8_upper(coded.values.filter(is_text))}))
            hashes = cursor.sql("SELECT (hash(value) >> 2)::bigint FROM texts").to_arrow_table()[0].to_numpy()
        points[is_text] = hashes + _HASHES
    is_numbers = coded.rows_with(is_text) <= (1 - NEARLY_ALL) * coded.real_rows
    return _sketch(points[coded.is_real], coded.counts[coded.is_real], is_numbers=is_numbers)


def sketch_dates(column: KeyColumn, database: "DuckDBPyConnection") -> list[Sketch]:
    """One for each way to read the column as dates."""
    sketches = []
    for reading in date_readings(column.profile):
        moments = as_moments(column.coded.values, reading, database)
        if (fits := mask(moments.is_valid())).any():
            points, counts = moments.drop_null().to_numpy(), column.coded.counts[fits]
            sketches.append(_sketch(points, counts, is_numbers=False))
    return sketches


def _sketch(points: Ints, counts: Ints, *, is_numbers: bool) -> Sketch:
    order = np.argsort(points)
    points, rows = points[order], np.cumsum(counts[order])
    by_row = points[np.searchsorted(rows, (np.arange(_SAMPLE) + 0.5) * rows[-1] / _SAMPLE)]
    points = points[np.concatenate([[True], points[1:] != points[:-1]])]
    # With both ends, since where a column's numbers end tells much.
    chosen = np.random.default_rng(0).choice(len(points), min(_SAMPLE, len(points)), replace=False)
    by_value = points[np.union1d(chosen, [0, len(points) - 1])]
    return Sketch(is_numbers, by_value, by_row, points)


def _among(sample: Ints, points: Ints) -> Mask:
    found: Mask = points.take(points.searchsorted(sample), mode="clip") == sample
    return found
