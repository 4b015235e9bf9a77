"""What can be asked of a metric, and what comes back."""

from datetime import date
from decimal import MAX_PREC, Decimal, localcontext
from fractions import Fraction
from functools import cached_property
from typing import Literal, Self

from seshat_engine.errors import InputError
from seshat_engine.metrics.definitions import Clause, MetricFormula
from seshat_engine.metrics.fields import Fields
from seshat_engine.metrics.periods import Period, Span, add_days
from seshat_engine.record import Record

RATE_PLACES = 6


class Query(Record):
    formula: MetricFormula
    start: date | None = None  # both ends count
    end: date | None = None
    period: Period | None = None
    breakdown: str | None = None  # gives `parts`
    by: list[str] = []  # gives a `grid`, with the period if there is one
    where: list[Clause] = []
    with_checks: bool = False

    @classmethod
    def overall(cls, formula: MetricFormula) -> Self:
        """The query that a metric's label rests on."""
        return cls(formula=formula, period="month" if formula.time_column else None, with_checks=True)

    @property
    def span(self) -> Span:
        return Span(self.start or date.min, self.end or date.max)

    def require_valid(self, fields: Fields) -> None:
        fields.require_formula(self.formula)
        fields.require_clauses(self.where)
        fields.require_breakdowns([self.breakdown] if self.breakdown else [])
        fields.require_breakdowns(self.by)
        if (self.start or self.end or self.period) and not self.formula.time_column:
            raise InputError("This metric has no time column, so it has no dates or periods. Give it one first.")
        if self.start and self.end and self.start > self.end:
            raise InputError("The first day is after the last. Swap them.")


class MetricFigure(Record):
    value: Decimal | None  # None for an average of nothing, a sum of blanks alone, or a division by zero
    rows: int
    top: Decimal | None = None  # only a ratio has these two
    bottom: Decimal | None = None


class PeriodFigure(MetricFigure):
    start: date
    end: date
    name: str
    complete: bool


class BreakdownMember(Record):
    kind: Literal["value", "other", "unknown"]
    label: str  # of a `value`: taken from rows
    value_count: int = 1  # how many values `other` stands for


class BreakdownPart(MetricFigure, BreakdownMember):
    pass


class GridAxis(Record):
    name: str  # a column, or a period
    is_time: bool = False  # then it is the first, and its members are the result's periods and last the undated
    members: list[BreakdownMember]

    @property
    def others(self) -> int:
        return sum(member.value_count for member in self.members if member.kind == "other")


class GridCell(MetricFigure):
    at: tuple[int | None, ...]  # its member's place on each axis; None in a total over that axis


class MetricGrid(Record):
    axes: list[GridAxis]
    cells: list[GridCell]  # the total, and every subtotal and cell that has rows

    @cached_property
    def innermost(self) -> list[GridCell]:
        """The cells that are no totals. Each row is in exactly one."""
        return [cell for cell in self.cells if None not in cell.at]

    def members_of(self, cell: GridCell) -> list[BreakdownMember | None]:
        return [None if place is None else axis.members[place] for axis, place in zip(self.axes, cell.at, strict=True)]


class MetricCheck(Record):
    title: str
    passed: bool
    note: str = ""  # why not; never a value from a row


class PeriodChange(Record):
    before: PeriodFigure
    after: PeriodFigure

    @property
    def points(self) -> Decimal | None:
        """How a percentage moved. A percentage of a percentage would be misread."""
        if self.before.value is None or self.after.value is None:
            return None
        return rounded(Fraction(self.after.value) - Fraction(self.before.value), 2)

    @property
    def percent(self) -> Decimal | None:
        if not self.before.value or self.after.value is None:
            return None
        before = Fraction(self.before.value)
        return rounded(100 * (Fraction(self.after.value) - before) / abs(before), 1)


class Result(Record):
    total: MetricFigure
    left_out: PeriodFigure | None = None  # from the unfinished last period on; not in a rate's total or parts
    days: Span = Span()  # that the total and the parts cover
    periods: list[PeriodFigure] = []
    undated: MetricFigure | None = None  # in the total, but in no period
    parts: list[BreakdownPart] = []
    grid: MetricGrid | None = None
    adds_up: bool = True  # measured; for a ratio, of its top and its bottom
    first_day: date | None = None  # of the table, whatever was asked
    last_day: date | None = None
    checks: list[MetricCheck] = []
    blanks: dict[str, int] = {}  # with the checks: for each column that is aggregated, the rows with no value in it

    @property
    def passed(self) -> bool:
        return bool(self.checks) and all(check.passed for check in self.checks)

    @property
    def rows_left_out(self) -> int:
        return self.left_out.rows if self.left_out else 0

    @property
    def total_days(self) -> Span | None:
        """The first and last day of the total, if it has any."""
        return self.days if self.first_day and not self.days.is_empty else None

    @property
    def data_span(self) -> Span:
        return Span(self.first_day or date.min, self.last_day or date.max)

    @property
    def counted_incomplete(self) -> list[PeriodFigure]:
        """The incomplete periods that are in the total."""
        return [period for period in self.periods if not period.complete and period.start <= self.days.end]

    @property
    def complete_periods(self) -> list[PeriodFigure]:
        return [period for period in self.periods if period.complete]

    @property
    def sum_of_complete(self) -> Decimal:
        """It means something only for a sum or a count."""
        with localcontext(prec=MAX_PREC):
            return sum((period.value or Decimal(0) for period in self.complete_periods), Decimal(0))

    @property
    def change(self) -> PeriodChange | None:
        """From the last complete period but one to the last."""
        last = self.complete_periods[-2:]
        are_neighbours = len(last) == 2 and add_days(last[0].end, 1) == last[1].start
        return PeriodChange(before=last[0], after=last[1]) if are_neighbours else None

    def period_of(self, cell: GridCell) -> PeriodFigure | None:
        """None for a total over time, and for the rows with no date."""
        place = cell.at[0]
        return self.periods[place] if place is not None and place < len(self.periods) else None


def rounded(number: Fraction, places: int) -> Decimal:
    """Half away from zero, with every digit kept however many there are."""
    units = int(abs(number) * 10**places + Fraction(1, 2))
    return Decimal(f"{-units if number < 0 else units}e-{places}")
