"""Answers a query from every surviving row."""

from collections.abc import Iterator, Sequence
from datetime import date
from fractions import Fraction

import numpy as np

from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.dryrun.vectors import Integers, Mark, Mask
from seshat_engine.metrics.aggregation import GroupValues, by_period, one_group
from seshat_engine.metrics.breakdowns import RankedValues
from seshat_engine.metrics.definitions import Clause, MetricFormula
from seshat_engine.metrics.grid import grid_of
from seshat_engine.metrics.periods import Period, Span, add_days, end_of, name_of, start_of
from seshat_engine.metrics.results import BreakdownPart, MetricCheck, MetricFigure, PeriodFigure, Query, Result
from seshat_engine.metrics.star import NO_DAY, StarRows

MOST_PARTS = 50
_MOST_FILLED_PERIODS = 4000
_STRAY_SHARE, _USUAL_PAUSE_DAYS = 0.01, 7


def evaluate(star: StarRows, query: Query, *, taken_on: date = date.max) -> Result:
    """`taken_on` is the day of the snapshot. That day was not over, so no period that holds it is complete."""
    query.require_valid(star.fields)
    formula, chosen = query.formula, star.survivors & star.where([*query.formula.where, *query.where])
    days = star.days(formula.time_column) if formula.time_column else None
    if days is not None and (query.start or query.end):
        chosen &= within(days, query.start, query.end)
    rows = asked = np.flatnonzero(chosen)
    if days is None:
        result = Result(total=_figure(star, formula, rows))
    else:
        rows, result = _over_time(star, query, rows, days, taken_on)
    if query.breakdown:
        parts = _parts(star, formula, rows, query.breakdown)
        result = result.model_copy(update={"parts": parts, "adds_up": _adds_up(formula, result.total, parts)})
    if query.by:
        result = result.model_copy(update={"grid": grid_of(star, query, result, asked, rows)})
    if query.with_checks:
        blanks = _blanks(star, formula, rows)
        checks = list(_checks(star, formula, result, blanks))
        result = result.model_copy(update={"checks": checks, "blanks": blanks})
    return result


def within(days: Integers, start: date | None, end: date | None) -> Mask:
    return (days >= (start or date.min).toordinal()) & (days <= (end or date.max).toordinal())


def _figure(star: StarRows, formula: MetricFormula, rows: Integers) -> MetricFigure:
    return GroupValues(star, formula, rows, one_group(rows)).figure(0)


def _over_time(star: StarRows, query: Query, rows: Integers, days: Integers, taken_on: date) -> tuple[Integers, Result]:
    """The rows that count toward the total, and the result with its periods."""
    formula, is_dated, found = query.formula, days != NO_DAY, dict[str, object]()
    if len(undated := rows[~is_dated[rows]]):
        found["undated"] = _figure(star, formula, undated)
    if len(known := days[star.survivors & is_dated]):
        data = Span(date.fromordinal(int(known.min())), date.fromordinal(int(known.max())))
        asked = data.within(query.span)
        finished = Span(end=_last_finished_day(known, data, taken_on))
        found |= {"first_day": data.start, "last_day": data.end, "days": asked}
        if query.period:
            figures = _period_figures(star, formula, rows[is_dated[rows]], days, query.period, asked)
            periods = [_period(start, query.period, one, asked.within(finished)) for start, one in figures.items()]
            found["periods"] = sorted(periods, key=lambda one: one.start)
        grain = query.period or "month"
        trailing = start_of(add_days(finished.end, 1), grain)
        is_late = days[rows] >= trailing.toordinal()
        # The unfinished period stays in if it holds most of the rows. Otherwise a stray early row would be the total.
        if formula.is_rate and asked.start < trailing <= asked.end and 2 * np.count_nonzero(is_late) <= len(rows):
            found["left_out"] = _period(trailing, grain, _figure(star, formula, rows[is_late]), finished)
            rows, found["days"] = rows[~is_late], Span(asked.start, add_days(trailing, -1))
    return rows, Result(total=_figure(star, formula, rows)).model_copy(update=found)


def _last_finished_day(known: Integers, data: Span, taken_on: date) -> date:
    """The last day with complete data. Rows dated after the snapshot are ignored, and so are stray ones before it."""
    first = data.start.toordinal()
    rows_by_day = np.bincount(known - first)[: max(taken_on.toordinal() - first + 1, 0)]
    if not len(days := np.flatnonzero(rows_by_day)):
        return date.min
    # A stray is among the last few rows, after a pause far longer than any among the others.
    share_so_far, pauses = np.cumsum(rows_by_day[days])[:-1] / rows_by_day.sum(), np.diff(days)
    is_late = share_so_far >= 1 - _STRAY_SHARE
    usual = pauses[(share_so_far > _STRAY_SHARE) & ~is_late].max(initial=0)
    ends = days[:-1][is_late & (pauses > max(2 * usual, _USUAL_PAUSE_DAYS))]
    return min(add_days(data.start, int(ends[0] if len(ends) else days[-1])), add_days(taken_on, -1))


def _period_figures(
    star: StarRows, formula: MetricFormula, rows: Integers, days: Integers, period: Period, span: Span
) -> dict[date, MetricFigure]:
    """A period with no rows is listed too, unless a stray date would make thousands of them."""
    groups, starts = by_period(days[rows], period)
    grouped = GroupValues(star, formula, rows, groups)
    figures = {start: grouped.figure(group) for group, start in enumerate(starts)}
    first, last = (day.toordinal() for day in span)
    if (last - first) // {"day": 1, "week": 7}.get(period, 30) > _MOST_FILLED_PERIODS:
        return figures
    _, every = by_period(np.arange(first, last + 1), period)
    return dict.fromkeys(every, _figure(star, formula, rows[:0])) | figures


def _period(start: date, period: Period, figure: MetricFigure, covered: Span) -> PeriodFigure:
    end = end_of(start, period)
    complete = covered.start <= start and end <= covered.end
    return PeriodFigure(**dict(figure), start=start, end=end, name=name_of(start, period), complete=complete)


def _parts(star: StarRows, formula: MetricFormula, rows: Integers, breakdown: str) -> list[BreakdownPart]:
    groups, members = RankedValues(star, formula, rows, breakdown).split(MOST_PARTS)
    each = GroupValues(star, formula, rows, groups)
    return [BreakdownPart(**dict(each.figure(group)), **dict(member)) for group, member in enumerate(members)]


def _adds_up(formula: MetricFormula, total: MetricFigure, parts: Sequence[MetricFigure]) -> bool:
    sides = ("top", "bottom") if formula.bottom else ("value",)
    return all(
        sum(Fraction(getattr(part, side) or 0) for part in parts) == Fraction(getattr(total, side) or 0)
        for side in sides
    )


def _checks(star: StarRows, formula: MetricFormula, result: Result, blanks: dict[str, int]) -> Iterator[MetricCheck]:
    def check(title: str, fault: str) -> MetricCheck:
        return MetricCheck(title=title, passed=not fault, note=fault)

    blockers = dry_run(star.data.snapshot, star.source_map).blockers
    yield check("The approved map runs cleanly on this snapshot", " ".join(one.message for one in blockers[:3]))
    is_empty = not result.total.rows or result.total.value is None or result.total.rows in blanks.values()
    yield check("It has a value", "No row has a value to count, or it divides by zero." if is_empty else "")
    if formula.time_column and result.total.rows:
        undated = result.undated.rows if result.undated else 0
        fault = f"{undated:,} rows have no {formula.time_column}. Choose another date, or leave them out by a segment."
        yield check("Every row falls in a period", fault if undated else "")
    if named := [clause for clause in formula.clauses if clause.test in ("is", "is_not")]:
        absent = sorted({clause.column for clause in named if not _occurs(star, clause)})
        fault = f"A value given for {' and '.join(absent)} is on no row. Check its spelling and letter case."
        yield check("Each value that a filter names occurs", fault if absent else "")


def _blanks(star: StarRows, formula: MetricFormula, rows: Integers) -> dict[str, int]:
    """Counts each aggregated column's blanks. They can lower a ratio unseen: an order with no amount still counts."""
    columns = [term.column for term in formula.terms if term.column]
    return {name: count for name in columns if (count := int(star.column(name).rows(Mark.NULL)[rows].sum()))}


def _occurs(star: StarRows, clause: Clause) -> bool:
    if star.fields[clause.column].type.kind != "text":
        return True  # it parsed, so it is no misspelling
    singles = (Clause(column=clause.column, test="is", values=[value]) for value in clause.values)
    return all(star.where([single]).any() for single in singles)
