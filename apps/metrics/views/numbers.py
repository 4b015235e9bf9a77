"""The pages that show metric values. They may queue a computation, but change nothing else."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.core.redirects import local_path
from apps.metrics import effects
from apps.metrics.labelled_result import LabelledResult
from apps.metrics.services import definitions, values
from apps.metrics.services.offers import open_offers
from apps.metrics.services.reconciling import RECONCILING_ROLES
from apps.metrics.summary import earlier_approval
from apps.metrics.views.lookup import state_and_metrics, version_or_404
from seshat_engine.metrics.results import Query

_MOST_RECEIPTS = 20


def overview(request: Request, table_id: str) -> HttpResponse:
    state, metrics = state_and_metrics(table_id)
    context: dict[str, object] = {"state": state, "metrics": metrics}
    if metrics.approved:
        numbers, may_define = metrics.numbers(), request.user.holds(Role.ANALYST)
        context |= {
            "numbers": numbers,
            "unfinished": next((number.answer for number in numbers if number.answer.job), None),
            "may_define": may_define,
            "offers": open_offers(state, metrics) if may_define else [],
            "earlier": earlier_approval(state),
            "retired": [one for one in metrics.catalog.latest.values() if one.is_retired],
        }
    return render(request, "metrics/list.html", context)


def definition(request: Request, table_id: str, definition_id: UUID) -> HttpResponse:
    state, metrics = state_and_metrics(table_id)
    version, catalog = version_or_404(metrics, definition_id), metrics.catalog
    dependents, proposal = catalog.dependents(version.key), catalog.proposals.get(version.key)
    context: dict[str, object] = {
        "state": state,
        "metrics": metrics,
        "version": version,
        "versions": [one for one in reversed(catalog.history) if one.key == version.key],
        "parts": [catalog.latest[key] for key in version.body.uses],
        "dependents": dependents,
        "affected_ids": [one.key for one in (version, *dependents) if one.kind == "metric"],
        "proposal": proposal,
        "reconciliations": metrics.reconciliations_of(version.key)[:_MOST_RECEIPTS],
        "awaited": catalog.waits_for(proposal) if proposal else [],
        "may_confirm": proposal and definitions.may_confirm(catalog, proposal, request.user),
    }
    if metrics.approved:
        context["may_change"] = not proposal and definitions.may_propose(catalog, version, request.user)
        context["preview"] = effects.preview(metrics, proposal) if proposal else None
        if version in catalog.metrics:
            (number,) = metrics.numbers([version])
            context |= {"number": number, "may_reconcile": request.user.holds(*RECONCILING_ROLES)}
            if number.answer.result:
                labelled = LabelledResult(number, Query.overall(number.formula), number.answer.result)
                context |= {"label_status": labelled.of_total, "reconciled_periods": labelled.reconciled_periods}
    return render(request, "metrics/definition.html", context)


def effect_of_approval(request: Request, table_id: str) -> HttpResponse:
    state, metrics = state_and_metrics(table_id)
    if (earlier := earlier_approval(state)) is None:
        return redirect("metrics:list", table_id)
    preview = effects.preview_approval(metrics, earlier)
    context = {"state": state, "metrics": metrics, "earlier": earlier, "preview": preview}
    return render(request, "metrics/effect.html", context)


@require_POST
def try_again(request: Request, table_id: str) -> HttpResponse:
    values.try_again(state_and_metrics(table_id)[1].data)
    return redirect(local_path(request.POST.get("next", "")) or "metrics:list", table_id)
