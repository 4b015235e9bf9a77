"""The entry point to a table's metrics: their definitions, their data, and each value with its label."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from apps.core.errors import Conflict
from apps.metrics.approved_data import ApprovedData
from apps.metrics.catalog import Catalog
from apps.metrics.labels import MetricNumber
from apps.metrics.models import Version
from apps.metrics.reconciliations import JudgedReconciliation, reconciliations_of
from apps.metrics.services import values
from apps.sources.models import Table
from apps.workflow.state import TableState
from seshat_engine.metrics.results import Query

ValueFetcher = Callable[[ApprovedData, Sequence[Query]], list[values.QueryState]]


@dataclass(frozen=True)
class TableMetrics:
    table: Table
    approved: ApprovedData | None

    @property
    def data(self) -> ApprovedData:
        if self.approved is None:
            raise Conflict(f"{self.table} has no approval in force. Metrics come only from an approved map.")
        return self.approved

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(self.table)

    def numbers(
        self, metrics: Sequence[Version] | None = None, *, fetch: ValueFetcher = values.ask
    ) -> list[MetricNumber]:
        """The value of every metric, or of some. `values.stored` queues nothing; a worker passes `compute`."""
        metrics = self.catalog.metrics if metrics is None else metrics
        formulas = [self.catalog.formula(metric.key) for metric in metrics]
        answers = fetch(self.data, [Query.overall(formula) for formula in formulas])
        return [
            MetricNumber(metric, formula, answer, self._reconciliations[metric.key])
            for metric, formula, answer in zip(metrics, formulas, answers, strict=True)
        ]

    @cached_property
    def _reconciliations(self) -> defaultdict[str, list[JudgedReconciliation]]:
        reconciliations = defaultdict(list)
        for record in reconciliations_of(self.table).exclude(receipt=None).reverse():
            reconciliations[record.metric.key].append(JudgedReconciliation(record, self.catalog, self.approved))
        return reconciliations


def metrics_of(state: TableState) -> TableMetrics:
    """A table's metrics over its latest snapshot, cleaned by the approval in force."""
    approved = state.rounds.in_force
    if approved is None:
        return TableMetrics(state.table, None)
    snapshot = state.draft.run.snapshot or approved.submission.snapshot
    return TableMetrics(state.table, ApprovedData(approved.submission, snapshot, state.masked))
