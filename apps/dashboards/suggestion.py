"""A first dashboard: the headline figures, the first one's trend, and its most readable breakdowns."""

from itertools import count

from apps.core.errors import Conflict
from apps.dashboards.layout import Card, Layout
from apps.metrics.approved_data import ApprovedData
from apps.metrics.models import Version
from apps.metrics.table_metrics import TableMetrics
from seshat_engine.profile.model import Profile

_FIGURES, _BREAKDOWNS = 4, 2
_READABLE_PARTS, _MOST_PARTS = 8, 200


def dated_metrics(metrics: TableMetrics) -> list[Version]:
    """The metrics that have a time column, so that the date filter applies to them."""
    return [metric for metric in metrics.catalog.metrics if metrics.catalog.formula(metric.key).time_column]


def suggest(metrics: TableMetrics, profile: Profile) -> Layout:
    asked = [str(key) for key in metrics.table.purposes.values_list("metric", flat=True)]
    usable = [metric.key for metric in dated_metrics(metrics) if _is_usable(metrics, metric)]
    keys = list(dict.fromkeys(key for key in (*asked, *usable) if key in usable))
    if not keys:
        raise Conflict("A dashboard needs a metric with a time column. Have an analyst define one first.")
    cards = [Card(kind="figure", metric=key) for key in keys[:_FIGURES]]
    cards.append(Card(kind="trend", metric=keys[0]))
    cards += [Card(kind="breakdown", metric=keys[0], by=name) for name in _breakdowns(metrics.data, profile)]
    return Layout(name=_free_name(metrics), cards=cards)


def _is_usable(metrics: TableMetrics, metric: Version) -> bool:
    formula = metrics.catalog.formula(metric.key)
    columns = {formula.time_column, *(one.column for one in formula.terms), *(one.column for one in formula.clauses)}
    return columns <= {None, *metrics.data.fields.by_name}


def _breakdowns(data: ApprovedData, profile: Profile) -> list[str]:
    """The best columns to break down by: names before ids and flags, then the nearest to `_READABLE_PARTS` values."""
    others = {one.table_id: one.state.draft.counts for one in data.looked_up}
    ranked = []
    for name in data.fields.breakdowns:
        field = data.fields[name]
        measured = (others[field.taken_from] if field.taken_from else profile).by_name.get(field.source or "")
        parts = (measured.distinct_values or 0) if measured else 0
        if 1 < parts <= _MOST_PARTS and name not in data.source_map.meta.primary_key:
            is_code = field.type.kind != "text" or name in data.fields.matched
            ranked.append((is_code, max(parts / _READABLE_PARTS, _READABLE_PARTS / parts), name))
    return [name for *_, name in sorted(ranked)[:_BREAKDOWNS]]


def _free_name(metrics: TableMetrics) -> str:
    taken = {layout.name.casefold() for one in metrics.table.dashboards.all() for layout in (one.draft, one.shown)}
    names = (f"Overview {number}" if number > 1 else "Overview" for number in count(1))
    return next(name for name in names if name.casefold() not in taken)
