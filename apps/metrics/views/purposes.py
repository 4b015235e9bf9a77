from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from apps.accounts.http import Request
from apps.core.forms import refusals_on
from apps.metrics.forms.numbers import PurposeForm
from apps.metrics.models import Purpose
from apps.metrics.services import purposes
from apps.metrics.services.editing import edit_metrics
from apps.metrics.views.lookup import state_and_metrics
from apps.workflow.state import table_or_404


def edit(request: Request, table_id: str, purpose_id: int | None = None) -> HttpResponse:
    if request.method == "POST":
        request.user.require(*purposes.ASKING_ROLES, to="record what a table should answer")
    state, metrics = state_and_metrics(table_id)
    purpose = (
        Purpose(table=state.table) if purpose_id is None else get_object_or_404(state.table.purposes, pk=purpose_id)
    )
    fact = state.draft.source_map.gold_star.fact if state.is_profiled else None
    form = PurposeForm(request.POST or None, metrics, purpose, fact.measures if fact else [])
    if form.is_valid():
        with refusals_on(form), edit_metrics(table_id) as locked:
            purposes.record(locked, form.purpose(), actor=request.user)
            return redirect("metrics:purposes", table_id)
    context = {
        "state": state,
        "form": form,
        "is_new": purpose_id is None,
        "purposes": state.table.purposes.all(),
        "may_edit": request.user.holds(*purposes.ASKING_ROLES),
    }
    return render(request, "metrics/purposes.html", context)


@require_POST
def put_first(request: Request, table_id: str, purpose_id: int) -> HttpResponse:
    with edit_metrics(table_or_404(table_id).pk) as metrics:
        purposes.put_first(metrics, get_object_or_404(metrics.table.purposes, pk=purpose_id), actor=request.user)
    return redirect("metrics:purposes", table_id)


@require_POST
def remove(request: Request, table_id: str, purpose_id: int) -> HttpResponse:
    with edit_metrics(table_or_404(table_id).pk) as metrics:
        purposes.remove(metrics, get_object_or_404(metrics.table.purposes, pk=purpose_id), actor=request.user)
    return redirect("metrics:purposes", table_id)
