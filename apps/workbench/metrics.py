"""From where a table stands to its numbers."""

from apps.metrics.basis import Basis
from apps.metrics.book import Book
from apps.workbench.state import TableState


def book_of(state: TableState) -> Book:
    """The latest snapshot, through the approval in force."""
    approved = state.rounds.in_force
    if approved is None:
        return Book(state.table, None)
    snapshot = state.draft.run.snapshot or approved.submission.snapshot
    return Book(state.table, Basis(approved.submission, snapshot, state.memo.masked))
