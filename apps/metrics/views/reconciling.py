from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from apps.accounts.http import Request
from apps.core.forms import refusals_on
from apps.metrics.forms.numbers import ExplanationForm, ReferenceForm
from apps.metrics.services import reconciling
from apps.metrics.services.editing import edit_metrics
from apps.metrics.views.lookup import reconciliation_or_404, state_and_metrics, version_or_404
from apps.workflow.state import table_or_404


def start(request: Request, table_id: str, definition_id: UUID) -> HttpResponse:
    request.user.require(*reconciling.RECONCILING_ROLES, to="reconcile a metric")
    state, metrics = state_and_metrics(table_id)
    metric = version_or_404(metrics, definition_id)
    form = ReferenceForm(request.POST or None, request.FILES or None, initial={"dated": timezone.localdate()})
    context = {"state": state, "metrics": metrics, "metric": metric, "form": form}
    context |= {"columns": metrics.data.fields.breakdowns, "formula": metrics.catalog.formula(metric.key)}
    if form.is_valid():
        with refusals_on(form):
            claim = form.claim(metrics, metric)
            with edit_metrics(table_id) as locked:
                return redirect(reconciling.start(locked, metric.key, claim, actor=request.user))
    return render(request, "metrics/reconcile.html", context)


def reconciliation(request: Request, table_id: str, record_id: int) -> HttpResponse:
    if request.method == "POST":
        request.user.require(*reconciling.RECONCILING_ROLES, to="explain a gap")
    state, metrics = state_and_metrics(table_id)
    judged = reconciliation_or_404(metrics, record_id)
    record, form = judged.record, ExplanationForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            reconciling.explain(metrics, record, form.cleaned_data["text"], actor=request.user)
            return redirect(record)
    context = {
        "state": state,
        "metrics": metrics,
        "record": record,
        "judged": judged,
        "why_cannot_accept": judged.why_cannot_accept(request.user),
        "explanations": record.explanations.select_related("author"),
        "form": form,
        "may_act": request.user.holds(*reconciling.RECONCILING_ROLES),
    }
    return render(request, "metrics/reconciliation.html", context)


@require_POST
def repeat(request: Request, table_id: str, record_id: int) -> HttpResponse:
    with edit_metrics(table_or_404(table_id).pk) as metrics:
        return redirect(reconciling.repeat(metrics, reconciliation_or_404(metrics, record_id), actor=request.user))


@require_POST
def accept_tolerance(request: Request, table_id: str, record_id: int) -> HttpResponse:
    with edit_metrics(table_or_404(table_id).pk) as metrics:
        judged = reconciliation_or_404(metrics, record_id)
        reconciling.accept_tolerance(metrics, judged, actor=request.user)
    return redirect(judged.record)
