"""Archiving a table, bringing it back and removing it."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.http import Request
from apps.chain.pages.housekeeping.forms import RemovalForm
from apps.chain.services import housekeeping, named_people, removal
from apps.mapping.models import TeamDefault
from apps.sources.models import Table, Upload
from apps.workflow.state import TableState, state_of, table_or_404


@require_safe
def overview(request: Request, table_id: str) -> HttpResponse:
    state, person = state_of(table_id), request.user
    table = state.table
    context = {
        "state": state,
        "table": table,
        "people": table.people.all(),
        "other_limits": [one for one in table.limits if one != table],
        "may_limit": named_people.may_limit(table, person),
        "may_archive": person.holds(*housekeeping.ARCHIVING_ROLES),
        "stopped_jobs": housekeeping.jobs_stopped_by_archiving(state),
        "lookers": Table.objects.open_to(person).filter(pk__in=removal.tables_looking_up(table)),
        "may_remove": removal.may_remove(table, person),
        "objection": removal.objection_to_removing(state, person),
    }
    return render(request, "chain/housekeeping/table.html", context)


@require_POST
def archive(request: Request, table_id: str) -> HttpResponse:
    housekeeping.archive(table_or_404(table_id).pk, actor=request.user)
    messages.success(request, f"{table_id} is archived.")
    return redirect("housekeeping:table", table_id)


@require_POST
def bring_back(request: Request, table_id: str) -> HttpResponse:
    housekeeping.bring_back(table_or_404(table_id).pk, actor=request.user)
    messages.success(request, f"{table_id} is back in use.")
    return redirect("table", table_id)


def remove(request: Request, table_id: str) -> HttpResponse:
    if not Table.objects.filter(pk=table_id).exists() and Table.with_removed.filter(former_id=table_id).exists():
        messages.info(request, f"{table_id} is removed already.")  # the Back button, or a second click
        return redirect("home")
    state = state_of(table_id)
    removal.check_may_remove(state.table, request.user)
    form = RemovalForm(request.POST or None, initial={"added_at": state.table.created_at.isoformat()})
    if form.is_valid():
        removal.remove(table_id, **form.cleaned_data, actor=request.user)
        messages.success(request, f"{table_id} is removed, and its id is free.")
        return redirect("home")
    context = {"state": state, "form": form, "objection": removal.objection_to_removing(state, request.user)}
    return render(request, "chain/housekeeping/remove.html", context | _what_goes(state))


def _what_goes(state: TableState) -> dict[str, object]:
    table = state.table
    return {
        "table": table,
        "file_count": Upload.objects.filter(delivery__meant_for=table).exclude(locked_key="").count(),
        "snapshot_count": table.snapshots.exclude(locked_key="").count(),
        "defaults": TeamDefault.objects.filter(revision__table=table, is_offered=True),
        "is_in_a_set": Table.objects.filter(pk=table.pk, sets__isnull=False).exists(),
        "was_exported": table.exports.exists(),
    }
