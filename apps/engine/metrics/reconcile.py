"""Compares a metric with a reference, and measures what could account for the gap. It explains nothing."""

from collections.abc import Iterator, Sequence
from decimal import Decimal, localcontext
from functools import cache
from itertools import combinations, islice
from math import prod

from apps.engine.metrics.comparison import EXACT, Comparison, Diagnosis, Reference, Tolerance, compare
from apps.engine.metrics.definitions import Formula
from apps.engine.metrics.fields import Fields
from apps.engine.metrics.readings import Readings, Variation
from apps.engine.metrics.star import Star
from apps.engine.progress import SILENT, Progress

_Mix = tuple[Variation, ...]

_MOST_TOGETHER = 4
_MOST_TRIALS = 600
_MOST_LINES_TRIED = 2_000_000
# How much of the gross gap a cause may leave and still be named. Among a dozen timings, one often helps by chance.
_MAY_LEAVE, _TIMING_MAY_LEAVE = Decimal("0.9"), Decimal("0.5")


def reconcile(
    star: Star,
    formula: Formula,
    reference: Reference,
    tolerance: Tolerance,
    offered: Fields,
    progress: Progress = SILENT,
) -> Comparison:
    """The diagnosis looks at no column outside `offered`."""
    offered.require_formula(formula)
    reference.require_sound(formula, offered)
    readings = Readings(star, formula, reference, offered)
    comparison = compare(readings.values(), reference.values, tolerance)
    if not comparison.gross_gap:
        return comparison
    with localcontext(EXACT):
        diagnosis = _Search(readings, reference, progress).diagnosis(comparison.line_count)
    return comparison.model_copy(update={"diagnosis": diagnosis})


class _Search:
    def __init__(self, readings: Readings, reference: Reference, progress: Progress) -> None:
        self._readings, self._theirs, self._progress = readings, reference.values, progress
        self._gaps = cache(self._measure)

    def diagnosis(self, line_count: int) -> Diagnosis:
        variations = list(self._readings.variations())
        # A filter that does nothing alone may still hide the rows of another, so those stay in.
        live = [one for one in variations if one.lifts or self._gaps((one,)) != self._gaps(())]
        mix = self._best(live, min(_MOST_TRIALS, _MOST_LINES_TRIED // line_count))
        parts = [one.cause(self._net(mix[:n]) - self._net(mix[: n + 1])) for n, one in enumerate(mix)]
        others = [one.cause(self._net(()) - self._net((one,))) for one in variations if one not in mix]
        return Diagnosis(parts=parts, unexplained=self._net(mix), unexplained_gross=self._gross(mix), others=others)

    def _best(self, live: Sequence[Variation], trials: int) -> _Mix:
        """The simplest mix that closes the gap. Failing that, the best tried, grown while one more cause helps."""
        best: _Mix = ()
        for mix in islice(_mixes(live), trials):
            if not self._gross(mix):
                return mix
            best = min(best, mix, key=self._score)
        while True:
            longer = filter(_can_hold_together, [(*best, one) for one in live if one not in best])
            if (better := min([best, *longer], key=self._score)) == best:
                return best
            best = better

    def _score(self, mix: _Mix) -> Decimal:
        return self._gross(mix) / prod(_TIMING_MAY_LEAVE if one.kind == "edges" else _MAY_LEAVE for one in mix)

    def _measure(self, mix: _Mix) -> tuple[Decimal, Decimal]:
        self._progress.report("Measuring what could account for the gap")
        ours, zero = self._readings.values(mix), Decimal(0)
        gaps = [self._theirs.get(key, zero) - ours.get(key, zero) for key in {*ours, *self._theirs}]
        return sum(gaps, zero), sum(map(abs, gaps), zero)

    def _net(self, mix: _Mix) -> Decimal:
        return self._gaps(mix)[0]

    def _gross(self, mix: _Mix) -> Decimal:
        return self._gaps(mix)[1]


def _mixes(variations: Sequence[Variation]) -> Iterator[_Mix]:
    """The simplest first."""
    for size in range(1, _MOST_TOGETHER + 1):
        yield from filter(_can_hold_together, combinations(variations, size))


def _can_hold_together(mix: _Mix) -> bool:
    rivals = [one.rivals for one in mix if one.rivals]
    return len(rivals) == len(set(rivals))
