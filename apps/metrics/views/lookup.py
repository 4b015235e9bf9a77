from uuid import UUID

from django.http import Http404

from apps.metrics.models import Version
from apps.metrics.reconciliations import JudgedReconciliation
from apps.metrics.table_metrics import TableMetrics, metrics_of
from apps.workflow.state import TableState, state_of


def state_and_metrics(table_id: str) -> tuple[TableState, TableMetrics]:
    state = state_of(table_id)
    return state, metrics_of(state)


def version_or_404(metrics: TableMetrics, definition_id: UUID) -> Version:
    if str(definition_id) not in metrics.catalog.latest:
        raise Http404
    return metrics.catalog.latest[str(definition_id)]


def reconciliation_or_404(metrics: TableMetrics, record_id: int) -> JudgedReconciliation:
    for judged in metrics.reconciliations:
        if judged.record.pk == record_id:
            return judged
    raise Http404
