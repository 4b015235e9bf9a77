"""The pages that define a metric, measure or segment, and that propose and confirm changes."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.core.forms import refusals_on
from apps.metrics.forms.definitions import DefinitionForm, MeasureForm, MetricForm, SegmentForm
from apps.metrics.services import definitions, editing, offers
from apps.metrics.views.lookup import state_and_metrics, version_or_404
from apps.workflow.state import table_or_404

FORMS: dict[str, type[DefinitionForm]] = {"metric": MetricForm, "measure": MeasureForm, "segment": SegmentForm}


def define(request: Request, table_id: str, kind: str) -> HttpResponse:
    request.user.require(Role.ANALYST, to=f"define a {kind}")
    state, metrics = state_and_metrics(table_id)
    form = FORMS[kind](request.POST or None, metrics, author=request.user)
    if form.is_valid():
        with refusals_on(form), editing.edit_metrics(table_id) as locked:
            return redirect(definitions.define(locked, form.body(), form.details(), actor=request.user))
    return render(request, "metrics/edit.html", {"state": state, "metrics": metrics, "kind": kind, "form": form})


def change(request: Request, table_id: str, definition_id: UUID) -> HttpResponse:
    state, metrics = state_and_metrics(table_id)
    current = version_or_404(metrics, definition_id)
    definitions.require_may_propose(metrics.catalog, current, request.user)
    form = FORMS[current.kind](request.POST or None, metrics, author=request.user, current=current)
    if form.is_valid():
        given = {name: form.cleaned_data[name] for name in ("seen", "reason", "retire")}
        with refusals_on(form), editing.edit_metrics(table_id) as locked:
            return redirect(
                definitions.propose(locked, current.key, form.body(), form.details(), **given, actor=request.user)
            )
    context = {"state": state, "metrics": metrics, "kind": current.kind, "form": form, "current": current}
    return render(request, "metrics/edit.html", context)


@require_POST
def take_offers(request: Request, table_id: str) -> HttpResponse:
    made = offers.take_offers(table_or_404(table_id).pk, request.POST.getlist("offer"), actor=request.user)
    messages.success(request, f"Defined {', '.join(map(str, made))}.")
    return redirect("metrics:list", table_id)


@require_POST
def confirm(request: Request, table_id: str, definition_id: UUID) -> HttpResponse:
    with editing.edit_metrics(table_or_404(table_id).pk) as metrics:
        version = version_or_404(metrics, definition_id)
        definitions.confirm(metrics, version.key, seen=request.POST.get("seen", ""), actor=request.user)
    messages.success(request, "You confirmed the change.")
    return redirect(version)


@require_POST
def turn_down(request: Request, table_id: str, definition_id: UUID, number: int) -> HttpResponse:
    with editing.edit_metrics(table_or_404(table_id).pk) as metrics:
        version = version_or_404(metrics, definition_id)
        definitions.turn_down(metrics, version.key, number=number, actor=request.user)
    messages.success(request, f"Version {version.number} stays in force.")
    return redirect(version)
