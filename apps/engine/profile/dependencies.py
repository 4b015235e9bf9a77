"""Columns that determine others. A sample of row pairs finds the candidates; all rows give the counts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from apps.engine.profile.coded import BLANK, Coded, Ints, Mask, sample_rows
from apps.engine.profile.columns import Column
from apps.engine.profile.model import Dependency
from apps.engine.profile.work import Work

MOST_PAIRS = 5_000
_TOLERANCE = 0.05
# Where 5% of the rows must change, at most 10% of the pairs disagree. Each look allows six standard deviations more.
_LOOKS = ((128, 0.28), (2_048, 0.14))
_SAMPLE = _LOOKS[-1][0]
_PARTNERS = 16
_FEWEST_REPEATS = 0.2


def find_dependencies(
    columns: Sequence[Column], named_pairs: Iterable[tuple[Column, Column]], work: Work
) -> tuple[list[Dependency], bool]:
    """Also says whether every candidate was proved. `named_pairs` are listed however badly they agree."""
    determinants = [column for column in columns if column.coded.real_rows > column.coded.real_count]
    dependents = [column for column in columns if column.coded.real_count > 1]
    always = {pair for code, label in named_pairs for pair in ((code, label), (label, code))}
    candidates = sorted(_screen(determinants, dependents, work), key=_interest) if determinants else []
    wanted: defaultdict[Column, list[Column]] = defaultdict(list)
    for determinant, dependent in {*always, *candidates[:MOST_PAIRS]}:
        wanted[determinant].append(dependent)

    def prove(determinant: Column) -> list[Dependency]:
        groups = _Groups(determinant.coded)
        found = []
        for dependent in sorted(wanted[determinant], key=lambda column: column.position):
            violating, tested, to_change = groups.measure(dependent.coded)
            is_named = (determinant, dependent) in always
            if is_named or to_change <= _TOLERANCE * len(determinant.coded.codes):
                dependency = Dependency.model_construct(
                    determinant=determinant.name,
                    dependent=dependent.name,
                    violating_values=violating,
                    values_tested=tested,
                    rows_to_change=to_change,
                    notable=is_named or _is_notable(determinant, dependent, to_change),
                )
                found.append(dependency)
        return found

    proved = work.map("Proving dependencies", prove, sorted(wanted, key=lambda column: column.position))
    return [dependency for found in proved for dependency in found], len(candidates) <= MOST_PAIRS


def violating_rows(determinant: Coded, dependent: Coded) -> Mask:
    left, right = determinant.real_codes(), dependent.real_codes()
    tested = (left != BLANK) & (right != BLANK)
    values, _ = pair_counts(left[tested], right[tested])
    rows: Mask = tested & (np.bincount(values, minlength=len(determinant.values)) > 1)[left]
    return rows


def pair_counts(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """For each distinct pair, in order: its left code and its rows."""
    pairs = left.astype(np.int64) << 32
    pairs |= right
    pairs.sort()
    starts = _run_starts(pairs)
    return pairs[starts] >> 32, np.diff(starts, append=len(pairs))


class _Groups:
    """A determinant's rows, each with one fixed row of its group to be compared with."""

    def __init__(self, column: Coded) -> None:
        self._column = column
        self._leaders = np.zeros(len(column.values), np.intp)
        self._leaders[column.codes] = np.arange(len(column.codes))
        self._real_leaders = self._leaders[column.is_real]
        self._leader_of_row = self._leaders[column.codes]

    def measure(self, dependent: Coded) -> tuple[int, int, int]:
        """Values with more than one dependent value, values tested, and the fewest rows that would have to change."""
        left, right = self._column.codes, dependent.codes
        is_mixed = np.zeros(len(self._leaders), bool)
        is_mixed[left[right.take(self._leader_of_row) != right]] = True
        is_mixed &= self._column.is_real
        uniform = self._real_leaders[~is_mixed[self._column.is_real]]
        tested = int(np.count_nonzero(dependent.is_real.take(right.take(uniform))))
        if not is_mixed.any():
            return 0, tested, 0
        rows = is_mixed[left]
        if dependent.real_rows < len(right):
            rows &= dependent.is_real[right]
        values, counts = pair_counts(left[rows], right[rows])
        if not len(values):
            return 0, tested, 0
        starts = _run_starts(values)
        violating = np.count_nonzero(np.diff(starts, append=len(values)) > 1)
        return int(violating), tested + len(starts), int(counts.sum() - np.maximum.reduceat(counts, starts).sum())


def _screen(determinants: Sequence[Column], dependents: Sequence[Column], work: Work) -> list[tuple[Column, Column]]:
    row_count = len(determinants[0].coded.codes)
    sample = sample_rows(row_count, _SAMPLE)
    lots = np.random.default_rng(1).random(row_count, np.float32)
    found = work.map("Finding dependencies", lambda column: _partners(column.coded, sample, lots), determinants)
    partners = np.stack(found)

    def likely(dependent: Column) -> list[tuple[Column, Column]]:
        places = np.arange(len(determinants))
        for size, limit in _LOOKS:
            own = dependent.coded.real_codes(sample[:size])
            other = dependent.coded.real_codes(partners[places, :size])
            places = places[((own != other) & (own != BLANK) & (other != BLANK)).sum(axis=1) <= limit * size]
        return [(determinants[place], dependent) for place in places if determinants[place] is not dependent]

    return [pair for pairs in work.map("Finding dependencies", likely, dependents) for pair in pairs]


def _partners(column: Coded, sample: Ints, lots: np.ndarray) -> Ints:
    """For each sampled row, a random row with the same value; the row itself where it has none."""
    sampled = column.codes[sample]
    # Only a few rows of each sampled value enter the draw, which spares sorting the column.
    chance = np.zeros(len(column.values), np.float32)
    values, hits = np.unique(sampled, return_counts=True)
    chance[values] = _PARTNERS * hits / column.counts[values]
    entered = lots < chance[column.codes]
    entered[sample] = True
    rows = np.flatnonzero(entered)
    rows = rows[np.argsort(column.codes[rows], kind="stable")]
    first, last = (np.searchsorted(column.codes[rows], sampled, side) for side in ("left", "right"))
    drawn = rows[np.random.default_rng(2).integers(first, last)]
    return np.where(column.is_real[sampled], drawn, sample)


def _run_starts(ordered: Ints) -> Ints:
    is_start = np.ones(len(ordered), bool)
    is_start[1:] = ordered[1:] != ordered[:-1]
    return np.flatnonzero(is_start)


def _repeats(column: Column) -> int:
    return column.coded.real_rows - column.coded.real_count


def _interest(pair: tuple[Column, Column]) -> tuple[bool, int, int]:
    determinant, dependent = pair
    is_weak = _repeats(determinant) < _FEWEST_REPEATS * len(determinant.coded.codes)
    return is_weak or determinant.is_measure, abs(determinant.position - dependent.position), determinant.position


def _is_notable(determinant: Column, dependent: Column, to_change: int) -> bool:
    """Whether it holds far better than it would between unrelated columns, and starts from a thing, not an amount."""
    left, right = determinant.coded, dependent.coded
    if determinant.is_measure or _repeats(determinant) < max(2, _FEWEST_REPEATS * left.real_rows):
        return False
    unusual = (right.real_rows - right.counts.max(where=right.is_real, initial=0)) / len(right.codes)
    by_chance = _repeats(determinant) * unusual
    return bool(by_chance >= 1 and to_change <= 0.15 * by_chance)
