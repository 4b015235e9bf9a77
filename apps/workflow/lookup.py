"""The one way that pages and the API load a table."""

from django.shortcuts import get_object_or_404

from apps.sources.models import Table
from apps.workflow.state import TableState


def table_or_404(table_id: str) -> Table:
    return get_object_or_404(Table, pk=table_id)


def state_of(table_id: str) -> TableState:
    return TableState(table_or_404(table_id))
