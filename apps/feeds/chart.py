"""Bars of rows and of the headline's total: by month if the map has a date, else by delivery."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import pairwise

from django.utils.formats import date_format

from apps.feeds.feed import Feed
from apps.feeds.history import DeliveryLine
from apps.feeds.lateness import next_day
from apps.feeds.models import Frequency
from seshat_engine.arrivals.verdict import MonthFigures

_MOST_BARS = 24
_LONGEST_DRAWN_GAP = 200  # days; a stray date must not push the real months off the chart


@dataclass(frozen=True)
class ChartBar:
    name: str
    label: str  # short enough to go under it
    rows: int
    total: Decimal | None
    level: str  # of the gravest open finding on it, if any
    query: str  # for the page of its rows
    year: int | None = None  # where a year begins


@dataclass(frozen=True)
class FeedChart:
    by: str
    headline: str
    bars: list[ChartBar]

    @property
    def most_rows(self) -> int:
        return max(bar.rows for bar in self.bars)

    @property
    def largest_total(self) -> Decimal:
        return max(abs(bar.total or Decimal(0)) for bar in self.bars)


def chart_of(feed: Feed, lines: Sequence[DeliveryLine]) -> FeedChart | None:
    verdict = feed.latest.verdict if feed.latest and not feed.state.is_destroyed else None
    if verdict is None:
        return None
    if months := [one for one in verdict.months if one.rows_after]:
        levels, bars = _levels_by_month(feed), list[ChartBar]()
        for one in [*_with_gaps(months)][-_MOST_BARS:]:
            day = one.month
            names, query = (date_format(day, "M Y"), date_format(day, "M")), f"month={day.isoformat()}"
            year = day.year if not bars or day.month == 1 else None
            bars.append(ChartBar(*names, one.rows_after, one.total_after, levels.get(day, ""), query, year))
        return FeedChart("month", verdict.after.headline, bars)
    counted = [one for one in lines if one.judgement and one.rows is not None and one.status != "taken back"]
    bars = [_bar_of(one) for one in reversed(counted[:_MOST_BARS])]
    return FeedChart("delivery", verdict.after.headline, bars) if bars[1:] else None


def _bar_of(line: DeliveryLine) -> ChartBar:
    level = line.level if line.level in ("breaking", "unusual") else ""
    return ChartBar(f"Delivery {line.number}", str(line.number), line.rows or 0, line.total, level, line.rows_query)


def _with_gaps(months: list[MonthFigures]) -> Iterator[MonthFigures]:
    yield months[0]
    for earlier, later in pairwise(months):
        day = next_day(Frequency.MONTHLY, earlier.month)
        while day < later.month and (later.month - earlier.month).days <= _LONGEST_DRAWN_GAP:
            yield MonthFigures(month=day, total_after=None if later.total_after is None else Decimal(0))
            day = next_day(Frequency.MONTHLY, day)
        yield later


def _levels_by_month(feed: Feed) -> dict[date, str]:
    """The months that were changed by data with open findings."""
    gravest = {one.raised_in_id: one.level for one in reversed(feed.shown_findings)}
    judgements = sorted(feed.state.table.judgements.filter(pk__in=gravest), key=lambda one: gravest[one.pk])
    return {
        month.month: gravest[one.pk]
        for one in reversed(judgements)
        for month in (one.verdict.months if one.verdict else ())
        if month.is_changed
    }
