"""A set's page, and its buttons."""

from collections.abc import Iterable

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.sets.models import RelationshipVerdict, SetRelationship, TableSet
from apps.sets.overview import SetOverview
from apps.sets.services import files, members, searching

_ROOMY_TABLES = 20  # in a diagram of more, an arrow names its columns only if the two ends' names differ


def set_or_404(set_id: int) -> TableSet:
    return get_object_or_404(TableSet, pk=set_id)


@require_safe
def page(request: Request, set_id: int) -> HttpResponse:
    overview = SetOverview(set_or_404(set_id))
    context = _progress_context(request, overview)
    table_set = overview.table_set
    table_set.refresh_from_db()  # after the jobs: one that is done by now has stored its result
    context |= {
        "is_ready": overview.is_ready,
        "waiting_files": files.waiting_for(request.user, table_set).count(),
        **_relationships_context(overview, request.GET.get("around", "")),
    }
    return render(request, "sets/page.html", context)


@require_safe
def progress(request: Request, set_id: int) -> HttpResponse:
    """Polled by the set's page, which reloads when the work has ended."""
    overview = SetOverview(set_or_404(set_id))
    if not request.htmx:
        return redirect(overview.table_set)
    context = _progress_context(request, overview)
    return render(request, "sets/_update.html", context) if context["job"] else HttpResponseClientRefresh()


@require_POST
def cancel(request: Request, set_id: int) -> HttpResponse:
    searching.cancel_work(set_or_404(set_id).pk, actor=request.user)
    return redirect("sets:page", set_id)


@require_POST
def search(request: Request, set_id: int) -> HttpResponse:
    searching.search_again(set_or_404(set_id).pk, actor=request.user)
    return redirect("sets:page", set_id)


@require_POST
def profile(request: Request, set_id: int) -> HttpResponse:
    members.profile_the_rest(set_or_404(set_id).pk, actor=request.user)
    return redirect("sets:page", set_id)


@require_POST
def rename(request: Request, set_id: int) -> HttpResponse:
    members.rename(set_or_404(set_id).pk, request.POST.get("name", ""), actor=request.user)
    return redirect("sets:page", set_id)


@require_POST
def take_out(request: Request, set_id: int) -> HttpResponse:
    members.take_out(set_or_404(set_id).pk, *request.POST.getlist("tables"), actor=request.user)
    if "tables" in request.POST:
        messages.success(request, "What you took out is still among the tables, with its map.")
    else:
        messages.warning(request, "Tick the tables to take out.")
    return redirect("sets:page", set_id)


def _relationships_context(overview: SetOverview, around: str) -> dict[str, object]:
    """With `around`, only the relationships of that table."""
    every = list(overview.table_set.relationships.select_related("decided_by", "added_by"))
    related = _tables_of(one for one in every if not one.is_rejected)
    around = around if around in _tables_of(every) else ""
    shown = [one for one in every if not around or around in (one.child_id, one.parent_id)]
    standing = [one for one in shown if not one.is_rejected]
    drawn = _tables_of(standing)
    return {
        "around": around,
        "related": sorted(_tables_of(every)),
        "standing": standing,
        "rejected": [one for one in shown if one.is_rejected],
        "sound": [one for one in standing if one.verdict == RelationshipVerdict.PROPOSED and one.holds_fully],
        "drawn": [one for one in overview.members if one.table.pk in drawn],
        "is_crowded": len(drawn) > _ROOMY_TABLES,
        "unrelated": [one for one in overview.members if one.table.pk not in related],
    }


def _tables_of(relationships: Iterable[SetRelationship]) -> set[str]:
    return {table_id for one in relationships for table_id in (one.child_id, one.parent_id)}


def _progress_context(request: Request, overview: SetOverview) -> dict[str, object]:
    return {
        "table_set": overview.table_set,
        "overview": overview,
        "job": overview.job_under_way,
        "profiled": len(overview.members) - len(overview.profiling),
        "may_change": request.user.holds(Role.ANALYST),
    }
