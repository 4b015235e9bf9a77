"""Changes to a table's dashboards. The services of `apps.dashboards` hold the permission checks."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.shortcuts import get_object_or_404

from apps.accounts.models import Role, User
from apps.dashboards import services
from apps.dashboards.models import Dashboard
from apps.dashboards.suggestion import dated_metrics, suggest
from apps.engine.metrics.retail import Offer
from apps.metrics.book import Book
from apps.workbench.actions import metrics
from apps.workbench.actions.turn import turn_on
from apps.workbench.lookup import table_or_404
from apps.workbench.metrics import book_of
from apps.workbench.state import TableState


@contextmanager
def editing(table_id: str, dashboard_id: UUID) -> Iterator[tuple[Book, Dashboard]]:
    with metrics.changing(table_or_404(table_id).pk) as book:
        yield book, get_object_or_404(book.table.dashboards, pk=dashboard_id)


def make_overview(table_id: str, *, actor: User) -> Dashboard:
    actor.require(*services.EDITING_ROLES, to="make a dashboard")
    with turn_on(table_id) as state:
        if offers := offers_for_overview(state, book_of(state), actor):
            metrics.take_offers(table_id, [offer.name for offer in offers], actor=actor)
        book = book_of(state)
        return services.create(book, suggest(book, state.draft.run.counts), actor=actor)


def offers_for_overview(state: TableState, book: Book, person: User) -> list[Offer]:
    """The usual metrics, where the table has none to show yet and this person may define them."""
    if dated_metrics(book) or not person.holds(Role.ANALYST):
        return []
    return [offer for offer in metrics.open_offers(state, book) if offer.formula.time_column]
