"""A layout with its numbers. Every card gets the same dates."""

from dataclasses import dataclass, replace
from datetime import date
from functools import partial

from apps.dashboards.layout import Card, Layout
from apps.engine.metrics.definitions import Formula
from apps.engine.metrics.periods import Period
from apps.engine.metrics.results import Figure, PeriodFigure, Query, Result
from apps.metrics import values
from apps.metrics.book import Book, Number
from apps.metrics.values import Answer

_RETIRED = Answer(error="Its metric has been retired.")


@dataclass(frozen=True)
class Dates:
    period: Period
    start: date | None = None
    end: date | None = None

    def query(self, formula: Formula, breakdown: str = "") -> Query:
        period = None if breakdown else self.period
        return Query(formula=formula, start=self.start, end=self.end, period=period, breakdown=breakdown or None)


@dataclass(frozen=True)
class Tile:
    card: Card
    title: str
    answer: Answer
    number: Number | None = None  # None once its metric is retired
    over_time: Result | None = None  # the metric over all of the chosen dates

    @property
    def incomplete(self) -> list[PeriodFigure]:
        return [one for one in self.over_time.periods if not one.complete] if self.over_time else []

    @property
    def counted(self) -> list[PeriodFigure]:
        """The periods that its total is of. A rate keeps to the complete ones, where there are any."""
        if not (self.over_time and self.number):
            return []
        return (self.number.formula.is_rate and self.over_time.complete_periods) or self.over_time.periods

    @property
    def leaves_out_incomplete(self) -> bool:
        return bool(self.incomplete) and self.incomplete[0] not in self.counted

    @property
    def total(self) -> Figure | None:
        if self.over_time is None:
            return None
        return self.over_time.over_complete if self.leaves_out_incomplete else self.over_time.total


@dataclass(frozen=True)
class Board:
    tiles: list[Tile]

    @property
    def figures(self) -> list[Tile]:
        return [tile for tile in self.tiles if tile.card.kind == "figure"]

    @property
    def charts(self) -> list[Tile]:
        return [tile for tile in self.tiles if tile.card.kind != "figure"]

    @property
    def unfinished(self) -> Answer | None:
        """An answer whose job is still at work, or was stopped."""
        answers = [tile.answer for tile in self.tiles] + [tile.number.answer for tile in self.tiles if tile.number]
        return next((answer for answer in answers if answer.job), None)

    @property
    def whole(self) -> Result | None:
        """The first metric by month, whatever dates were chosen."""
        results = (tile.number.answer.result for tile in self.tiles if tile.number)
        return next((result for result in results if result and result.periods), None)


def board_of(book: Book, layout: Layout, dates: Dates, *, patience: float = 1.0) -> Board:
    catalog, ask = book.catalog, partial(_ask, book, patience=patience)
    formulas = {key: catalog.formula(key) for key in layout.metric_ids if key in catalog.current}
    cards = [card for card in layout.cards if card.metric in formulas]
    # The breakdown of a rate keeps to complete periods, so it waits until those are known.
    later = [card for card in cards if card.by and formulas[card.metric].is_rate]
    answers = ask(
        {key: dates.query(formula) for key, formula in formulas.items()}
        | {card.id: dates.query(formulas[card.metric], card.by) for card in cards if card.by and card not in later}
        | {f"label of {key}": Query.overall(formula) for key, formula in formulas.items()}
    )
    answers |= ask(
        {
            card.id: _complete(dates, result).query(formulas[card.metric], card.by)
            for card in later
            if (result := answers[card.metric].result)
        }
    )
    numbers = {
        one.metric.key: one for one in book.numbers([catalog.current[key] for key in formulas], by=values.stored)
    }

    def tile(card: Card) -> Tile:
        title = card.title(catalog.latest[card.metric].name)
        if card.metric not in formulas:
            return Tile(card, title, _RETIRED)
        over_time = answers[card.metric]
        answer = answers.get(card.id, over_time) if over_time.result else over_time
        return Tile(card, title, answer, numbers[card.metric], over_time.result)

    return Board([tile(card) for card in layout.cards])


def _ask(book: Book, queries: dict[str, Query], patience: float) -> dict[str, Answer]:
    return dict(zip(queries, values.ask(book.basis, list(queries.values()), patience=patience), strict=True))


def _complete(dates: Dates, result: Result) -> Dates:
    periods = result.complete_periods
    return replace(dates, start=periods[0].start, end=periods[-1].end) if periods else dates
