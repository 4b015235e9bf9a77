"""The rhythm of a snapshot's days: where they end, what gaps are usual, and how many rows a month has."""

from functools import cached_property

import numpy as np

from seshat_engine.arrivals.mapped import MappedData, first_day_of, last_day_of, month_of, months_of
from seshat_engine.arrivals.usual import SETTLED_PERIODS, UsualSize
from seshat_engine.dryrun.vectors import Integers

YEAR_DAYS, YEAR_MONTHS = 365, 12
STRAY_DAYS, STRAY_SHARE = 21, 0.1
SHORT_MONTH = 0.75
_RECENT_FILES = 200


class Timeline:
    """It ends at the last regular day: a few rows dated far ahead do not make the time up to them past."""

    def __init__(self, data: MappedData) -> None:
        assert data.days is not None
        self._data, self._row_days = data, data.days
        start = int(data.days[data.dated].min())
        rows = np.bincount(data.days[data.dated] - start)
        days, rows = np.flatnonzero(rows) + start, rows[rows > 0]
        regular = _regular_days(days, rows)
        self.days, self.rows = days[:regular], rows[:regular]
        self.last = int(self.days[-1])
        self.last_month = month_of(self.last)
        self._recent = self.days[max(min(int(np.searchsorted(self.days, self.last - YEAR_DAYS)), regular - 4), 0) :]
        self.recent_days = self.last - int(self._recent[0]) + 1

    @classmethod
    def of(cls, data: MappedData | None) -> "Timeline | None":
        return cls(data) if data and data.dated.any() else None

    def rows_between(self, first: int, last: int) -> int:
        return int(self.rows[np.searchsorted(self.days, first) : np.searchsorted(self.days, last, "right")].sum())

    def rows_in(self, month: int) -> int:
        return self.rows_between(first_day_of(month), last_day_of(month))

    @property
    def rows_a_day(self) -> float:
        return self.rows_between(self._recent[0], self.last) / self.recent_days

    @cached_property
    def usual_gap(self) -> int:
        """The second longest run of days with no rows in the last year. The longest may have been a fault."""
        gaps = np.sort(np.diff(self._recent) - 1)
        return int(gaps[-2 if len(gaps) > 2 else -1]) if len(gaps) else 0

    @property
    def has_a_day_a_month(self) -> bool:
        return self.usual_gap >= 27

    def ends_a_month(self, day: int) -> bool:
        return day + self.usual_gap >= last_day_of(month_of(day))

    @cached_property
    def whole_months(self) -> Integers:
        """The rows of each of the last twelve months that the days cover from start to end."""
        first = month_of(self.days[0])
        first += self.days[0] - self.usual_gap > first_day_of(first)
        months = range(max(first, self.last_month - YEAR_MONTHS), self.last_month + self.ends_a_month(self.last))
        rows = np.array([self.rows_in(month) for month in months[-YEAR_MONTHS:]], np.int64)
        return rows[rows > 0]

    def a_year_before(self, month: int) -> UsualSize | None:
        """The rows of the same month a year earlier, as they were and as the months since would have them grow."""
        year_ago = month - YEAR_MONTHS
        if self.days[0] >= first_day_of(year_ago - 1) or not (rows := self.rows_in(year_ago)):
            return None
        start = max(month_of(self.days[0]) + 1, year_ago - YEAR_MONTHS)
        then = self.rows_between(first_day_of(start), first_day_of(year_ago) - 1)
        now = self.rows_between(first_day_of(start + YEAR_MONTHS), first_day_of(month) - 1)
        grown = rows * now // then if then else rows
        return UsualSize(min(rows, grown), max(rows, grown), is_settled=True)

    @property
    def is_last_month_short(self) -> bool:
        """It reaches the month's end, but with fewer rows than any other, so more may come."""
        others = self.whole_months[:-1] if self.ends_a_month(self.last) else self.whole_months[:0]
        return bool(len(others) and self.rows_in(self.last_month) < SHORT_MONTH * others.min())

    def usual_in(self, days: int) -> UsualSize | None:
        """The fewest and the most rows in so many days on end. A shorter history is scaled up."""
        known = min(self.recent_days, YEAR_DAYS)
        if known < 14:
            return None
        daily, is_recent = np.zeros(known + 1, np.int64), self.days > self.last - known
        daily[self.days[is_recent] - (self.last - known)] = self.rows[is_recent]
        width, running = min(days, known), np.cumsum(daily)
        sums = (running[width:] - running[:-width]) * days // width
        return UsualSize(int(sums.min()), int(sums.max()), known >= SETTLED_PERIODS * 28)

    @cached_property
    def _file_days(self) -> list[Integers]:
        """The regular days of each recent file that has any."""
        files = (self._row_days[rows][self._data.dated[rows]] for _, rows in self._data.files[-_RECENT_FILES:])
        return [days for all_days in files if len(days := np.unique(all_days[all_days <= self.last]))]

    @cached_property
    def files_a_day(self) -> float:
        files = self._file_days
        return sum(map(len, files)) / len(np.unique(np.concatenate(files))) if files else 0

    @property
    def has_parallel_files(self) -> bool:
        """Whether several files cover the same days, as those of several stores do."""
        return self.files_a_day >= 1.5

    @property
    def has_short_files(self) -> bool:
        """Whether a file has a day or a week, so that months differ in how many they have."""
        spans = [days[-1] - days[0] for days in self._file_days]
        return bool(spans) and np.median(spans) < 14 and not self.has_a_day_a_month

    @property
    def has_monthly_files(self) -> bool:
        last_days = [int(days[-1]) for days in self._file_days[-SETTLED_PERIODS:]]
        return len({month_of(day) for day in last_days}) == SETTLED_PERIODS and all(map(self.ends_a_month, last_days))

    def files_in(self, month: int) -> int:
        is_in_month = self._data.dated & (self._data.months == month)
        ends = np.searchsorted(np.flatnonzero(is_in_month), self._data.file_ends)
        return int(np.count_nonzero(np.diff(ends, prepend=0)))


def _regular_days(days: Integers, rows: Integers) -> int:
    """How many of the days come before the strays: few rows, long after all the others."""
    from_here_on, months = np.cumsum(rows[::-1])[::-1], months_of(days)
    monthly = np.add.reduceat(rows, np.flatnonzero(np.diff(months, prepend=months[0] - 1)))
    typical = np.quantile(monthly, 0.5, weights=monthly, method="inverted_cdf")  # the middle row's month
    strays = np.flatnonzero((np.diff(days) > STRAY_DAYS) & (from_here_on[1:] <= STRAY_SHARE * typical))
    return int(strays[0]) + 1 if len(strays) else len(days)
