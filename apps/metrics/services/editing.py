"""The lock around each change to a table's metrics, so that no approval or snapshot lands meanwhile."""

from collections.abc import Iterator
from contextlib import contextmanager

from apps.metrics.table_metrics import TableMetrics, metrics_of
from apps.workflow.editing import edit_table


@contextmanager
def edit_metrics(table_id: str) -> Iterator[TableMetrics]:
    """Checks no permissions: the services called inside it do."""
    with edit_table(table_id) as state:
        yield metrics_of(state)
