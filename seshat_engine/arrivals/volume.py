"""Too few rows or too many, days and months with none, and dates far ahead of the rest."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from seshat_engine.arrivals import wording
from seshat_engine.arrivals.arrival import Arrival
from seshat_engine.arrivals.mapped import as_date, count, first_day_of, last_day_of, month_of, months_of
from seshat_engine.arrivals.timeline import YEAR_MONTHS, Timeline
from seshat_engine.arrivals.usual import LEAST_ROWS, SETTLED_PERIODS, UsualSize
from seshat_engine.arrivals.verdict import DataFinding, FindingKind, FindingLevel
from seshat_engine.plurals import counted, join_names

KNOWN_DAYS = 56  # of history, before a gap of days is judged
ROWS_IN_A_GAP, ROWS_IN_A_LONG_GAP = 20, 10  # that it would have held at the usual rate
MOST_FILES_CAME = 0.75
_RECENT_FILES = 200


def findings(arrival: Arrival) -> Iterator[DataFinding]:
    held, now = arrival.held_timeline, Timeline.of(arrival.after)
    if now:
        yield from _strays(arrival, now)
    if held is None or now is None or held.has_parallel_files or len(arrival.new_files) > 1:
        yield from _file_sizes(arrival)
    if held and now and now.last > held.last:
        awaited = list(_missing_files(arrival, held, now))
        yield from awaited
        until = now.last
        if any(one.subject == wording.month_name(now.last_month) for one in awaited):
            until = first_day_of(now.last_month) - 1
        elif held.has_parallel_files and held.has_short_files and len(arrival.new_files) < held.files_a_day:
            until = held.last  # the other stores have yet to send these days
        yield from _sizes(arrival, held, now, until)
        yield from _gaps(arrival, held, now, until)


def _strays(arrival: Arrival, now: Timeline) -> Iterator[DataFinding]:
    after = arrival.after
    assert after.days is not None
    if (rows := arrival.added & after.dated & (after.days > now.last)).any():
        message = (
            f"The calendar would reach {as_date(after.days[rows].max())} for the sake of "
            f"{counted(count(rows), 'new row')}. All others end on {as_date(now.last)}."
        )
        yield arrival.finding("stray_dates", "unusual", message, rows, files=arrival.files_with(rows))


def _file_sizes(arrival: Arrival) -> Iterator[DataFinding]:
    """For a table with no date, and for one file among several."""
    held = arrival.before.files[-_RECENT_FILES:] if arrival.before else []
    if len(held) < SETTLED_PERIODS or arrival.added_from is None or not arrival.added.any():
        return
    sizes = np.array([rows.stop - rows.start for _, rows in held])
    usual = UsualSize(int(sizes.min()), int(sizes.max()), is_settled=False)  # files vary more than months do
    tests: dict[FindingKind, Callable[[int], bool]] = {
        "few_rows": usual.is_far_undercut,
        "many_rows": usual.is_far_exceeded,
    }
    for kind, is_odd in tests.items():
        odd = [(name, own) for name, own in arrival.new_files if is_odd(own.stop - own.start)]
        rows, names = np.zeros_like(arrival.added), [name for name, _ in odd]
        for _, own in odd:
            rows[own] = True
        if odd:
            message = f"{counted(count(rows))} came in {arrival.name_files(names)}. A held file has {usual}."
            yield arrival.finding(kind, "unusual", message, rows, subject="files", files=names)


def _missing_files(arrival: Arrival, held: Timeline, now: Timeline) -> Iterator[DataFinding]:
    """Where stores send a file each, a month's first file is not a short month."""
    if not held.has_parallel_files or held.has_short_files:
        return
    after = arrival.after
    for month in np.unique(months_of(now.days[now.days >= held.last]))[:YEAR_MONTHS].tolist():
        files, usual = now.files_in(month), now.files_in(month - 1)
        if files >= usual:
            continue
        is_over = held.ends_a_month(min(now.last, last_day_of(month)))
        came_together = month > held.last_month and is_over and files >= MOST_FILES_CAME * usual
        stayed_short = month < now.last_month and files < MOST_FILES_CAME * usual
        level: FindingLevel = "unusual" if came_together or stayed_short else "note"
        name = wording.month_name(month)
        message = f"{name} has rows from {counted(files, 'file')}, and the month before from {usual:,}."
        yield arrival.finding("few_rows", level, message, after.dated & (after.months == month), subject=name)


def _sizes(arrival: Arrival, held: Timeline, now: Timeline, until: int) -> Iterator[DataFinding]:
    after = arrival.after
    assert after.days is not None
    for month in np.unique(months_of(now.days[(now.days > held.last) & (now.days <= until)])):
        first, last = max(first_day_of(month), held.last + 1), min(last_day_of(month), now.last)
        rows, name = now.rows_between(first, last), wording.month_name(month)
        for usual, fact in _yardsticks(held, month, first, last):
            if usual.is_far_undercut(rows) or usual.is_far_exceeded(rows):
                kind: FindingKind = "few_rows" if rows < usual.fewest else "many_rows"
                message = f"Silver gains {counted(rows)} {wording.dated(first, last)}. {fact}"
                behind = after.dated & (after.days >= first) & (after.days <= last)
                yield arrival.finding(kind, "unusual", message, behind, subject=name)
                break


def _yardsticks(held: Timeline, month: int, first: int, last: int) -> Iterator[tuple[UsualSize, str]]:
    """What the rows of these new days of one month are held against."""
    days = last - first + 1
    if month > held.last_month and held.ends_a_month(last) and len(held.whole_months):
        usual = UsualSize.of(held.whole_months)
        yield usual, f"Earlier months have {usual}."
        if seasonal := held.a_year_before(month):
            year_ago = month - YEAR_MONTHS
            yield seasonal, f"{wording.month_name(year_ago)} has {held.rows_in(year_ago):,}."
    elif (month > held.last_month or not held.ends_a_month(held.last)) and (in_as_many := held.usual_in(days)):
        yield in_as_many, f"The usual number for {counted(days, 'day')} is {in_as_many}."


def _gaps(arrival: Arrival, held: Timeline, now: Timeline, until: int) -> Iterator[DataFinding]:
    days = [held.last, *now.days[(now.days > held.last) & (now.days <= until)].tolist()]
    is_one_month = 2 * now.rows_in(now.last_month) > count(arrival.added & arrival.after.dated)
    if until < now.last:
        days.append(max(until, days[-1]) + 1)
    elif arrival.added_from is not None and is_one_month and held.has_monthly_files:
        days.append(last_day_of(now.last_month) + 1)  # a file that was cut short
    gaps = [(a + 1, b - 1) for a, b in pairwise(days) if _is_odd_gap(held, a + 1, b - 1)]
    if gaps:
        spans = join_names((wording.day_range(first, last) for first, last in gaps), 4)
        usual = f"more than {counted(held.usual_gap, 'day')} on end" if held.usual_gap else "a day"
        message = f"There are no rows {spans}. The held rows hardly ever skip {usual}."
        if gaps[-1][0] > now.last:
            message += " Was the file cut short, or is the month not over?"
        yield arrival.finding("gap", "unusual", message, subject=str(as_date(gaps[0][0])))


def _is_odd_gap(held: Timeline, first: int, last: int) -> bool:
    days = last - first + 1
    if days <= held.usual_gap:
        return False
    expected = days * held.rows_a_day
    skips_a_month = month_of(last + 1) - month_of(first - 1) > 1
    if skips_a_month and days > 1.5 * held.usual_gap and expected >= LEAST_ROWS:
        return True
    is_long = days >= max(7, 3 * held.usual_gap + 1) and expected >= ROWS_IN_A_LONG_GAP
    return held.recent_days >= KNOWN_DAYS and (is_long or (days > 2 * held.usual_gap and expected >= ROWS_IN_A_GAP))
