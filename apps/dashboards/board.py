"""Fills a dashboard's layout with numbers. Every card uses the same dates."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

from apps.dashboards.layout import Card, Layout
from apps.metrics.labels import Label, LabelStatus, MetricNumber
from apps.metrics.services import values
from apps.metrics.services.values import QueryState
from apps.metrics.table_metrics import TableMetrics
from seshat_engine.metrics.definitions import MetricFormula
from seshat_engine.metrics.periods import Period, Span
from seshat_engine.metrics.results import PeriodFigure, Query, Result

_RETIRED = QueryState(error="Its metric has been retired.")


@dataclass(frozen=True)
class Dates:
    period: Period
    start: date | None = None
    end: date | None = None

    @property
    def span(self) -> Span:
        return Span(self.start or date.min, self.end or date.max)

    def query(self, formula: MetricFormula, breakdown: str = "") -> Query:
        return Query(formula=formula, start=self.start, end=self.end, period=self.period, breakdown=breakdown or None)


@dataclass(frozen=True)
class Tile:
    card: Card
    title: str
    dates: Dates
    answer: QueryState
    number: MetricNumber | None = None  # None once its metric is retired

    @property
    def label_status(self) -> LabelStatus:
        """The label of what the card shows: each of a trend's periods, or else the figures over the chosen dates."""
        if not (self.number and (result := self.answer.result)):
            return LabelStatus(Label.DRAFT)
        spans = [self.days_of(period) for period in result.periods] if self.card.kind == "trend" else [result.days]
        return self.number.label_status_of(spans, self.card.by)

    @cached_property
    def reconciled_periods(self) -> set[date]:
        result = self.answer.result
        return self.number.reconciled_periods(result, self.dates.span) if self.number and result else set()

    def days_of(self, period: PeriodFigure) -> Span:
        return Span(period.start, period.end).within(self.dates.span)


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
    def unfinished(self) -> QueryState | None:
        """The first query whose job is still running, or was stopped."""
        answers = [tile.answer for tile in self.tiles] + [tile.number.answer for tile in self.tiles if tile.number]
        return next((answer for answer in answers if answer.job), None)

    @property
    def all_dates(self) -> Result | None:
        """The first metric by month, whatever dates were chosen."""
        results = (tile.number.answer.result for tile in self.tiles if tile.number)
        return next((result for result in results if result and result.periods), None)


def board_of(metrics: TableMetrics, layout: Layout, dates: Dates, *, wait_seconds: float = 1.0) -> Board:
    catalog = metrics.catalog
    formulas = {key: catalog.formula(key) for key in layout.metric_ids if key in catalog.current}
    queries = {card.id: dates.query(formulas[card.metric], card.by) for card in layout.cards if card.metric in formulas}
    # One call, so one job works out the cards and the checks behind their labels.
    found = values.ask(
        metrics.data, [*queries.values(), *map(Query.overall, formulas.values())], wait_seconds=wait_seconds
    )
    answers = dict(zip(queries, found, strict=False))
    versions = [catalog.current[key] for key in formulas]
    numbers = {one.metric.key: one for one in metrics.numbers(versions, fetch=lambda *_: found[len(queries) :])}

    def tile(card: Card) -> Tile:
        title = card.title(catalog.latest[card.metric].name)
        return Tile(card, title, dates, answers.get(card.id, _RETIRED), numbers.get(card.metric))

    return Board([tile(card) for card in layout.cards])
