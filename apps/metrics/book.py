"""All that a table's numbers rest on, and each metric with its label."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from django.db import models

from apps.core.errors import Conflict
from apps.engine.metrics.definitions import Formula
from apps.engine.metrics.results import Query
from apps.metrics import values
from apps.metrics.basis import Basis
from apps.metrics.catalog import Catalog
from apps.metrics.models import Version
from apps.metrics.receipts import Proof, reconciliations_of
from apps.sources.models import Table

Asker = Callable[[Basis, Sequence[Query]], list[values.Answer]]


class Label(models.TextChoices):
    DRAFT = "draft", "draft"
    SELF_CONSISTENT = "self_consistent", "self-consistent"
    RECONCILED = "reconciled", "reconciled"


@dataclass(frozen=True)
class Number:
    metric: Version
    formula: Formula
    answer: values.Answer  # over all rows, by month, with the checks
    proof: Proof | None  # the latest reconciliation that finished

    @property
    def label(self) -> Label:
        if not (self.answer.result and self.answer.result.passed):
            return Label.DRAFT
        return Label.RECONCILED if self.proof and self.proof.status == "matched" else Label.SELF_CONSISTENT


@dataclass(frozen=True)
class Book:
    table: Table
    approved: Basis | None

    @property
    def basis(self) -> Basis:
        if self.approved is None:
            raise Conflict(f"{self.table} has no approval in force. Metrics come only from an approved map.")
        return self.approved

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(self.table)

    def numbers(self, metrics: Sequence[Version] | None = None, *, by: Asker = values.ask) -> list[Number]:
        """Of every metric, or of some. `by=values.stored` queues nothing; a worker passes `working.work_out`."""
        metrics = self.catalog.metrics if metrics is None else metrics
        formulas = [self.catalog.formula(metric.key) for metric in metrics]
        answers = by(self.basis, [Query.overall(formula) for formula in formulas])
        return [
            Number(metric, formula, answer, self._last_proofs.get(metric.key))
            for metric, formula, answer in zip(metrics, formulas, answers, strict=True)
        ]

    @cached_property
    def _last_proofs(self) -> dict[str, Proof]:
        finished = reconciliations_of(self.table).exclude(receipt=None)
        latest = finished.order_by("metric__definition_id", "-id").distinct("metric__definition_id")
        return {one.metric.key: Proof(one, self.catalog, self.approved) for one in latest}
