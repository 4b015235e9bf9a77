from decimal import Decimal
from fractions import Fraction

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import get_text_list

from apps.metrics.descriptions import describe
from apps.metrics.labels import Label, LabelStatus, MetricNumber
from apps.metrics.models import Version
from apps.metrics.pivot import PivotLine
from apps.metrics.reconciliations import JudgedReconciliation
from apps.metrics.services.purposes import ASKING_ROLES
from apps.metrics.summary import business_questions, earlier_approval, headline_question
from apps.metrics.table_metrics import TableMetrics, metrics_of
from apps.workflow.state import TableState
from seshat_engine.maps.defaults import DEFAULTS
from seshat_engine.metrics.definitions import AGGREGATIONS, MetricFormula
from seshat_engine.metrics.periods import name_of
from seshat_engine.metrics.results import GridAxis, MetricFigure, PeriodFigure, rounded

register = template.Library()
register.filter("period_name", name_of)
register.filter("meaning", describe)

_TONES = {Label.DRAFT: "quiet", Label.SELF_CONSISTENT: "", Label.RECONCILED: "good"}


@register.filter
def amount(value: Decimal | None, formula: MetricFormula) -> str:
    """A sum or a count in full; a rate to two places, unless that would hide it."""
    if value is None:
        return "no value"
    if formula.is_rate and (abs(value) >= 1 or not value):
        value = rounded(Fraction(value), 2)
    return f"{value:,f}{'%' if formula.is_percent else ''}"


@register.filter
def overcounting(version: Version, metrics: TableMetrics) -> str:
    return metrics.overcounting(metrics.catalog.terms_of(version)) if metrics.approved else ""


@register.filter
def exactly(value: Decimal | None) -> str:
    return "no value" if value is None else f"{value:,f}"


@register.filter
def signed(value: Decimal | None) -> str:
    return "" if value is None else f"{value:{'+' if value else ''},f}"


@register.filter
def in_brief(periods: list[PeriodFigure]) -> str:
    """Names two periods and counts the rest: one row dated years ahead can make very many incomplete."""
    names = [period.name for period in periods]
    return " and ".join(names if len(names) <= 2 else [", ".join(names[:2]), f"{len(names) - 2:,} more"])


@register.filter
def listed_names(axes: list[GridAxis]) -> str:
    return get_text_list([axis.name for axis in axes], "and")


@register.filter
def kind_of_figure(formula: MetricFormula) -> str:
    return "a ratio" if formula.bottom else f"the {AGGREGATIONS[formula.top.aggregation]}"


@register.simple_tag
def grid_cells(line: PivotLine, formula: MetricFormula) -> SafeString:
    """Not a template's loop, which is too slow for many thousands of cells."""
    cells = (
        (amount(cell.value, formula), "") if cell else ("\N{EN DASH}", "soft") for cell in (*line.cells, line.total)
    )
    return format_html_join("", '<td class="{1}">{0}</td>', cells)


@register.filter
def size(figure: MetricFigure) -> float:
    """The figure's magnitude as a float, only for the length of a bar."""
    return abs(float(figure.value or 0))


@register.filter
def largest(figures: list[MetricFigure]) -> float:
    return max(map(size, figures), default=0)


@register.simple_tag
def label_tag(checked: MetricNumber | LabelStatus) -> SafeString:
    """The label as a tag, then links to a match that covers only part of the figure, and to any mismatch."""
    label_status = checked.label_status if isinstance(checked, MetricNumber) else checked
    tone, words = _TONES[label_status.label], str(label_status.label.label)
    if label_status.latest_match and label_status.label == Label.RECONCILED:
        return _receipt_tag(label_status.latest_match, tone, words)
    tags = [format_html('<span class="tag {}">{}</span>', tone, words)]
    for judged, tone, words in (
        (label_status.latest_match, "quiet", "reconciled"),
        (label_status.dispute, "warn", "not matched"),
    ):
        if judged:
            tags.append(_receipt_tag(judged, tone, f"{words} {judged.record.scope.brief}"))
    return format_html_join(" ", "{}", zip(tags))


def _receipt_tag(judged: JudgedReconciliation, tone: str, words: str) -> SafeString:
    record = judged.record
    about = f"Compared with {record} of {record.dated}. Tolerance: {judged.tolerance}."
    return format_html('<a class="tag {}" href="{}" title="{}">{}</a>', tone, record.get_absolute_url(), about, words)


@register.inclusion_tag("metrics/_headline.html")
def headline(state: TableState) -> dict[str, object]:
    question = headline_question(state)
    return {"state": state, "question": question, "metrics": question and question.number and metrics_of(state)}


@register.inclusion_tag("metrics/_summary.html", takes_context=True)
def summary(context: template.RequestContext, state: TableState) -> dict[str, object]:
    metrics = metrics_of(state)
    numbers = metrics.numbers() if metrics.approved else []
    questions = business_questions(state, metrics, list(state.table.purposes.all()), numbers)
    defaults, answering = state.draft.source_map.defaults, [question.number for question in questions]
    return {
        "state": state,
        "request": context.request,
        "metrics": metrics,
        "questions": questions,
        "numbers": numbers,
        "other_numbers": [number for number in numbers if number not in answering],
        "unfinished": next((number.answer for number in numbers if number.answer.job), None),
        "dispute": next(filter(None, (number.label_status.dispute for number in numbers)), None),
        "unreconciled": next((number for number in numbers if not number.label_status.latest_match), None),
        "adopted": [DEFAULTS[code] for code in defaults.adopted if code in DEFAULTS],
        "deviations": [(DEFAULTS.get(one.id, one.id), one.reason) for one in defaults.deviations],
        "changes": [
            (one, owner) for one in metrics.catalog.proposals.values() for owner in metrics.catalog.waits_for(one)
        ],
        "may_ask": context["user"].holds(*ASKING_ROLES),
        "earlier": earlier_approval(state),
    }
