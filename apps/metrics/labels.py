"""Works out labels. Each figure has its own: March can be reconciled while April is not."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from django.db import models

from apps.metrics.models import Version
from apps.metrics.reconciliations import JudgedReconciliation
from apps.metrics.services.values import QueryState
from seshat_engine.metrics.definitions import MetricFormula
from seshat_engine.metrics.periods import Span
from seshat_engine.metrics.results import Result


class Label(models.TextChoices):
    DRAFT = "draft", "draft"
    SELF_CONSISTENT = "self_consistent", "self-consistent"
    RECONCILED = "reconciled", "reconciled"


@dataclass(frozen=True)
class LabelStatus:
    """The label of some figures, with the reconciliations that support or dispute it."""

    label: Label
    matches: Sequence[JudgedReconciliation] = ()  # below `reconciled`, they cover only some of the figures
    dispute: JudgedReconciliation | None = None  # a mismatch in their dates that no later match has settled

    @property
    def latest_match(self) -> JudgedReconciliation | None:
        return next(iter(self.matches), None)


@dataclass(frozen=True)
class MetricNumber:
    metric: Version
    formula: MetricFormula
    answer: QueryState  # over all dates, by month, with the checks
    reconciliations: Sequence[JudgedReconciliation]  # the reconciliations that finished, the latest first
    overcounting: str  # a warning if it adds up an amount that repeats on several rows

    @property
    def last_reconciliation(self) -> JudgedReconciliation | None:
        return next(iter(self.reconciliations), None)

    @property
    def label_status(self) -> LabelStatus:
        """The label of the metric's total."""
        return self.label_status_of([self.answer.result.days] if self.answer.result else [])

    @property
    def label(self) -> Label:
        return self.label_status.label

    def label_status_of(self, spans: Sequence[Span], *by: str) -> LabelStatus:
        """The label that the figures for all these spans share, optionally broken down `by` columns."""
        result = self.answer.result
        if not (result and result.passed):
            return LabelStatus(Label.DRAFT)
        if not spans:
            return LabelStatus(Label.SELF_CONSISTENT)
        columns = [name for name in by if name]
        covering = [self._match_covering(days, columns, result.data_span) for days in spans]
        if all(covering):
            return LabelStatus(
                Label.RECONCILED, [judged for judged in self.reconciliations if any(judged is one for one in covering)]
            )
        whole = Span(spans[0].start, spans[-1].end)
        some = self._match_covering_part(whole, columns, result.data_span)
        return LabelStatus(Label.SELF_CONSISTENT, [some] if some else [], self._dispute_in(whole))

    def reconciled_periods(self, result: Result, asked: Span, *by: str) -> set[date]:
        """The first day of each reconciled period. `result` is this metric's over `asked`, with no extra filter."""
        spans = {period.start: Span(period.start, period.end).within(asked) for period in result.periods}
        return {start for start, days in spans.items() if self.label_status_of([days], *by).label == Label.RECONCILED}

    def _match_covering(self, days: Span, columns: list[str], data: Span) -> JudgedReconciliation | None:
        for judged in self._matches_in(days):
            if judged.record.scope.covers(days, columns, data=data, is_additive=self.formula.is_additive):
                return judged
        return None

    def _match_covering_part(self, days: Span, columns: list[str], data: Span) -> JudgedReconciliation | None:
        for judged in self._matches_in(days):
            if set(columns) <= set(judged.record.scope.columns) and judged.record.scope.has_a_line_in(days, data=data):
                return judged
        return None

    def _dispute_in(self, days: Span) -> JudgedReconciliation | None:
        """An unsettled mismatch in these days. Any later match that overlaps it settles it, whatever its grain."""
        matched = list[Span]()
        for judged in self.reconciliations:
            span = judged.record.scope.span
            if judged.status == "matched":
                matched.append(span)
            is_open = judged.status == "not matched" and all(span.within(later).is_empty for later in matched)
            if is_open and not span.within(days).is_empty:
                return judged
        return None

    def _matches_in(self, days: Span) -> list[JudgedReconciliation]:
        """The matches that overlap the days, unless a later comparison of any of the same days failed."""
        matches, disputed = [], list[Span]()
        for judged in self.reconciliations:
            shared = judged.record.scope.span.within(days)
            if shared.is_empty or judged.stale_reasons:
                continue
            if judged.status != "matched":
                disputed.append(shared)
            elif all(shared.within(other).is_empty for other in disputed):
                matches.append(judged)
        return matches
