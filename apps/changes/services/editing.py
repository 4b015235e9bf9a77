"""The way to the change desk. Its services, in `apps.changes`, hold the permission checks."""

from collections.abc import Iterator
from contextlib import contextmanager

from apps.changes.desk import Desk, desk_of
from apps.changes.models import Statement
from apps.workflow.editing import edit_table, refresh_tables


@contextmanager
def edit_desk(table_id: str) -> Iterator[Desk]:
    with edit_table(table_id) as state:
        yield desk_of(state)


def follow_defaults() -> None:
    """The team's defaults name who signs, and are part of every packet, so each inbox may have moved."""
    refresh_tables(set(Statement.objects.filter(topic="request").values_list("table_id", flat=True)))
