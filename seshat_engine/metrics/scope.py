"""The dates and grain of a reference, which decide the figures that a match with it reconciles."""

from collections.abc import Collection
from datetime import date

from seshat_engine.metrics.periods import Period, Span, add_days, end_of, name_of, start_of
from seshat_engine.record import Record


class ReferenceScope(Record):
    start: date | None = None
    end: date | None = None
    period: Period | None = None
    columns: list[str] = []

    def __str__(self) -> str:
        ends = " ".join(f"{word} {day}" for word, day in (("from", self.start), ("to", self.end)) if day)
        grain = " and ".join(filter(None, [self.period, *self.columns]))
        return f"{f'by {grain}' if grain else 'one total'}, {ends or 'over all dates'}"

    @property
    def brief(self) -> str:
        """A short phrase to follow the word "reconciled", such as "for Mar 2024"."""
        if not (self.start or self.end):
            return f"by {' and '.join(self.columns)}" if self.columns else "as one total"
        if not (self.start and self.end):
            return f"from {self.start}" if self.start else f"up to {self.end}"
        is_whole = (self.start, self.end) == (start_of(self.start, "month"), end_of(self.end, "month"))
        names = (name_of(day, "month" if is_whole else "day") for day in (self.start, self.end))
        return f"for {' to '.join(dict.fromkeys(names))}"

    @property
    def span(self) -> Span:
        return Span(self.start or date.min, self.end or date.max)

    def covers(self, days: Span, columns: Collection[str], *, data: Span, is_additive: bool) -> bool:
        """Whether a figure is one of its lines or, for a sum or a count, is made of whole lines.

        A year's total says nothing of its March. Days beyond the `data` hold no rows, so they make no difference.
        """
        days = days.within(data)
        if days.is_empty or days.within(self.span) != days:
            return False
        first, last = (self._line_of(day).within(data) for day in days)
        if is_additive:
            return set(columns) <= set(self.columns) and (first.start, last.end) == days
        return set(columns) == set(self.columns) and first == days

    def has_a_line_in(self, days: Span, *, data: Span) -> bool:
        shared = days.within(data).within(self.span)
        first = self._line_of(shared.start)
        lines = (line.within(data) for line in (first, self._line_of(add_days(first.end, 1))))
        return any(not line.is_empty and line.within(shared) == line for line in lines)

    def _line_of(self, day: date) -> Span:
        return Span(start_of(day, self.period), end_of(day, self.period)) if self.period else self.span
