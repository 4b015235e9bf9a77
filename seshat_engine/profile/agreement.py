"""Whether a column has one value for each entity, judged on pairs of rows from a sample of the entities."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from seshat_engine.profile.coded import BLANK, Floats, Ints, Mask
from seshat_engine.profile.columns import MeasuredColumn
from seshat_engine.profile.dates import DAY
from seshat_engine.profile.keys import combine_codes

EntityKey = tuple[MeasuredColumn, ...]

_SAMPLE_ROWS, _FEWEST_ENTITIES = 6_000, 50
_DIRT = 0.15  # of the pairs that would differ by chance, the share that may


@dataclass(frozen=True)
class Agreement:
    pairs: int
    differing: int
    by_chance: float  # how many would differ if the rows were of different entities

    @property
    def dirt(self) -> float:
        return self.differing / self.by_chance if self.by_chance else 1

    @property
    def holds(self) -> bool:
        return self.dirt <= _DIRT


class PairSampler:
    def __init__(self, columns: Sequence[MeasuredColumn]) -> None:
        """Rows that are equal in all `columns` are copies. They agree on everything, so they are never a pair."""
        self._columns = sorted(columns, key=lambda column: -column.coded.real_count)
        self._pairs, self._sample, self._numbers = cache(self._find_pairs), cache(_sample), cache(as_numbers)

    def agreement(self, column: MeasuredColumn, key: EntityKey) -> Agreement:
        left, right = (self._numbers(column)[column.coded.codes[rows]] for rows in self._pairs(key))
        found = _agreement(left, right)
        if not found.holds and column.coded.real_rows < len(column.coded.codes):
            # A flat fee that other orders leave blank has one value, so only its presence can agree.
            present = _agreement(np.nan_to_num(left), np.nan_to_num(right))
            return present if present.holds else found
        return found

    def _find_pairs(self, key: EntityKey) -> tuple[Ints, Ints]:
        rows = self._sample(key[0])
        rows = rows[np.logical_and.reduce([part.coded.real_codes(rows) != BLANK for part in key])]
        entities = combine_codes([part.coded.codes[rows] for part in key])
        order = np.argsort(entities, kind="stable")
        starts = np.flatnonzero(np.diff(entities[order]) == 0)
        left, right = rows[order[starts]], rows[order[starts + 1]]
        copies = np.arange(len(left))
        for column in self._columns:
            if len(copies):
                copies = copies[column.coded.codes[left[copies]] == column.coded.codes[right[copies]]]
        return np.delete(left, copies), np.delete(right, copies)


def as_numbers(column: MeasuredColumn) -> Floats:
    """For each value, a number that equal amounts and the times of one day share. NaN if there is no value."""
    if column.parsed is None:
        return np.where(column.coded.is_real, np.arange(len(column.coded.values)), np.nan)
    return column.parsed.points // DAY if column.parsed.has_dates else column.parsed.points


def _agreement(left: Floats, right: Floats) -> Agreement:
    strangers = np.roll(right, len(right) // 2)
    telling, telling_strangers = _telling(left, right), _telling(left, strangers)
    pairs, differing = int(np.count_nonzero(telling)), int(np.count_nonzero(telling & (left != right)))
    chance = float((left != strangers)[telling_strangers].mean()) if telling_strangers.any() else 0
    return Agreement(pairs, differing, pairs * chance)


def _telling(left: Floats, right: Floats) -> Mask:
    """A gap says nothing, and neither do two zeros."""
    telling: Mask = ~np.isnan(left + right) & ((left != 0) | (right != 0))
    return telling


def _sample(column: MeasuredColumn) -> Ints:
    """The rows of some values that repeat, shuffled, since neighbours in a sorted file agree more than others."""
    counts = column.coded.real_counts
    repeating = np.flatnonzero(counts > 1)
    step = max(1, min(int(counts[repeating].sum()) // _SAMPLE_ROWS, len(repeating) // _FEWEST_ENTITIES))
    is_chosen = np.zeros(len(counts), bool)
    is_chosen[repeating[::step]] = True
    rows = np.flatnonzero(is_chosen[column.coded.codes])
    return np.random.default_rng(0).choice(rows, min(len(rows), 2 * _SAMPLE_ROWS), replace=False)
