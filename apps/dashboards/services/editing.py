"""The lock around each change to a dashboard. The other services check permissions."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.shortcuts import get_object_or_404

from apps.dashboards.models import Dashboard
from apps.metrics.services.editing import edit_metrics
from apps.metrics.table_metrics import TableMetrics
from apps.workflow.state import table_or_404


@contextmanager
def edit_dashboard(table_id: str, dashboard_id: UUID) -> Iterator[tuple[TableMetrics, Dashboard]]:
    with edit_metrics(table_or_404(table_id).pk) as metrics:
        yield metrics, get_object_or_404(metrics.table.dashboards, pk=dashboard_id)
