"""The lock around each change at the change desk. The other services check permissions."""

from collections.abc import Iterator
from contextlib import contextmanager

from apps.changes.desk import Desk, desk_of
from apps.changes.models import Statement
from apps.workflow.editing import edit_table, refresh_tables


@contextmanager
def edit_desk(table_id: str) -> Iterator[Desk]:
    with edit_table(table_id) as state:
        yield desk_of(state)


def refresh_inboxes_after_defaults() -> None:
    """Refreshes the inboxes after the team's defaults change: they name who signs, and are in every packet."""
    refresh_tables(set(Statement.objects.filter(topic="request").values_list("table_id", flat=True)))
