from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from apps.accounts.http import Request
from apps.core.forms import refusals_on
from apps.metrics.forms.numbers import ExplanationForm, ReferenceForm
from apps.metrics.reconciliations import JudgedReconciliation, reconciliations_of
from apps.metrics.services import reconciling
from apps.metrics.services.editing import edit_metrics
from apps.metrics.views.lookup import state_and_metrics, version_or_404
from apps.workflow.state import table_or_404


def start(request: Request, table_id: str, definition_id: UUID) -> HttpResponse:
    request.user.require(*reconciling.RECONCILING_ROLES, to="reconcile a metric")
    state, metrics = state_and_metrics(table_id)
    metric = version_or_404(metrics, definition_id)
    form = ReferenceForm(request.POST or None, request.FILES or None, initial={"dated": timezone.localdate()})
    context = {"state": state, "metric": metric, "form": form, "columns": metrics.data.fields.breakdowns}
    context["formula"] = metrics.catalog.formula(metric.key)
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
    record = get_object_or_404(reconciliations_of(state.table), pk=record_id)
    form = ExplanationForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            reconciling.explain(metrics, record, form.cleaned_data["text"], actor=request.user)
            return redirect(record)
    context = {
        "state": state,
        "metrics": metrics,
        "record": record,
        "judged": JudgedReconciliation(record, metrics.catalog, metrics.approved),
        "explanations": record.explanations.select_related("author"),
        "form": form,
        "may_act": request.user.holds(*reconciling.RECONCILING_ROLES),
    }
    return render(request, "metrics/reconciliation.html", context)


@require_POST
def repeat(request: Request, table_id: str, record_id: int) -> HttpResponse:
    with edit_metrics(table_or_404(table_id).pk) as metrics:
        record = get_object_or_404(reconciliations_of(metrics.table), pk=record_id)
        return redirect(reconciling.repeat(metrics, record, actor=request.user))
