"""One table's source: where its rows come from, profiling again, and what changed each time."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.chain.pages.sources.delivery_forms import AddedColumnsForm, DeliveryNumberForm
from apps.chain.pages.sources.forms import ScaffoldForm, ScheduleForm
from apps.chain.services import delivering, tables
from apps.chain.set_members import unconfirmed_outside_sets
from apps.core.errors import Invalid
from apps.core.forms import refusals_on
from apps.jobs.models import Job
from apps.sources import deliveries
from apps.sources.holdings import Holdings
from apps.workflow.state import state_of, table_or_404

_RUNS_PER_PAGE = 10


def scaffold(request: Request) -> HttpResponse:
    request.user.require(Role.ANALYST, to="add a table")
    form = ScaffoldForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            typed = form.cleaned_data
            return redirect(tables.add_scaffold(typed["table_id"], typed["columns"], actor=request.user))
    return render(request, "chain/sources/scaffold.html", {"form": form})


def source(request: Request, table_id: str) -> HttpResponse:
    state = state_of(table_id)
    runs = (
        state.table.profile_runs.defer("sealed_values")
        .select_related("requested_by", "snapshot__connection", "snapshot__delivery")
        .prefetch_related("snapshot__delivery__uploads")
    )
    table, holdings = state.table, Holdings(state.table)
    added = {"file_column": table.file_column, "delivery_column": table.delivery_column}
    context = {
        "state": state,
        "table": table,
        "held": holdings.held,
        "last_delivery": holdings.last if table.delivery else None,
        "added_columns": AddedColumnsForm(initial=added),
        "job": Job.objects.filter(table_id=table_id, kind="profile").last(),
        "page": Paginator(runs.reverse(), _RUNS_PER_PAGE).get_page(request.GET.get("page")),
        "schedule": ScheduleForm(initial={"schedule": state.table.schedule}),
        "waiting": unconfirmed_outside_sets(request.user).filter(meant_for=state.table),
        "is_analyst": request.user.holds(Role.ANALYST),
        "is_governance": request.user.holds(Role.GOVERNANCE),
    }
    return render(request, "chain/sources/table.html", context)


@require_POST
def profile_again(request: Request, table_id: str) -> HttpResponse:
    tables.profile_again(table_or_404(table_id).pk, actor=request.user)
    return redirect("sources:table", table_id)


@require_POST
def schedule(request: Request, table_id: str) -> HttpResponse:
    request.user.require(Role.ANALYST, to="schedule a profile")
    form = ScheduleForm(request.POST)
    if not form.is_valid():
        raise Invalid("Choose a schedule from the list.")
    tables.set_schedule(table_or_404(table_id).pk, form.cleaned_data["schedule"], actor=request.user)
    messages.success(request, "The schedule is saved.")
    return redirect("sources:table", table_id)


@require_POST
def reread(request: Request, table_id: str) -> HttpResponse:
    request.user.require(Role.ANALYST, to="say how a file is read")
    form = DeliveryNumberForm(request.POST)
    if not form.is_valid():
        raise Invalid("Choose a delivery from the list.")
    return redirect(deliveries.reopen(table_or_404(table_id), form.cleaned_data["number"], actor=request.user))


@require_POST
def added_columns(request: Request, table_id: str) -> HttpResponse:
    form = AddedColumnsForm(request.POST)
    form.full_clean()
    delivering.set_added_columns(table_or_404(table_id).pk, form.added, actor=request.user)
    return redirect("sources:table", table_id)
