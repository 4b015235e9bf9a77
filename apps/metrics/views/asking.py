"""Ask: a metric under a filter, by period and up to two breakdowns. The address holds the whole question."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import slugify

from apps.accounts.http import Request
from apps.core.downloads import attachment
from apps.core.errors import Conflict, Invalid
from apps.core.forms import refusals_on
from apps.metrics.forms.numbers import AskForm
from apps.metrics.grid_csv import grid_csv
from apps.metrics.labelled_result import LabelledResult
from apps.metrics.pivot import Pivot
from apps.metrics.services import values
from apps.metrics.table_metrics import TableMetrics
from apps.metrics.views.lookup import state_and_metrics
from seshat_engine.metrics.results import Query

_PAGE_WAIT_SECONDS, _DOWNLOAD_WAIT_SECONDS = 0.6, 5


def ask(request: Request, table_id: str) -> HttpResponse:
    state, metrics = state_and_metrics(table_id)
    if not metrics.approved or not metrics.catalog.metrics:
        return redirect("metrics:list", table_id)
    form = AskForm(request.GET or None, metrics)
    context: dict[str, object] = {"state": state, "metrics": metrics, "form": form}
    if form.is_valid():
        with refusals_on(form):
            answer, labelled = _answer(metrics, form, _PAGE_WAIT_SECONDS)
            context |= {"answer": answer, "labelled": labelled}
            if labelled and (grid := labelled.result.grid) and grid.axes[1:] and grid.innermost:
                reconciled = labelled.periods_reconciled_by(*labelled.query.by)
                context["pivot"] = Pivot(grid, labelled.result, reconciled, request.GET)
    return render(request, "metrics/ask.html", context)


def download(request: Request, table_id: str) -> HttpResponse:
    _, metrics = state_and_metrics(table_id)
    form = AskForm(request.GET, metrics)
    if not (form.is_valid() and form.breakdowns):
        raise Invalid("This address names no metric and breakdown that can be used. Choose them on Ask, then download.")
    answer, labelled = _answer(metrics, form, _DOWNLOAD_WAIT_SECONDS)
    if not (labelled and labelled.result.grid):
        raise Conflict(answer.error or "The numbers are not worked out yet. Wait for them on Ask, then download again.")
    name = f"{table_id}-{slugify(labelled.number.metric.name)}.csv"
    return attachment(grid_csv(labelled.result.grid, labelled, metrics), name, "text/csv; charset=utf-8")


def _answer(
    metrics: TableMetrics, form: AskForm, wait_seconds: float
) -> tuple[values.QueryState, LabelledResult | None]:
    query = form.query()
    answer, overall = values.ask(metrics.data, [query, Query.overall(query.formula)], wait_seconds=wait_seconds)
    (number,) = metrics.numbers([metrics.catalog.current[form.cleaned_data["metric"]]], fetch=lambda *_: [overall])
    return answer, LabelledResult(number, query, answer.result) if answer.result else None
