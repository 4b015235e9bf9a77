from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.builds.build import build_of
from apps.builds.forms import CheckpointForm, DeploymentForm
from apps.builds.services import checkpoints, rehearsals
from apps.builds.states import checkpoint_state, rehearsal_state
from apps.builds.views.page import BuildPage, redirect_back
from apps.builds.views.stages import stages_of
from apps.core.downloads import download_headers
from apps.core.errors import Conflict, Invalid
from apps.core.forms import refusals_on
from apps.workflow.state import state_of, table_or_404
from seshat_engine.sql.checkpoint import freshness

_PAGE_SIZE = 25


@require_safe
def overview(request: Request, table_id: str) -> HttpResponse:
    state = state_of(table_id)
    if state.rounds.in_force is None:
        return render(request, "builds/not_approved.html", {"state": state})
    page = BuildPage(request, table_id, "checkpoint", "test_run", "rehearsal", "reconciliation")
    stages = stages_of(page.build)
    return page.show("overview", stages=stages, next=next((stage for stage in stages if stage.action), None))


@require_http_methods(["GET", "HEAD", "POST"])
def checkpoint(request: Request, table_id: str) -> HttpResponse:
    is_answer = request.method == "POST"
    if is_answer:
        request.user.require(Role.ANALYST, to="answer the checkpoint")
    page = BuildPage(request, table_id, "checkpoint")
    build = page.build
    form = CheckpointForm(build, request.POST if is_answer else None)
    if form.is_valid():
        with refusals_on(form):
            checkpoints.answer_checkpoint(
                table_id, form.options(), seen=request.POST.getlist("seen"), actor=request.user
            )
            messages.success(request, "The checkpoint is answered.")
            return redirect("builds:overview", table_id)
    look = None if build.snapshot.connection else DeploymentForm(build, request.user)
    age = freshness(build.blueprint, timezone.localdate())
    return page.show("checkpoint", form=form, look=look, stage=checkpoint_state(build), freshness=age)


@require_POST
def look(request: Request, table_id: str) -> HttpResponse:
    request.user.require(Role.ANALYST, to="look for collisions")
    build = build_of(state_of(table_id))
    form = DeploymentForm(build, request.user, request.POST)
    if not form.is_valid():
        raise Invalid("That connection is gone. Choose another.")
    connection = form.cleaned_data["connection"] if "connection" in request.POST else build.connection
    checkpoints.look_for_collisions(table_id, connection, actor=request.user)
    return redirect_back(request, "builds:checkpoint", table_id)


@require_safe
def rehearsal(request: Request, table_id: str) -> HttpResponse:
    page = BuildPage(request, table_id, "rehearsal")
    return page.show("rehearsal", rehearsal=rehearsal_state(page.build))


@require_POST
def rehearse(request: Request, table_id: str) -> HttpResponse:
    rehearsals.rehearse(table_or_404(table_id).pk, actor=request.user)
    return redirect("builds:rehearsal", table_id)


@require_safe
def receipts(request: Request, table_id: str) -> HttpResponse:
    page = BuildPage(request, table_id)
    listed = Paginator(page.build.receipts.reverse(), _PAGE_SIZE).get_page(request.GET.get("page"))
    return page.show("receipts", page=listed, runs=[page.build.judge(receipt) for receipt in listed])


@require_safe
def receipt(request: Request, table_id: str, receipt_id: int) -> HttpResponse:
    build = build_of(state_of(table_id))
    found = get_object_or_404(build.receipts, pk=receipt_id)
    if found.case and (flagged := build.flagged_since(found)):
        raise Conflict(f"This receipt may quote {', '.join(sorted(flagged))}, masked since. Run the test again.")
    run = build.judge(found)
    content = {"state": run.state, "stale": run.stale_reasons, "receipt": run.result.receipt.to_plain()}
    name = f"{table_id}-receipt-{receipt_id}"
    if code := request.GET.get("scenario"):
        if (scenario := next((one for one in run.all_scenarios if one.code == code), None)) is None:
            raise Http404
        content |= {"state": "stale" if run.stale_reasons else scenario.state, "receipt": scenario.receipt.to_plain()}
        name += f"-{scenario.code}"
    headers = download_headers(f"{name}.json")
    return JsonResponse(content, headers=headers, json_dumps_params={"indent": 2})
