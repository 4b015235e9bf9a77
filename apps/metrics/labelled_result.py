"""A question that was asked of a metric, with its answer and the label of each figure in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from apps.metrics.labels import LabelStatus, MetricNumber
from seshat_engine.metrics.periods import Span
from seshat_engine.metrics.results import PeriodFigure, Query, Result


@dataclass(frozen=True)
class LabelledResult:
    """A reference may cover the total, the breakdowns or the periods without covering the others."""

    number: MetricNumber
    query: Query
    result: Result

    @property
    def of_total(self) -> LabelStatus:
        return self.of([self.result.days])

    @property
    def of_breakdowns(self) -> LabelStatus:
        return self.of([self.result.days], *self.query.by)

    @property
    def of_cells(self) -> LabelStatus:
        if not self.query.period:
            return self.of_breakdowns
        spans = [self.days_of(period) for period in self.result.periods]
        return self.of([] if self.result.undated else spans, *self.query.by)

    @cached_property
    def reconciled_periods(self) -> set[date]:
        return self.periods_reconciled_by()

    def periods_reconciled_by(self, *by: str) -> set[date]:
        return set() if self.query.where else self.number.reconciled_periods(self.result, self.query.span, *by)

    def of(self, spans: Sequence[Span], *by: str) -> LabelStatus:
        """No reference covers a figure under a further filter."""
        return self.number.label_status_of([] if self.query.where else spans, *by)

    def days_of(self, period: PeriodFigure) -> Span:
        return Span(period.start, period.end).within(self.query.span)
