"""Calendar periods. A week starts on Monday."""

from calendar import monthrange
from datetime import date
from typing import Literal, NamedTuple, get_args

Period = Literal["day", "week", "month", "quarter", "year"]
PERIODS: tuple[Period, ...] = get_args(Period)

_MONTHS = {"month": 1, "quarter": 3, "year": 12}


class Span(NamedTuple):
    """Both ends count."""

    start: date = date.min
    end: date = date.max

    @property
    def is_empty(self) -> bool:
        return self.start > self.end

    def within(self, other: "Span") -> "Span":
        return Span(max(self.start, other.start), min(self.end, other.end))


def start_of(day: date, period: Period) -> date:
    if months := _MONTHS.get(period):
        return date(day.year, day.month - (day.month - 1) % months, 1)
    return add_days(day, -day.weekday()) if period == "week" else day


def end_of(day: date, period: Period) -> date:
    start = start_of(day, period)
    if months := _MONTHS.get(period):
        month = start.month + months - 1
        return date(start.year, month, monthrange(start.year, month)[1])
    return add_days(start, 6) if period == "week" else day


def add_days(day: date, days: int) -> date:
    """Adds days, stopping at `date.min` and `date.max`, which sources use for "no date"."""
    return date.fromordinal(min(max(day.toordinal() + days, 1), date.max.toordinal()))


def name_of(start: date, period: Period) -> str:
    if period == "quarter":
        return f"{start.year} Q{(start.month + 2) // 3}"
    if period == "month":
        return f"{start:%b} {start.year}"
    return {"year": str(start.year), "week": f"Week of {start}"}.get(period, start.isoformat())
