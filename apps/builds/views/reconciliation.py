from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.builds.forms import AcceptanceForm, GapExplanationForm, ReconciliationTermsForm
from apps.builds.reconciliations import ReconciliationStatus, findings
from apps.builds.services import reconciling
from apps.builds.views.page import BuildPage
from apps.core.forms import refusals_on
from apps.reviews.rules import REVIEWER_ROLES
from apps.sources.models import Connection

_EARLIER_RUNS = 10


@require_safe
def index(request: Request, table_id: str) -> HttpResponse:
    return _show(request, BuildPage(request, table_id, "reconciliation"))


@require_POST
def start(request: Request, table_id: str) -> HttpResponse:
    request.user.require(Role.ANALYST, to="reconcile a table")
    page = BuildPage(request, table_id, "reconciliation")
    form = ReconciliationTermsForm(page.build, request.user, request.POST)
    if form.is_valid():
        with refusals_on(form):
            reconciling.reconcile(table_id, **form.cleaned_data, actor=request.user)
            return redirect("builds:reconciliation", table_id)
    return _show(request, page, terms=form)


@require_POST
def explain(request: Request, table_id: str) -> HttpResponse:
    request.user.require(Role.ANALYST, *REVIEWER_ROLES, to="explain a gap")
    form = GapExplanationForm(request.POST)
    if form.is_valid():
        with refusals_on(form):
            reconciling.explain_gap(table_id, **form.cleaned_data, actor=request.user)
            return redirect("builds:reconciliation", table_id)
    return _show(request, BuildPage(request, table_id, "reconciliation"), explaining=form)


@require_POST
def accept(request: Request, table_id: str) -> HttpResponse:
    request.user.require(*REVIEWER_ROLES, to="accept an explanation")
    form = AcceptanceForm(request.POST)
    if form.is_valid():
        with refusals_on(form):
            reconciling.accept_gap(table_id, **form.cleaned_data, actor=request.user)
            return redirect("builds:reconciliation", table_id)
    return _show(request, BuildPage(request, table_id, "reconciliation"), accepting=form)


def _show(request: Request, page: BuildPage, **refused: object) -> HttpResponse:
    build, last = page.build, page.build.last_reconciliation
    earlier = (
        findings().filter(reconciliation__submission__table=build.table).exclude(pk=last.finding.pk if last else 0)
    )
    context: dict[str, object] = {
        "last": last,
        "windows_with_gaps": {gap.window for gap in last.measured.gaps} if last else (),
        "earlier": [ReconciliationStatus(finding) for finding in earlier.reverse()[:_EARLIER_RUNS]],
        "terms": ReconciliationTermsForm(build, request.user),
        "has_warehouse": Connection.objects.open_to(request.user).exists(),
    }
    if last and not (last.is_settled or last.why_overruled):
        if request.user.holds(Role.ANALYST, *REVIEWER_ROLES):
            context["explaining"] = GapExplanationForm(initial={"seen_finding": last.finding.pk})
        context["refusal"] = last.why_cannot_accept(request.user)
        if last.explanation and not context["refusal"]:
            context["accepting"] = AcceptanceForm(initial={"seen_explanation": last.explanation.pk})
    return page.show("reconciliation", **context | refused)
