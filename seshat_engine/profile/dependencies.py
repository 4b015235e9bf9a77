"""Columns that determine others. A sample of row pairs finds the candidates; all rows give the counts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from seshat_engine.profile.coded import BLANK, CodedColumn, Floats, Ints, Mask, sample_rows
from seshat_engine.profile.columns import MeasuredColumn
from seshat_engine.profile.model import Dependency
from seshat_engine.profile.parallel import WorkerPool

_MOST_PAIRS = 5_000
_TOLERANCE = 0.05
# If 5% of the rows must change, at most 10% of the pairs disagree. Each limit adds six standard deviations to that.
_FIRST_SAMPLE, _FIRST_LIMIT = 64, 0.36
_SAMPLE, _LIMIT = 2_048, 0.14
_STAGE = "Finding dependencies"
_PARTNERS = 16
_CHUNK = 65_536  # rows at a time, which stay in the processor's cache
_FEWEST_REPEATS = 0.2


def find_dependencies(
    columns: Sequence[MeasuredColumn], named_pairs: Iterable[tuple[MeasuredColumn, MeasuredColumn]], workers: WorkerPool
) -> tuple[list[Dependency], bool]:
    """Returns the dependencies, and whether every candidate was tested. `named_pairs` are listed even if they fail."""
    determinants = [column for column in columns if column.coded.real_rows > column.coded.real_count]
    dependents = [column for column in columns if column.coded.real_count > 1]
    always = {pair for code, label in named_pairs for pair in ((code, label), (label, code))}
    candidates, is_complete = _find_candidates(determinants, dependents, workers)
    wanted: defaultdict[MeasuredColumn, list[MeasuredColumn]] = defaultdict(list)
    for determinant, dependent in {*always, *candidates}:
        wanted[determinant].append(dependent)

    def prove(determinant: MeasuredColumn) -> list[Dependency]:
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

    proved = workers.map("Proving dependencies", prove, sorted(wanted, key=lambda column: column.position))
    return [dependency for found in proved for dependency in found], is_complete


def violating_rows(determinant: CodedColumn, dependent: CodedColumn) -> Mask:
    left, right = determinant.real_codes(), dependent.real_codes()
    tested = (left != BLANK) & (right != BLANK)
    values, _, _ = pair_counts(left[tested], right[tested])
    rows: Mask = tested & (np.bincount(values, minlength=len(determinant.values)) > 1)[left]
    return rows


def pair_counts(left: Ints, right: Ints) -> tuple[Ints, Ints, Ints]:
    """The distinct pairs of codes, sorted, as arrays of left codes, right codes and row counts."""
    pairs = left.astype(np.int64)
    pairs <<= 32
    pairs |= right
    pairs.sort()
    starts = _run_starts(pairs)
    distinct = pairs[starts]
    return distinct >> 32, distinct & 0xFFFF_FFFF, np.diff(starts, append=len(pairs))


class _Groups:
    """Groups rows by a determinant's value. Each row is compared with one fixed row of its group."""

    def __init__(self, column: CodedColumn) -> None:
        self._column = column
        self._reference_rows = np.zeros(len(column.values), np.uint32)
        self._reference_rows[column.codes] = np.arange(len(column.codes), dtype=np.uint32)

    def measure(self, dependent: CodedColumn) -> tuple[int, int, int]:
        """Values with more than one dependent value, values tested, and the fewest rows that would have to change."""
        left, right = self._column.codes, dependent.codes
        is_mixed = np.zeros(len(self._reference_rows), bool)
        expected = right.take(self._reference_rows)
        for start in range(0, len(left), _CHUNK):
            groups = left[start : start + _CHUNK]
            is_mixed[groups[expected.take(groups) != right[start : start + _CHUNK]]] = True
        is_mixed &= self._column.is_real
        tested = int(np.count_nonzero(dependent.is_real[expected] & self._column.is_real & ~is_mixed))
        if not is_mixed.any():
            return 0, tested, 0
        rows = is_mixed[left]
        if dependent.real_rows < len(right):
            rows &= dependent.is_real[right]
        values, _, counts = pair_counts(left[rows], right[rows])
        if not len(values):
            return 0, tested, 0
        starts = _run_starts(values)
        violating = np.count_nonzero(np.diff(starts, append=len(values)) > 1)
        return int(violating), tested + len(starts), int(counts.sum() - np.maximum.reduceat(counts, starts).sum())


def _find_candidates(
    determinants: Sequence[MeasuredColumn], dependents: Sequence[MeasuredColumn], workers: WorkerPool
) -> tuple[list[tuple[MeasuredColumn, MeasuredColumn]], bool]:
    """The likeliest pairs, and whether none was cut off. Nearby columns and those with many repeats come first."""
    if not (determinants and dependents):
        return [], True
    row_count = len(determinants[0].coded.codes)
    sample = sample_rows(row_count, _SAMPLE)
    draws = np.random.default_rng(1).random(row_count, np.float32)
    partners = np.stack(workers.map(_STAGE, lambda column: _partners(column.coded, sample, draws), determinants))
    first_partners = partners[:, :_FIRST_SAMPLE].copy()
    positions = np.array([column.position for column in determinants])
    is_weak = np.array([one.is_measure or _repeats(one) < _FEWEST_REPEATS * row_count for one in determinants])
    most = max(16, 4 * _MOST_PAIRS // len(dependents))

    def likely(dependent: MeasuredColumn) -> tuple[list[tuple[int, int, MeasuredColumn]], bool]:
        may_hold = _disagreement(dependent.coded, sample[:_FIRST_SAMPLE], first_partners) <= _FIRST_LIMIT
        indexes = np.flatnonzero(may_hold & (positions != dependent.position))
        distance = np.abs(positions - dependent.position) + np.where(is_weak, positions[-1] + dependent.position, 0)
        nearest = indexes[np.argsort(distance[indexes], kind="stable")[:most]]
        nearest = nearest[_disagreement(dependent.coded, sample, partners[nearest]) <= _LIMIT]
        return [(distance[index], index, dependent) for index in nearest], len(indexes) <= most

    found = workers.map(_STAGE, likely, dependents)
    ranked = sorted((one for some, _ in found for one in some), key=lambda one: one[0])
    is_complete = len(ranked) <= _MOST_PAIRS and all(is_all for _, is_all in found)
    return [(determinants[index], dependent) for _, index, dependent in ranked[:_MOST_PAIRS]], is_complete


def _disagreement(column: CodedColumn, rows: Ints, partners: Ints) -> Floats:
    """For each list of partners, the share of the rows whose value differs from their partner's."""
    own, other = column.real_codes(rows), column.real_codes(partners)
    shares: Floats = ((own != other) & (own != BLANK) & (other != BLANK)).mean(axis=1)
    return shares


def _partners(column: CodedColumn, sample: Ints, draws: NDArray[np.float32]) -> Ints:
    """For each sampled row, a random row with the same value; the row itself where it has none."""
    sampled = column.codes[sample]
    # Only a few rows of each sampled value enter the draw, which spares sorting the column.
    chance = np.zeros(len(column.values), np.float32)
    values, hits = np.unique(sampled, return_counts=True)
    chance[values] = _PARTNERS * hits / column.counts[values]
    entered = draws < chance[column.codes]
    entered[sample] = True
    rows = np.flatnonzero(entered)
    rows = rows[np.argsort(column.codes[rows], kind="stable")]
    ordered = column.codes[rows]
    first, last = np.searchsorted(ordered, sampled), np.searchsorted(ordered, sampled, "right")
    drawn = rows[np.random.default_rng(2).integers(first, last)]
    return np.where(column.is_real[sampled], drawn, sample)


def _run_starts(ordered: Ints) -> Ints:
    is_start = np.ones(len(ordered), bool)
    is_start[1:] = ordered[1:] != ordered[:-1]
    return np.flatnonzero(is_start)


def _repeats(column: MeasuredColumn) -> int:
    return column.coded.real_rows - column.coded.real_count


def _is_notable(determinant: MeasuredColumn, dependent: MeasuredColumn, to_change: int) -> bool:
    """Whether the dependency holds far better than by chance, and its determinant is not a measure."""
    left, right = determinant.coded, dependent.coded
    if determinant.is_measure or _repeats(determinant) < max(2, _FEWEST_REPEATS * left.real_rows):
        return False
    unusual = (right.real_rows - right.counts.max(where=right.is_real, initial=0)) / len(right.codes)
    by_chance = _repeats(determinant) * unusual
    return bool(by_chance >= 1 and to_change <= 0.15 * by_chance)
