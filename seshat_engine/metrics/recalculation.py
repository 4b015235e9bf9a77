"""Recalculates a metric from bronze at a reference's grain, as defined or with variations that may explain a gap."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

import numpy as np

from seshat_engine.dryrun.vectors import Groups, Integers, Mark, Mask
from seshat_engine.errors import InputError
from seshat_engine.maps.document import RETURN_FLAG
from seshat_engine.maps.rules import Filter, Unmatched
from seshat_engine.maps.types import format_value
from seshat_engine.metrics.aggregation import GroupValues, by_period, one_group
from seshat_engine.metrics.comparison import Cause, Key, Reference
from seshat_engine.metrics.definitions import RETURNS, Clause, MetricFormula
from seshat_engine.metrics.evaluate import within
from seshat_engine.metrics.fields import Fields
from seshat_engine.metrics.periods import add_days
from seshat_engine.metrics.star import StarRows

_MOST_LINES = 200_000
_MOST_DAYS_APART = 3


@dataclass(frozen=True, eq=False)
class Variation:
    """One way in which the reference may have been calculated differently."""

    kind: Literal["filter", "duplicates", "returns", "fills", "edges"]
    title: str
    group: str = ""  # at most one variation of each group applies
    ignores: Filter | Clause | None = None
    drops: Mask | None = None
    flips: Mask | None = None
    dated_by: str | None = None
    delay: int = 0
    edges: tuple[int, int] = (0, 0)
    repeats_lines: bool = False

    def cause(self, amount: Decimal, leaves: Decimal) -> Cause:
        return Cause(kind=self.kind, title=self.title, amount=amount, leaves=leaves)


class Recalculations:
    def __init__(self, star: StarRows, formula: MetricFormula, reference: Reference, allowed: Fields) -> None:
        self._star, self._formula, self._reference, self._allowed = star, formula, reference, allowed
        self._filters = {rule: name for name, rule in reversed(star.plan.filters) if rule}
        self._members = [star.members(column) for column in reference.columns]
        # A single measure's segment is treated as a filter. A ratio's two segments define it, so they stay.
        self._clauses = formula.where if formula.bottom else formula.clauses
        if not formula.bottom:
            self._formula = formula.model_copy(update={"top": formula.top.model_copy(update={"where": []})})

    def values(self, variations: Collection[Variation] = ()) -> dict[Key, Decimal]:
        chosen, reference = self._chosen(variations), self._reference
        days = None
        if self._formula.time_column and (reference.start or reference.end):
            dated_by = next((one.dated_by for one in variations if one.dated_by), self._formula.time_column)
            days = self._star.days(dated_by) + sum(one.delay for one in variations)
            first, last = next((one.edges for one in variations if any(one.edges)), (0, 0))
            start = reference.start and add_days(reference.start, first)
            end = reference.end and add_days(reference.end, last)
            chosen &= within(days, start, end)
        flipped = next((one.flips for one in variations if one.flips is not None), None)
        found = self._tabulated(np.flatnonzero(chosen), days, flipped)
        if any(one.repeats_lines for one in variations):
            for entry in filter(lambda entry: entry.repeated, reference.entries):
                found[entry.start, entry.labels] = found.get((entry.start, entry.labels), 0) + entry.repeated
        return found

    def variations(self) -> Iterator[Variation]:
        star = self._star
        for rule, name in reversed(self._filters.items()):
            if rule.duplicates:
                yield Variation("duplicates", f"The duplicate rows that filter {name} drops, counted", ignores=rule)
            elif isinstance(rule, Unmatched):
                yield Variation("filter", f"The rows that the lookup {name} does not match, counted", ignores=rule)
            else:
                yield Variation("filter", f"The rows that filter {name} of the map drops, counted", ignores=rule)
        for clause in self._clauses:
            kind: Literal["returns", "filter"] = "returns" if clause.column == RETURN_FLAG else "filter"
            yield Variation(kind, f"Without the metric's condition that {clause}", ignores=clause)
        yield Variation("duplicates", "Exact duplicate rows, counted once", drops=star.data.matches(Filter((), True)))
        if any(entry.repeated for entry in self._reference.entries):
            yield Variation("duplicates", "Lines that the reference lists more than once", repeats_lines=True)
        yield from self._of_returns()
        if column := self._formula.top.column:
            filled = star.column(column).rows(Mark.FILLED)
            yield Variation("fills", f"Rows whose {column} the map filled in, left out", drops=filled)
        yield from self._of_timing()

    def _of_returns(self) -> Iterator[Variation]:
        if self._allowed.has_returns and not self._star.missing_for(RETURN_FLAG):
            returns = self._star.where([RETURNS])
            yield Variation("returns", "Returns, left out", "returns", drops=returns)
            yield Variation("returns", "Returns, with the opposite sign", "returns", flips=returns)

    def _of_timing(self) -> Iterator[Variation]:
        reference = self._reference
        if not (reference.start or reference.end):
            return
        for name in self._allowed.days:
            if name != self._formula.time_column and not self._star.missing_for(name):
                yield Variation("edges", f"Rows dated by {name}", "timing", dated_by=name)
        for days in range(1, _MOST_DAYS_APART + 1):
            for step, side in ((days, "later"), (-days, "earlier")):
                words = f"{days} day{'s' if days > 1 else ''} {side}"
                yield Variation("edges", f"Each row booked {words}", "timing", delay=step)
                if reference.period is None and days == 1:
                    yield Variation("edges", f"The period starting {words}", "timing", edges=(step, 0))
                    yield Variation("edges", f"The period ending {words}", "timing", edges=(0, step))

    def _chosen(self, variations: Collection[Variation]) -> Mask:
        ignored = [one.ignores for one in variations]
        chosen = self._star.where(clause for clause in self._clauses if clause not in ignored)
        for rule in self._filters:
            if rule not in ignored:
                chosen &= ~self._star.data.matches(rule)
        for one in variations:
            if one.drops is not None:
                chosen &= ~one.drops
        return chosen

    def _tabulated(self, rows: Integers, days: Integers | None, flipped: Mask | None) -> dict[Key, Decimal]:
        period = self._reference.period
        periods, starts = by_period(days[rows], period) if period and days is not None else (one_group(rows), [])
        groups = periods
        for members, _ in self._members:
            groups = groups.split_by(Groups(members.ids[rows], members.size))
        grouped = GroupValues(self._star, self._formula, rows, groups, flipped)
        present = np.flatnonzero(grouped.rows)
        if len(present) > _MOST_LINES:
            raise InputError(
                f"At this grain the table has over {_MOST_LINES:,} lines. Leave a column out of the sheet."
            )
        examples = np.zeros(groups.size, np.int64)
        examples[groups.ids] = np.arange(len(rows))
        examples = examples[present]
        labels = [values.take(members.ids[rows[examples]]).to_pylist() for members, values in self._members]
        return {
            (
                starts[place] if starts else None,
                tuple(None if one is None else format_value(one) for one in named),
            ): value
            for group, place, *named in zip(present, periods.ids[examples], *labels, strict=True)
            if (value := grouped.value(group)) is not None
        }
