"""A definition in plain words."""

from apps.metrics.models import Version
from apps.metrics.table_metrics import TableMetrics
from seshat_engine.metrics.definitions import AGGREGATIONS, Clause, Measure, Metric, Segment, describe_clauses


def describe(version: Version, metrics: TableMetrics) -> str:
    def name(key: str) -> str:
        return f"“{metrics.catalog.latest[key]}”"

    match body := version.body:
        case Segment():
            return f"Rows where {describe_clauses([_shown(clause, metrics) for clause in body.where])}."
        case Measure():
            words = f"{'Minus the' if body.flip_sign else 'The'} {AGGREGATIONS[body.aggregation]}"
            words += f" of {body.column or 'rows'}"
            dated = ""
        case Metric():
            words = name(body.measure) + (f" divided by {name(body.per)}" if body.per else "")
            words += ", as a percentage" if body.is_percent else ""
            dated = f", dated by {body.time_column}" if body.time_column else ""
    return f"{words}{f', over {name(body.segment)}' if body.segment else ''}{dated}."


def _shown(clause: Clause, metrics: TableMetrics) -> Clause:
    """Hides a clause's values if its column has been flagged as personal since they were typed."""
    if not clause.values or (metrics.approved and clause.column in metrics.approved.fields.by_name):
        return clause
    return clause.model_copy(update={"values": ["(not shown)"]})
