import shlex
from io import BytesIO
from uuid import UUID

from django.core.paginator import Paginator
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.core.errors import Forbidden
from apps.exports.copies import RepositoryCopy, copies_in_git, reopened_along_with
from apps.exports.dependencies import ExportDependency
from apps.exports.models import Export, HandEdit
from apps.exports.parts import all_parts
from apps.exports.services import checks, exporting, files
from apps.exports.services.repositories import LOCAL, all_repositories, repository_named
from apps.jobs.models import Job, State
from apps.reviews.rules import REVIEWER_ROLES
from apps.workflow.registry import ExportPart
from apps.workflow.state import TableState, state_of, table_or_404

_PAGE_SIZE = 25


@require_safe
def index(request: Request, table_id: str) -> HttpResponse:
    state = state_of(table_id)
    if not state.is_profiled:
        return render(request, "exports/table.html", {"state": state})
    # Jobs are read before the history, so that a job which shows as finished also shows its commit.
    jobs = _latest_jobs_not_done(table_id)
    history = state.table.exports.select_related("repository", "exported_by").defer("written").reverse()
    copies = copies_in_git(state)
    last, branch = _export_to_clone(copies) if copies else (None, "")
    chosen_parts, refusal = request.GET.getlist("include"), ""
    try:
        along = exporting.going_along(state, False, (), actor=request.user)
    except Forbidden as closed:
        along, refusal = [], str(closed)
    context = {
        "state": state,
        "jobs": jobs,
        "signed": files.current_round(state, as_draft=False),
        "has_draft_beside": state.rounds.in_force is not None and not state.is_cleared,
        "along": along,
        "refusal": refusal,
        "reopens": reopened_along_with([table_id, *(other.table_id for other in along)], request.user),
        "parts": [
            (one.name, one.title, one.note(state), _objection(one, state, along), one.name in chosen_parts)
            for one in (all_parts() if state.rounds.in_force else ())
        ],
        "repositories": all_repositories(),
        "chosen": last.repository.name if last else LOCAL,
        "may_export": request.user.holds(Role.ANALYST),
        "may_check": request.user.holds(Role.ANALYST, *REVIEWER_ROLES),
        "copies": copies,
        "revoked_since": [export for copy in copies for export in copy.exports if copy.is_revoked(export)],
        "last": last,
        "clone": shlex.join(["git", "clone", "--branch", branch, last.repository.url, "maps"]) if last else "",
        "history": Paginator(history, _PAGE_SIZE).get_page(request.GET.get("page")),
    }
    return render(request, "exports/table.html", context)


@require_POST
def start(request: Request, table_id: str) -> HttpResponse:
    request.user.require(Role.ANALYST, to="export a map")
    table, repository = table_or_404(table_id), repository_named(request.POST.get("repository", LOCAL))
    include = request.POST.getlist("include")
    exporting.request_export(table.pk, repository, as_draft=_wants_draft(request), include=include, actor=request.user)
    return redirect("exports:table", table.pk)


@require_POST
def download(request: Request, table_id: str) -> FileResponse:
    return _zip(request, table_id, as_draft=_wants_draft(request), include=request.POST.getlist("include"))


@require_POST
def download_sql(request: Request, table_id: str) -> FileResponse:
    return _zip(request, table_id, as_draft=False, include=["sql"])


def _zip(request: Request, table_id: str, *, as_draft: bool, include: list[str]) -> FileResponse:
    table = table_or_404(table_id)
    name, content = exporting.download(table.pk, as_draft=as_draft, include=include, actor=request.user)
    return FileResponse(BytesIO(content), as_attachment=True, filename=name)


@require_POST
def resend(request: Request, table_id: str) -> HttpResponse:
    exporting.retry_revocations(table_or_404(table_id).pk, actor=request.user)
    return redirect("exports:table", table_id)


@require_POST
def check(request: Request, table_id: str) -> HttpResponse:
    checks.request_checks(table_or_404(table_id).pk, actor=request.user)
    return redirect("exports:table", table_id)


@require_POST
def overwrite(request: Request, table_id: str, job_id: UUID) -> HttpResponse:
    request.user.require(Role.ANALYST, to="overwrite files in a repository")
    exporting.overwrite(get_object_or_404(HandEdit, job=job_id, job__table_id=table_id), actor=request.user)
    return redirect("exports:table", table_id)


def _objection(part: ExportPart, state: TableState, along: list[ExportDependency]) -> str:
    return part.objection(state) or next(filter(None, (other.objection([part.name]) for other in along)), "")


def _wants_draft(request: Request) -> bool:
    return request.POST.get("what") == "draft"


def _latest_jobs_not_done(table_id: str) -> list[tuple[Job, str, HandEdit | None]]:
    """Each repository's latest export or check, unless it is done, with the repository's name and any edits by hand."""
    jobs = Job.objects.filter(table_id=table_id, kind__in=["export", checks.CHECK])
    jobs = jobs.order_by("arguments__repository", "kind", "-created_at").distinct("arguments__repository", "kind")
    shown: dict[int, Job] = {}
    for job in sorted(jobs, key=lambda one: one.created_at):
        before = shown.get(job.arguments["repository"])
        # The check that follows a failed export must not hide that failure.
        if before is None or before.state == State.DONE or job.kind == "export" or not job.is_finished:
            shown[job.arguments["repository"]] = job
    latest = [job for job in shown.values() if job.state != State.DONE]
    edits = {edit.job_id: edit for edit in HandEdit.objects.filter(job__table_id=table_id, job__state=State.FAILED)}
    names = {repository.pk: repository.name for repository in all_repositories()}
    return [(job, name, edits.get(job.pk)) for job in latest if (name := names.get(job.arguments["repository"]))]


def _export_to_clone(copies: list[RepositoryCopy]) -> tuple[Export, str]:
    """The latest export, and the branch that shows its result."""
    copy = max(copies, key=lambda one: one.exports[-1].pk)
    last = copy.exports[-1]
    if last.state == "draft":
        return last, last.branch
    if copy.to_merge:
        return last, copy.to_merge.branch
    return last, copy.repository.branch if copy.on_main_branch else last.branch
