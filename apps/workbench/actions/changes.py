"""The way to the change desk. Its services, in `apps.changes`, hold the permission checks."""

from collections.abc import Iterator
from contextlib import contextmanager

from apps.changes.desk import Desk
from apps.sources.models import Table
from apps.workbench.actions.builds import build_of
from apps.workbench.metrics import book_of
from apps.workbench.state import TableState


def desk_of(state: TableState) -> Desk:
    """Refuses a table that has no approval in force."""
    return Desk(build_of(state), state.rounds, state.draft.run, book_of(state))


@contextmanager
def at_desk(table_id: str) -> Iterator[Desk]:
    """Locks the table. Nothing said at the desk touches the map, so there is nothing to bring up to date after."""
    with Table.locked(table_id) as table:
        yield desk_of(TableState(table))
