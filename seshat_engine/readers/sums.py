"""Checks whether supposed totals add up the rows beside them, and says how unlikely that is by chance.

A score is a power of ten: 2 means that about one ordinary row in a hundred would fit as well.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seshat_engine.readers.amounts import Flags, Floats, Integers, last_digit
from seshat_engine.readers.outline import TableOutline

_OTHER_STARTS = 8
_OTHER_START_COST = 1.0
_UNEXPLAINED_COST = 0.7
_LEAST_ROUNDED_SCORE = 1.3
_LEAST_SCORE_OF_A_GUESS = 1.2
# Among amounts of one sign, one is as large as n others together once in n! times. Skewed amounts stop that short.
_SCORE_OF_ADDENDS = np.log10([1, 1, 2, 6, 24, 120])


@dataclass
class Fits:
    """For each supposed total, the entries that it adds up best."""

    scores: Floats  # -inf: it adds up nothing
    starts: Integers
    ends: Integers  # one past the last
    rows: Integers
    unexplained: Integers  # how many of its numbers are no sum, count or average
    is_summary: Flags  # it has only counts and averages

    @property
    def adds_up(self) -> Flags:
        return np.isfinite(self.scores)


class Sums:
    """Running sums of the entries that are not left out as totals."""

    def __init__(self, outline: TableOutline, left_out: Flags, breaks: Integers) -> None:
        """`breaks` are the entries at which a group may start although no total is there."""
        self._entries, self._columns = outline.entries, outline.columns.amounts
        self._left_out, self._breaks = left_out, breaks
        self._values = np.where(left_out[:, None], 0, np.nan_to_num(self._entries.sums))
        self._sums = _running(self._values)
        self._addends = _running(self._entries.addends * ~left_out[:, None])
        self.rows = _running(self._entries.sizes * ~left_out)
        self._noise = 1e-9 + 1e-12 * np.abs(self._values).sum(axis=0)

    def fit(self, totals: Integers, *, may_guess: bool) -> Fits:
        count = len(totals)
        best = Fits(
            np.full(count, -np.inf),
            totals.copy(),
            totals.copy(),
            np.zeros(count, np.int64),
            np.zeros(count, np.int64),
            np.zeros(count, np.bool_),
        )
        for far_ends, cost in self._far_ends(totals):
            # A guess at where the group ends is only for what the plain reading has left.
            tried = np.flatnonzero(~best.adds_up) if cost else np.arange(count)
            if not len(tried) or (cost and not may_guess):
                break
            starts, ends = np.minimum(far_ends, totals)[tried], np.maximum(far_ends, totals)[tried]
            scores, unexplained, is_summary = self._score(totals[tried], starts, ends)
            if cost:
                scores[scores < _LEAST_SCORE_OF_A_GUESS] = -np.inf
            else:
                best.is_summary[tried] |= is_summary
            is_better = scores - cost > best.scores[tried]
            better = tried[is_better]
            best.scores[better] = scores[is_better] - cost
            best.unexplained[better] = unexplained[is_better]
            best.starts[better], best.ends[better] = starts[is_better], ends[is_better]
        best.rows = self.rows[best.ends] - self.rows[best.starts]
        return best

    def _far_ends(self, totals: Integers) -> Iterator[tuple[Integers, float]]:
        """Where each total's group may end, above it or below, and what trying that costs in score."""
        last = len(self._left_out)
        marks = np.flatnonzero(self._left_out)
        # Totals with no row between them form a stack, from the innermost to the outermost.
        _, firsts, stack_of, heights = np.unique(
            self.rows[marks], return_index=True, return_inverse=True, return_counts=True
        )
        places = np.searchsorted(marks, totals)
        stacks, edges = stack_of[places], np.concatenate([[0], marks[firsts], [last]])
        from_top = places - firsts[stacks]
        for depths, is_up in ((from_top, True), (heights[stacks] - 1 - from_top, False)):
            yield edges[stacks if is_up else stacks + 2], 0
            far_ends = np.full(len(totals), 0 if is_up else last)
            yield far_ends.copy(), 0
            # An outer total reaches to the next stack that is as high.
            for depth in np.unique(depths[(depths > 0) & (depths < _OTHER_STARTS)]):
                higher = np.concatenate([[0], 1 + np.flatnonzero(heights > depth), [len(edges) - 1]])
                here = np.searchsorted(higher, 1 + stacks[depths == depth])
                far_ends[depths == depth] = edges[higher[here - 1 if is_up else here + 1]]
            if depths.any():
                yield far_ends, 0
        ends = np.unique(np.concatenate([edges, self._breaks]))
        here = np.searchsorted(ends, totals)
        for step in range(1, min(len(ends), _OTHER_STARTS + 1)):
            yield ends[np.maximum(here - step, 0)], _OTHER_START_COST
            yield ends[np.minimum(here + step, len(ends) - 1)], _OTHER_START_COST

    def _score(self, totals: Integers, starts: Integers, ends: Integers) -> tuple[Floats, Integers, Flags]:
        unit, grain, typical, has_both_signs = np.array(
            [(one.unit, one.grain, one.typical, one.has_both_signs) for one in self._columns]
        ).T
        stated = self._entries.sums[totals]
        is_given, stated = ~np.isnan(stated), np.nan_to_num(stated)
        sums, addends = self._sums[ends] - self._sums[starts], self._addends[ends] - self._addends[starts]
        rows = (self.rows[ends] - self.rows[starts])[:, None]
        error, shown = np.abs(stated - sums), last_digit(stated)
        # A report adds up exact amounts, and rounds each of them and the total for display.
        slack = shown / 2 + unit * np.minimum(addends / 2, 1.5 * np.sqrt(addends))
        is_exact = error <= self._noise
        size = np.where(stated == 0, typical, np.abs(stated))
        digits = np.log10(np.maximum(size / np.where(is_exact, grain, np.maximum(grain, 2 * slack)), 1))
        is_rounded = (error <= slack) & (digits >= _LEAST_ROUNDED_SCORE) & (addends > 1) & (stated != 0)
        is_sum = is_given & (is_exact | is_rounded)
        digits = np.where(is_sum & (addends > 0), digits, 0)
        # Columns such as quantity and amount rise together, so each further one counts half.
        scores = (digits.max(axis=1) + digits.sum(axis=1)) / 2
        scores += _SCORE_OF_ADDENDS[np.minimum(addends * (is_sum & (has_both_signs == 0)), 5).max(axis=1)]
        most_addends = (addends * is_sum).max(axis=1)
        scores = np.where(most_addends < 2, np.minimum(scores, 2) / 4, scores)  # ordinary rows often repeat an amount

        is_mean = [np.abs(stated - sums / np.maximum(count, 1)) <= shown / 2 + unit / 100 for count in (rows, addends)]
        is_summary = (is_mean[0] | is_mean[1] | (stated == rows)) & (rows > 0)
        unexplained = (is_given & ~is_sum & ~is_summary).sum(axis=1)
        scores -= _UNEXPLAINED_COST * np.minimum(unexplained, 4)
        is_nil = (is_sum | ~is_given).all(axis=1) & (rows[:, 0] > 0)  # a group may hold nothing but zeros
        scores = np.where((most_addends > 0) & (scores > -0.5) | is_nil, scores, -np.inf)
        return scores, unexplained, (is_summary | ~is_given).all(axis=1)


def _running(values: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate([np.zeros((1, *values.shape[1:]), values.dtype), values.cumsum(axis=0)])
