"""Searches for causes that could account for a gap. It measures candidates; a person gives the explanation.

Among hundreds of mixes of causes, one always comes near any gap. So a mix is listed only if it fits far better than
every other that is as simple: a fit by chance has neighbours that are nearly as good, and a true one has none.
"""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal, localcontext
from functools import cache
from itertools import islice
from math import fsum, log
from typing import NamedTuple

from seshat_engine.metrics.comparison import EXACT, Diagnosis, Key, lines_of
from seshat_engine.metrics.recalculation import Recalculations, Variation
from seshat_engine.progress import Progress

_Mix = tuple[Variation, ...]

_MOST_TOGETHER = 4
_MOST_MIXES, _FEWEST_MIXES, _MOST_LINES_TRIED = 200, 30, 600_000  # limits for each size of mix
_MOST_LINES_LEFT = 10
_TIMES_CLOSER = 30  # than the runner-up, for each cause in the mix


class _Fit(NamedTuple):
    misfit: float  # the sum of the logarithms of the lines' gaps, so one wild line cannot hide many that close
    open_lines: int  # those that differ by more than rounding
    net: Decimal
    gross: Decimal


def diagnose(recalculations: Recalculations, theirs: Mapping[Key, Decimal], progress: Progress) -> Diagnosis:
    with localcontext(EXACT):
        return _CauseSearch(recalculations, theirs, progress).diagnosis()


class _CauseSearch:
    def __init__(self, recalculations: Recalculations, theirs: Mapping[Key, Decimal], progress: Progress) -> None:
        self._recalculations, self._theirs, self._progress = recalculations, theirs, progress
        ours = recalculations.values()
        self._rounding = max(_last_place(ours), _last_place(theirs)) / 2
        self._mixes_per_size = min(_MOST_MIXES, max(_FEWEST_MIXES, _MOST_LINES_TRIED // len({*ours, *theirs})))
        self._fit = cache(self._measure)

    def diagnosis(self) -> Diagnosis:
        variations, fit = list(self._recalculations.variations()), self._fit
        # A filter that does nothing alone may still hide the rows of another, so those stay in.
        mix = self._best([one for one in variations if one.ignores or fit((one,)) != fit(())])
        parts = [
            one.cause(fit(mix[:n]).net - fit(mix[: n + 1]).net, fit(mix[: n + 1]).gross) for n, one in enumerate(mix)
        ]
        others = [one.cause(fit(()).net - fit((one,)).net, fit((one,)).gross) for one in variations if one not in mix]
        others.sort(key=lambda other: (other.leaves == fit(()).gross, other.leaves))
        left = lines_of(self._recalculations.values(mix), self._theirs)[:_MOST_LINES_LEFT] if mix else []
        return Diagnosis(
            parts=parts,
            unexplained=fit(mix).net,
            unexplained_gross=fit(mix).gross,
            unexplained_lines=[line for line in left if line.gap],
            others=others,
        )

    def _best(self, candidates: Sequence[Variation]) -> _Mix:
        """The largest mix that stands out. The mixes of each size extend the best of the size before."""
        best: _Mix = ()
        ranked, simpler = [best], self._fit(best)
        for _ in range(_MOST_TOGETHER):
            if not simpler.open_lines:
                break
            ranked = sorted(islice(_grown(ranked, candidates), self._mixes_per_size), key=self._fit)
            if not ranked:
                break
            closest = self._fit(ranked[0])
            # Those that fit just as well are the same rows under another name, not rivals.
            rivals = [fit for fit in map(self._fit, ranked) if fit.misfit > closest.misfit]
            if self._stands_out(ranked[0], min([simpler, *rivals])):
                best = ranked[0]
            simpler = min(simpler, closest)
        return best

    def _stands_out(self, mix: _Mix, runner_up: _Fit) -> bool:
        fit = self._fit(mix)
        if len(mix) == 1 and not fit.gross and mix[0].kind != "edges":
            return True  # there are few of these, so even a small count seldom meets one by chance
        # Any cause of the right sign narrows every line a little, so only closing them all adds up as evidence.
        lines = max(runner_up.open_lines, 1) if fit.open_lines else 1
        return (runner_up.misfit - fit.misfit) / lines >= log(_TIMES_CLOSER * len(mix))

    def _measure(self, mix: _Mix) -> _Fit:
        self._progress.report("Measuring what could account for the gap")
        ours, zero = self._recalculations.values(mix), Decimal(0)
        gaps = [self._theirs.get(key, zero) - ours.get(key, zero) for key in {*ours, *self._theirs}]
        sizes = [log(float(abs(gap)) / float(self._rounding)) for gap in gaps if abs(gap) > self._rounding]
        return _Fit(fsum(sizes), len(sizes), sum(gaps, zero), sum(map(abs, gaps), zero))


def _grown(mixes: Sequence[_Mix], candidates: Sequence[Variation]) -> Iterator[_Mix]:
    """Each mix with one more cause that can hold beside it."""
    seen = set(mixes)
    for mix in mixes:
        for added in candidates:
            longer = tuple(one for one in candidates if one is added or one in mix)
            if longer not in seen and not any(added.group and added.group == one.group for one in mix):
                seen.add(longer)
                yield longer


def _last_place(values: Mapping[Key, Decimal]) -> Decimal:
    return Decimal(10) ** min((int(value.as_tuple().exponent) for value in values.values()), default=0)
