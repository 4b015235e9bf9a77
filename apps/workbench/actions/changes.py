"""The way to the change desk. Its services, in `apps.changes`, hold the permission checks."""

from collections.abc import Iterator
from contextlib import contextmanager

from apps.changes.desk import Desk
from apps.changes.models import Statement
from apps.workbench.actions.turn import catch_up, turn_on
from apps.workbench.changes import desk_of


@contextmanager
def at_desk(table_id: str) -> Iterator[Desk]:
    with turn_on(table_id) as state:
        yield desk_of(state)


def follow_defaults() -> None:
    """The team's defaults name who signs, and are part of every packet, so each inbox may have moved."""
    catch_up(set(Statement.objects.filter(topic="request").values_list("table_id", flat=True)))
