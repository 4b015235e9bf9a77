"""Changes to a table's numbers. Each takes the table's turn, so that no approval or snapshot lands in between."""

from collections.abc import Iterator
from contextlib import contextmanager

from apps.accounts.models import Role, User
from apps.core.errors import Conflict
from apps.engine.metrics.definitions import Formula
from apps.engine.metrics.retail import Offer, offers
from apps.metrics import definitions
from apps.metrics.book import Book
from apps.metrics.definitions import Wording
from apps.metrics.models import Version
from apps.workbench.actions.turn import turn_on
from apps.workbench.metrics import book_of
from apps.workbench.state import TableState


@contextmanager
def changing(table_id: str) -> Iterator[Book]:
    """For the services of `apps.metrics`, which hold the permission checks."""
    with turn_on(table_id) as state:
        yield book_of(state)


def define_metric(table_id: str, formula: Formula, wording: Wording, *, actor: User) -> Version:
    with changing(table_id) as book:
        return definitions.define_from(book, formula, wording, actor=actor)


def open_offers(state: TableState, book: Book) -> list[Offer]:
    """The usual retail metrics that the map supports and the table does not have yet."""
    metrics = book.catalog.metrics
    names = {name.casefold() for metric in metrics for name in (metric.name, *metric.synonyms)}
    formulas = [book.catalog.formula(metric.key) for metric in metrics]
    return [
        offer
        for offer in offers(book.basis.source_map, book.basis.fields, state.draft.run.counts)
        if offer.formula not in formulas and names.isdisjoint(map(str.casefold, (offer.name, *offer.synonyms)))
    ]


def take_offers(table_id: str, names: list[str], *, actor: User) -> list[Version]:
    actor.require(Role.ANALYST, to="define a metric")
    with turn_on(table_id) as state:
        book = book_of(state)
        taken = [offer for offer in open_offers(state, book) if offer.name in names]
        if not taken:
            raise Conflict("Tick at least one metric that the table does not have yet.")
        return [
            definitions.define_from(
                book, one.formula, Wording(one.name, actor, one.description, one.synonyms), actor=actor
            )
            for one in taken
        ]
