"""Changes to a table's numbers. Each takes the table's turn, so that no approval or snapshot lands in between."""

from collections.abc import Iterator
from contextlib import contextmanager

from apps.metrics.table_metrics import TableMetrics, metrics_of
from apps.workflow.editing import edit_table


@contextmanager
def edit_metrics(table_id: str) -> Iterator[TableMetrics]:
    """For the services of `apps.metrics`, which hold the permission checks."""
    with edit_table(table_id) as state:
        yield metrics_of(state)
