"""A set's page, and its buttons."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.sets.models import TableSet, Verdict
from apps.sets.overview import SetOverview
from apps.sets.services import files, members, searching


def set_or_404(set_id: int) -> TableSet:
    return get_object_or_404(TableSet, pk=set_id)


@require_safe
def page(request: Request, set_id: int) -> HttpResponse:
    overview = SetOverview(set_or_404(set_id))
    context = _progress_context(request, overview)
    table_set = overview.table_set
    table_set.refresh_from_db()  # after the jobs: one that is done by now has stored its result
    relationships = list(table_set.relationships.select_related("decided_by", "added_by"))
    standing = [one for one in relationships if not one.is_rejected]
    related = {table_id for one in standing for table_id in (one.child_id, one.parent_id)}
    context |= {
        "is_ready": overview.is_ready,
        "waiting_files": files.waiting_for(request.user, table_set).count(),
        "standing": standing,
        "rejected": [one for one in relationships if one.is_rejected],
        "sound": [one for one in standing if one.verdict == Verdict.PROPOSED and one.holds_fully],
        "related": [one for one in overview.members if one.table.pk in related],
        "unrelated": [one for one in overview.members if one.table.pk not in related],
    }
    return render(request, "sets/page.html", context)


@require_safe
def progress(request: Request, set_id: int) -> HttpResponse:
    """Polled by the set's page, which reloads when the work has ended."""
    overview = SetOverview(set_or_404(set_id))
    if not request.htmx:
        return redirect(overview.table_set)
    context = _progress_context(request, overview)
    return render(request, "sets/_progress.html", context) if context["job"] else HttpResponseClientRefresh()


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


def _progress_context(request: Request, overview: SetOverview) -> dict[str, object]:
    return {
        "table_set": overview.table_set,
        "overview": overview,
        "job": overview.job_under_way,
        "profiled": len(overview.members) - len(overview.profiling),
        "may_change": request.user.holds(Role.ANALYST),
    }
