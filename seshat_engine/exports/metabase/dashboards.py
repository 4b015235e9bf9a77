"""A published dashboard: a question for each card, laid out on Metabase's grid, and one date filter wired to all."""

from collections.abc import Iterator, Mapping
from typing import Literal

from seshat_engine.exports.metabase.definitions import MetabaseDefinition, card_fields
from seshat_engine.exports.metabase.entities import CREATOR, EntityFactory, JsonObject, MetabaseEntity
from seshat_engine.exports.metabase.report import ReportTable
from seshat_engine.metrics.definitions import Metric
from seshat_engine.metrics.periods import Period
from seshat_engine.record import Record

_GRID = 24
_DISPLAYS = {"figure": ("scalar", 6, 3), "trend": ("line", 24, 6), "breakdown": ("row", 12, 6)}  # width, then height


class DashboardCard(Record):
    key: str
    title: str
    kind: Literal["figure", "trend", "breakdown"]
    metric: str
    by: str = ""


class MetabaseDashboard(Record):
    key: str
    name: str
    description: str = ""
    period: Period = "month"
    panels: list[DashboardCard]


def entities(
    factory: EntityFactory, report: ReportTable, dashboard: MetabaseDashboard, defined: Mapping[str, MetabaseDefinition]
) -> Iterator[MetabaseEntity]:
    """Yields a dashboard and its cards. Skips a card whose metric is left out, and a dashboard with no card left."""
    days = {key: one.body.time_column for key, one in defined.items() if isinstance(one.body, Metric)}
    columns = ("", *report.fields.breakdowns)
    dated = [(one, day) for one in dashboard.panels if (day := days.get(one.metric)) and one.by in columns]
    if not dated:
        return
    yield from (_question(factory, report, dashboard, card, day) for card, day in dated)
    positions = _grid_positions([card for card, _ in dated])
    yield factory.entity(
        "Dashboard",
        dashboard.key,
        dashboard.name,
        factory.folder,
        dashboard.description,
        creator_id=CREATOR,
        collection_id=factory.collection_id,
        parameters=[{"id": factory.uuid(dashboard.key), "name": "Dates", "slug": "dates", "type": "date/all-options"}],
        dashcards=[_dashcard(factory, dashboard, card, [*report.source, day], next(positions)) for card, day in dated],
    )


def _question(
    factory: EntityFactory, report: ReportTable, dashboard: MetabaseDashboard, card: DashboardCard, day: str
) -> MetabaseEntity:
    value_id = factory.uuid(card.key)
    value = ["metric", {"lib/uuid": value_id}, factory.id("Card", card.metric)]
    stage: JsonObject = {"source-table": report.source, "aggregation": [value]}
    if card.kind == "trend":
        stage["breakout"] = [report.field(day, dashboard.period)]
    if card.kind == "breakdown":
        stage |= {"breakout": [report.field(card.by)], "order-by": [["desc", {}, ["aggregation", {}, value_id]]]}
    fields = card_fields(factory, "question", _DISPLAYS[card.kind][0], stage)
    fields["dashboard_id"] = factory.id("Dashboard", dashboard.key)
    return factory.entity("Card", card.key, card.title, factory.folder, **fields)


def _dashcard(
    factory: EntityFactory, dashboard: MetabaseDashboard, card: DashboardCard, day: list[str], position: JsonObject
) -> JsonObject:
    own_id, card_id = factory.id("DashboardCard", card.key), factory.id("Card", card.key)
    target = ["dimension", ["field", day, {"base-type": "type/Date"}], {"stage-number": 0}]
    return {
        "entity_id": own_id,
        "card_id": card_id,
        **position,
        "parameter_mappings": [{"card_id": card_id, "parameter_id": factory.uuid(dashboard.key), "target": target}],
        "visualization_settings": {},
        "serdes/meta": [
            {"id": factory.id("Dashboard", dashboard.key), "model": "Dashboard"},
            {"id": own_id, "model": "DashboardCard"},
        ],
    }


def _grid_positions(panels: list[DashboardCard]) -> Iterator[JsonObject]:
    """Lays the cards out from left to right. A card of another kind starts a new row."""
    row, column, bottom, kind = 0, 0, 0, ""
    for card in panels:
        _, width, height = _DISPLAYS[card.kind]
        if card.kind != kind or column + width > _GRID:
            row, column, kind = bottom, 0, card.kind
        yield {"row": row, "col": column, "size_x": width, "size_y": height}
        column, bottom = column + width, row + height
