"""When a table's data came, when the next is due, and how often to expect it."""

import calendar
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property
from itertools import pairwise
from statistics import median

from django.db.models import F, Max, Min, Q, QuerySet, Window
from django.db.models.functions import Lag
from django.utils import timezone

from apps.feeds.models import MAX_GRACE_DAYS, Expectation, Frequency
from apps.profiling.models import ProfileRun
from apps.sources.models import Delivery, Table
from seshat_engine.plurals import counted

_RECENT_DAYS = 13
_LONGEST_USUAL_GAP = {Frequency.DAILY: 3, Frequency.WEEKLY: 14, Frequency.MONTHLY: 45}


def next_day(frequency: str, day: date) -> date:
    if frequency != Frequency.MONTHLY:
        return day + timedelta(7 if frequency == Frequency.WEEKLY else 1)
    year, month = day.year + day.month // 12, day.month % 12 + 1
    return date(year, month, min(day.day, calendar.monthrange(year, month)[1]))


def runs_with_new_data(table: Table) -> QuerySet[ProfileRun]:
    """The profiles of a warehouse that found other rows than the one before."""
    runs = table.profile_runs.filter(snapshot__connection__isnull=False)
    runs = runs.annotate(earlier=Window(Lag("snapshot__fingerprint"), order_by="pk"))
    return runs.filter(Q(earlier=None) | ~Q(earlier=F("snapshot__fingerprint")))


@dataclass(frozen=True)
class RecommendedExpectation:
    frequency: Frequency
    grace_days: int
    fact: str


@dataclass(frozen=True)
class Lateness:
    table: Table

    @cached_property
    def expectation(self) -> Expectation | None:
        return Expectation.objects.filter(table=self.table).first()

    @cached_property
    def arrivals(self) -> dict[int, date]:
        """The day of each arrival, oldest first, by delivery number or by a warehouse's profile."""
        times = self._profile_times() if self.table.connection_id else self._delivery_times()
        zone = timezone.get_current_timezone()
        return {key: at.astimezone(zone).date() for key, at in times}

    @property
    def last_day(self) -> date | None:
        return max(self.arrivals.values(), default=None)

    @property
    def due_on(self) -> date | None:
        if self.expectation is None or self.table.archived_at:
            return None
        return next_day(self.expectation.frequency, self.last_day or timezone.localdate(self.expectation.created_at))

    @property
    def late_after(self) -> date | None:
        return self.due_on + timedelta(self.expectation.grace_days) if self.due_on and self.expectation else None

    @property
    def is_late(self) -> bool:
        return self.late_after is not None and timezone.localdate() > self.late_after

    @cached_property
    def days_late(self) -> dict[int, int]:
        """Of each arrival that came after its days of grace, by how many days it missed the day that it was due."""
        if (expected := self.expectation) is None:
            return {}
        pairs = pairwise(self.arrivals.items())
        missed = ((key, (day - next_day(expected.frequency, before)).days) for (_, before), (key, day) in pairs)
        return {key: days for key, days in missed if days > expected.grace_days}

    @cached_property
    def recommended(self) -> RecommendedExpectation | None:
        """The frequency nearest to the recent gaps, with the grace that would have made none of them late."""
        days = sorted(set(self.arrivals.values()))[-_RECENT_DAYS:]
        if len(days) < 3:
            return None
        gaps = [(later - earlier).days for earlier, later in pairwise(days)]
        frequency = next((one for one, longest in _LONGEST_USUAL_GAP.items() if median(gaps) <= longest), None)
        if frequency is None:
            return None
        grace = max((later - next_day(frequency, earlier)).days for earlier, later in pairwise(days))
        apart = counted(max(gaps), "day") if min(gaps) == max(gaps) else f"{min(gaps)} to {max(gaps)} days"
        fact = f"The last {len(days)} days on which data came were {apart} apart."
        return RecommendedExpectation(frequency, min(max(grace, 1), MAX_GRACE_DAYS), fact)

    def _profile_times(self) -> list[tuple[int, datetime]]:
        return list(runs_with_new_data(self.table).values_list("pk", "created_at"))

    def _delivery_times(self) -> list[tuple[int, datetime]]:
        """A delivery counts from its first confirmation, unless it was taken back, not read or only sent again."""
        deliveries = Delivery.objects.filter(meant_for=self.table).exclude(number=None).values("number")
        found = deliveries.annotate(at=Min("confirmed_at"), back=Max("taken_back_at"), fault=Min("failure"))
        resends = self.table.judgements.filter(is_resend=True).values_list("deliveries", flat=True)
        resent = {number for numbers in resends for number in numbers}
        times = found.filter(back=None, fault="").order_by("number").values_list("number", "at")
        return [(number, at) for number, at in times if number and number not in resent]
