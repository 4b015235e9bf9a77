from uuid import UUID

from django.http import Http404

from apps.metrics.book import Book
from apps.metrics.models import Version
from apps.workbench.lookup import state_of
from apps.workbench.metrics import book_of
from apps.workbench.state import TableState


def open_book(table_id: str) -> tuple[TableState, Book]:
    state = state_of(table_id)
    return state, book_of(state)


def version_or_404(book: Book, definition_id: UUID) -> Version:
    if str(definition_id) not in book.catalog.latest:
        raise Http404
    return book.catalog.latest[str(definition_id)]
