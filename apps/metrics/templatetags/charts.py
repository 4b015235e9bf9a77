"""Charts, drawn by static/js/charts.js. A page that has one includes metrics/_chart_assets.html."""

import json
from collections.abc import Collection

from django import template

from apps.metrics.templatetags.metrics import amount, in_brief
from apps.sources.models import Table
from seshat_engine.metrics.definitions import MetricFormula
from seshat_engine.metrics.results import MetricFigure, Result

register = template.Library()

_MOST_BARS = 10


@register.inclusion_tag("metrics/_chart.html")
def trend(result: Result, formula: MetricFormula, title: object) -> dict[str, object]:
    points = [_point(one.name, one, formula, "" if one.complete else "incomplete") for one in result.periods]
    incomplete = [one for one in result.periods if not one.complete]
    note = f"Incomplete, so drawn dashed and never compared: {in_brief(incomplete)}." if incomplete else ""
    return _chart("trend", title, formula, points, note)


@register.inclusion_tag("metrics/_chart.html")
def breakdown(result: Result, formula: MetricFormula, title: object) -> dict[str, object]:
    named = [part for part in result.parts if part.kind == "value"]
    drawn = named[:_MOST_BARS] + [part for part in result.parts if part.kind == "unknown"]
    points = [_point(part.label, part, formula, "no value" if part.kind == "unknown" else "") for part in drawn]
    chosen = "with the most rows" if formula.is_rate else "largest"
    note = f"The {_MOST_BARS} {chosen} are drawn. The table has the rest." if named[_MOST_BARS:] else ""
    return _chart("breakdown", title, formula, points, note)


@register.inclusion_tag("dashboards/_showing.html")
def dashboards_showing(table: Table, metric_ids: Collection[str]) -> dict[str, object]:
    return {"dashboards": [one for one in table.dashboards.all() if one.shows_any(metric_ids)]}


def _point(name: str, figure: MetricFigure, formula: MetricFormula, flag: str) -> dict[str, object]:
    """The float only places the point. What people read is the exact text."""
    place = None if figure.value is None else float(figure.value)
    return {"name": name, "place": place, "text": amount(figure.value, formula), "flag": flag}


def _chart(
    kind: str, title: object, formula: MetricFormula, points: list[dict[str, object]], note: str
) -> dict[str, object]:
    data = json.dumps({"kind": kind, "unit": "%" if formula.is_percent else "", "points": points})
    return {"title": title, "data": data if points else "", "note": note}
