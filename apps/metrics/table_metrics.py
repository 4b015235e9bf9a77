"""The entry point to a table's metrics: their definitions, their data, and each value with its label."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from apps.core.errors import Conflict
from apps.metrics.approved_data import ApprovedData
from apps.metrics.catalog import Catalog
from apps.metrics.labels import MetricNumber
from apps.metrics.looked_up_data import looked_up_by
from apps.metrics.models import Trial, Version
from apps.metrics.reconciliations import JudgedReconciliation, judge_all
from apps.metrics.services import values
from apps.sources.models import Table
from apps.workflow.registry import all_hooks
from apps.workflow.state import TableState
from seshat_engine.changes.authority import Release
from seshat_engine.maps.blockers import quoted
from seshat_engine.metrics.definitions import MeasureTerm
from seshat_engine.metrics.results import Query
from seshat_engine.metrics.trial import MapTrial
from seshat_engine.plurals import counted
from seshat_engine.profile.model import RepeatedAmount

_MOST_FAULTS = 3

ValueFetcher = Callable[[ApprovedData, Sequence[Query]], list[values.QueryState]]


@dataclass(frozen=True)
class TableMetrics:
    table: Table
    newest: ApprovedData | None  # none without an approval in force
    repeated_amounts: Sequence[RepeatedAmount] = ()

    @cached_property
    def approved(self) -> ApprovedData | None:
        """The last data on which the approved map is not known to fail. With none, the newest: it gives no number."""
        if self.newest is None or self.newest.is_gone:
            return self.newest
        return next((data for data in self.newest.and_earlier() if not data.faults), self.newest)

    @property
    def warning(self) -> str:
        """What a reader must know first, if the newest data is not as the map was approved for."""
        newest = self.newest
        if newest is None or newest.trial is None or newest.is_gone:
            return ""
        if not newest.faults:
            return " ".join(_changed_columns(newest.trial))
        instead = "No earlier data on which it ran is kept, so there are no numbers."
        if self.data is not newest:
            instead = f"The numbers are from the data of {self.data.taken}, the last on which it ran."
        said = [f"The approved map does not run on the newest data, of {newest.taken}.", instead]
        return " ".join([*said, "What is wrong with the newest:", *newest.faults[:_MOST_FAULTS]])

    @cached_property
    def download_warning(self) -> str:
        """A file or a reply has no page around it, so it also carries what other apps would show there."""
        table_ids = [self.table.pk, *self.data.looked_up_ids]
        return " ".join([self.warning, *(one for app in all_hooks() for one in app.data_warnings(table_ids))]).strip()

    @property
    def data(self) -> ApprovedData:
        if self.approved is None:
            raise Conflict(f"{self.table} has no approval in force. Metrics come only from an approved map.")
        return self.approved

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(self.table)

    def overcounting(self, terms: Sequence[MeasureTerm]) -> str:
        return self.data.fields.overcounting(terms, self.repeated_amounts)

    def numbers(
        self, metrics: Sequence[Version] | None = None, *, fetch: ValueFetcher = values.ask
    ) -> list[MetricNumber]:
        """The value of every metric, or of some. `values.stored` queues nothing; a worker passes `compute`."""
        metrics = self.catalog.metrics if metrics is None else metrics
        formulas = [self.catalog.formula(metric.key) for metric in metrics]
        answers = fetch(self.data, [Query.overall(formula) for formula in formulas])
        return [
            MetricNumber(
                metric,
                formula,
                answer,
                [one for one in self.reconciliations_of(metric.key) if one.receipt],
                self.overcounting(formula.terms),
            )
            for metric, formula, answer in zip(metrics, formulas, answers, strict=True)
        ]

    @cached_property
    def reconciliations(self) -> list[JudgedReconciliation]:
        """The latest first."""
        return judge_all(self.catalog, self.approved)

    def reconciliations_of(self, metric_id: str) -> list[JudgedReconciliation]:
        return [one for one in self.reconciliations if one.record.metric.key == metric_id]


def metrics_of(state: TableState, release: Release | None = None) -> TableMetrics:
    """A table's metrics, through the approval in force."""
    approved = state.rounds.in_force
    if approved is None:
        return TableMetrics(state.table, None)
    snapshot = state.draft.run.snapshot or approved.submission.snapshot
    others = looked_up_by(approved.submission, known=state.looked_up) if state.table.looks_up else ()
    newest = ApprovedData(approved.submission, snapshot, state.masked, release, others)
    return TableMetrics(state.table, newest, state.draft.counts.repeated_amounts or ())


def snapshots_standing_in() -> list[UUID]:
    """The snapshots that metrics are taken from because the map does not run on newer data. They must not expire."""
    tables = Table.objects.filter(pk__in=Trial.objects.exclude(result_json__faults=[]).values("submission__table"))
    used = (metrics_of(TableState(table)).approved for table in tables)
    return [snapshot.pk for data in used if data for snapshot in data.snapshots]


def _changed_columns(trial: MapTrial) -> Iterator[str]:
    if trial.missing:
        yield f"The newest data has no column {' or '.join(map(quoted, trial.missing))}. What needs it has no number."
    if trial.new_columns:
        yield f"The newest data has {counted(trial.new_columns, 'column')} that the approved map does not know."
