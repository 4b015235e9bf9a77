"""What the new data does to the past: rows that vanish, come late or are restated."""

import operator
from collections.abc import Iterator
from functools import reduce

import numpy as np

from seshat_engine.arrivals import wording
from seshat_engine.arrivals.arrival import Arrival
from seshat_engine.arrivals.mapped import MappedData, as_date, count, first_day_of
from seshat_engine.arrivals.months import month_figures
from seshat_engine.arrivals.verdict import DataFinding, FindingLevel
from seshat_engine.dryrun.vectors import Mask
from seshat_engine.maps import rules
from seshat_engine.maps.plan import SilverColumn
from seshat_engine.plurals import counted, join_names
from seshat_engine.source import ADDED_COLUMNS

LOST_HISTORY = 0.5
LOST_OF_OPEN_MONTH = 0.1


def findings(arrival: Arrival) -> Iterator[DataFinding]:
    # If a filter cannot run on one side, its rows would all seem to come or go.
    if arrival.before and arrival.before.filters == arrival.after.filters:
        yield from _History(arrival, arrival.before).findings()


class _History:
    def __init__(self, arrival: Arrival, before: MappedData) -> None:
        self._arrival, self._before, self._after, self._held = arrival, before, arrival.after, arrival.held_timeline
        self._measures = arrival.in_both(arrival.after.measures.values())
        self._kept = arrival.after.survivors & arrival.earlier(before.survivors)
        if self._held and (day := arrival.after.plan.fact_date):
            self._kept &= ~arrival.differs(day)

    def findings(self) -> Iterator[DataFinding]:
        arrival = self._arrival
        left, entered = self._before.survivors & ~arrival.later(self._kept), self._after.survivors & ~self._kept
        for rule in (one for one in self._after.filters if isinstance(one, rules.Superseded)):
            is_old = self._after.data.matches(rule) & arrival.earlier(left)
            if is_old.any():
                versions = self._after.data.groups(rule.per)
                left, entered = left & ~arrival.later(is_old), entered & ~versions.present(is_old)[versions.ids]
                message = (
                    f"A newer version replaces {counted(count(is_old), 'held row')}.{self._months(self._after, is_old)}"
                )
                yield arrival.finding("rows_superseded", "note", message, is_old)
        if left.any() and entered.any():
            left, entered = self._without_exchanges(left, entered)
        yield from self._lost(left)
        yield from self._late(entered)
        yield from self._restated()
        yield from self._edited()

    def _without_exchanges(self, left: Mask, entered: Mask) -> tuple[Mask, Mask]:
        """Leaves out the days whose rows and totals end as they were: an export may number its rows anew."""
        sides = (self._before, left), (self._after, entered)
        days = [
            data.days[rows] if self._held and data.days is not None else np.zeros(count(rows)) for data, rows in sides
        ]
        found, ids = np.unique(np.concatenate(days), return_inverse=True)
        groups = np.split(ids, [len(days[0])])
        is_changed = np.bincount(groups[0], minlength=len(found)) != np.bincount(groups[1], minlength=len(found))
        for column in self._measures:
            was = self._before.units_by(column.name, groups[0], left, len(found))
            is_changed |= was != self._after.units_by(column.name, groups[1], entered, len(found))
        left, entered = left.copy(), entered.copy()
        left[left], entered[entered] = is_changed[groups[0]], is_changed[groups[1]]
        return left, entered

    def _in_open_month(self, data: MappedData) -> Mask:
        """The rows of the last held month, while more of it is to come."""
        held = self._held
        if held is None or (held.ends_a_month(held.last) and not held.is_last_month_short):
            return np.zeros(data.row_count, np.bool_)
        in_month: Mask = data.has_day & (data.months == held.last_month)
        return in_month

    def _lost(self, rows: Mask) -> Iterator[DataFinding]:
        arrival, before = self._arrival, self._before
        if not rows.any():
            return
        silver, is_open = count(before.survivors), self._in_open_month(before)
        level: FindingLevel = "breaking" if count(rows) >= LOST_HISTORY * silver else "unusual"
        if is_open[rows].all() and count(rows) <= LOST_OF_OPEN_MONTH * count(is_open & before.survivors):
            level = "note"
        message = f"Silver loses {count(rows):,} of its {counted(silver)}"
        if before.days is not None and len(days := before.days[rows & before.dated]):
            message += f", {wording.dated(days.min(), days.max())}"
        message += f".{self._totals() if level == 'breaking' or not self._held else self._months(before, rows)}"
        if level == "breaking" and arrival.added.any():
            message += " If the new rows were meant to join the held ones, add them instead."
        yield arrival.finding("rows_lost", level, message, rows, side="before")

    def _late(self, entered: Mask) -> Iterator[DataFinding]:
        arrival, after, held = self._arrival, self._after, self._held
        if held is None or after.days is None:
            return
        rows = entered & after.has_day & (after.days <= held.last)
        # The last held day may have been cut short, unless it stands for its whole month.
        if not (rows & (after.days < held.last)).any() and not (rows.any() and held.has_a_day_a_month):
            return
        in_last_month = after.months == held.last_month
        is_expected = in_last_month if held.has_parallel_files else self._in_open_month(after)
        is_sent_again = (
            arrival.added_from is not None
            and not (held.has_parallel_files or held.is_last_month_short)
            and 2 * count(rows) > count(arrival.added)
        )
        level: FindingLevel = "note" if is_expected[rows].all() and not is_sent_again else "unusual"
        message = (
            f"The table had rows up to {as_date(held.last)} already, and gains {counted(count(rows))} in that time."
            f"{self._months(after, rows)}"
        )
        yield arrival.finding("late_rows", level, message, rows, files=arrival.files_with(rows))

    def _restated(self) -> Iterator[DataFinding]:
        columns, rows = self._changed(self._measures)
        if columns:
            level: FindingLevel = "note" if self._in_open_month(self._after)[rows].all() else "unusual"
            effect = self._months(self._after, rows) if self._held else self._totals()
            message = (
                f"{join_names(map(wording.name_of, columns))} changed on {counted(count(rows), 'held row')}.{effect}"
            )
            yield self._arrival.finding("rows_restated", level, message, rows, columns=_sources(columns))

    def _edited(self) -> Iterator[DataFinding]:
        after = self._after
        told = {one.name for dimension in after.plan.dimensions for one in dimension.others}.union(after.measures)
        others = (one for one in after.columns.values() if one.name not in told and one.source not in ADDED_COLUMNS)
        columns, rows = self._changed(self._arrival.in_both(others))
        if columns:
            message = f"{join_names(map(wording.name_of, columns))} changed on {counted(count(rows), 'held row')}."
            yield self._arrival.finding("rows_edited", "note", message, rows, columns=_sources(columns))

    def _changed(self, columns: list[SilverColumn]) -> tuple[list[SilverColumn], Mask]:
        differs = self._arrival.differs
        changed = [one for one in columns if self._arrival.may_differ(one) and (differs(one) & self._kept).any()]
        return changed, self._kept & reduce(operator.or_, map(differs, changed), np.zeros_like(self._kept))

    def _totals(self) -> str:
        headline = self._arrival.headline
        was, now = (data.total(headline, data.survivors) for data in (self._before, self._after))
        if was is None or now is None or was == now:
            return ""
        return f" The total of {headline} goes from {wording.amount(was)} to {wording.amount(now)}."

    def _months(self, data: MappedData, rows: Mask) -> str:
        """What becomes of the first month whose figures these rows change, and how many others they change."""
        if not self._held:
            return ""
        months = {as_date(first_day_of(month)) for month in np.unique(data.months[rows & data.has_day])}
        changed = [one for one in month_figures(self._arrival) if one.month in months and one.is_changed]
        if not changed:
            return ""
        first = changed[0]
        change = "keeps its" if first.rows_before == first.rows_after else f"goes from {first.rows_before:,} to"
        words = f" {first.month:%b} {first.month.year} {change} {counted(first.rows_after)}"
        if first.total_before is not None and first.total_after is not None:
            totals = f"{wording.amount(first.total_before)} to {wording.amount(first.total_after)}"
            words += f", and its {self._arrival.headline} goes from {totals}"
        return f"{words}. In all, {len(changed):,} months change." if len(changed) > 1 else f"{words}."


def _sources(columns: list[SilverColumn]) -> set[str]:
    return {name for column in columns for name in column.rule.sources}
