"""Exports segments, measures and metrics. They refer to each other by id, as they do in the app."""

from collections.abc import Sequence

from seshat_engine.errors import InputError
from seshat_engine.exports.metabase.entities import CREATOR, EntityFactory, JsonObject, MetabaseEntity, slug
from seshat_engine.exports.metabase.report import Mbql, ReportTable
from seshat_engine.metrics.definitions import Body, Measure, MeasureTerm, Metric, Segment
from seshat_engine.metrics.fields import Fields
from seshat_engine.record import Record


class MetabaseDefinition(Record):
    key: str
    name: str
    description: str = ""
    body: Body


def usable(defined: Sequence[MetabaseDefinition], fields: Fields) -> dict[str, MetabaseDefinition]:
    """The definitions, by key, that use only allowed columns and other usable definitions."""
    found: dict[str, MetabaseDefinition] = {}
    for kind in (Segment, Measure, Metric):
        for one in defined:
            if isinstance(one.body, kind) and found.keys() >= set(one.body.uses) and _is_valid(one.body, fields):
                found[one.key] = one
    return found


def entity(factory: EntityFactory, report: ReportTable, defined: MetabaseDefinition) -> MetabaseEntity:
    body = defined.body
    if isinstance(body, Metric):
        return _metric(factory, report, defined, body)
    stage: JsonObject = {"source-table": report.source}
    if isinstance(body, Segment):
        stage["filters"] = [report.test(clause) for clause in body.where]
    else:
        stage["aggregation"] = [report.aggregation(_term(body), _segment(factory, body.segment))]
    table = report.table
    folder = f"databases/{slug(factory.database)}/schemas/{table.schema}/tables/{table.name}/{body.kind}s"
    fields = {"creator_id": CREATOR, "definition": factory.query(stage)}
    return factory.entity(body.kind.capitalize(), defined.key, defined.name, folder, defined.description, **fields)


def card_fields(factory: EntityFactory, kind: str, display: str, stage: JsonObject) -> JsonObject:
    return {
        "type": kind,
        "display": display,
        "creator_id": CREATOR,
        "collection_id": factory.collection_id,
        "dataset_query": factory.query(stage),
        "visualization_settings": {},
    }


def _metric(factory: EntityFactory, report: ReportTable, defined: MetabaseDefinition, metric: Metric) -> MetabaseEntity:
    value: Mbql = ["measure", {}, factory.id("Measure", metric.measure)]
    if metric.per:
        value = ["/", {}, value, ["measure", {}, factory.id("Measure", metric.per)]]
    stage: JsonObject = {
        "source-table": report.source,
        "aggregation": [["*", {}, 100, value] if metric.is_percent else value],
    }
    if metric.segment:
        stage["filters"] = _segment(factory, metric.segment)
    if metric.time_column:
        stage["breakout"] = [report.field(metric.time_column, "month")]
    fields = card_fields(factory, "metric", "line" if metric.time_column else "scalar", stage)
    return factory.entity("Card", defined.key, defined.name, factory.folder, defined.description, **fields)


def _segment(factory: EntityFactory, key: str | None) -> list[Mbql]:
    return [["segment", {}, factory.id("Segment", key)]] if key else []


def _term(measure: Measure) -> MeasureTerm:
    return MeasureTerm(aggregation=measure.aggregation, column=measure.column, flip_sign=measure.flip_sign)


def _is_valid(body: Body, fields: Fields) -> bool:
    try:
        if isinstance(body, Segment):
            fields.require_clauses(body.where)
        elif isinstance(body, Measure):
            fields.require_term(_term(body))
    except InputError:
        return False
    return not isinstance(body, Metric) or body.time_column in (None, *fields.days)
