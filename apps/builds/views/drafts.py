from django.http import HttpResponse, StreamingHttpResponse
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.builds.services.bronze import APPROVED, bronze_download, revealed_by_rows, row_choices
from apps.builds.states import rehearsal_state
from apps.builds.views.page import BuildPage
from apps.core.downloads import download_headers
from apps.workflow.state import table_or_404
from seshat_engine.exports.draft_files import incremental_path, is_migration
from seshat_engine.exports.sql_files import sql_file_contents
from seshat_engine.sql.in_place import PROCEDURES
from seshat_engine.sql.incremental import steps


@require_safe
def index(request: Request, table_id: str) -> HttpResponse:
    page = BuildPage(request, table_id)
    build = page.build
    if build.why_no_sql:
        return page.show("drafts")
    files = sql_file_contents(build.drafts)
    path = request.GET.get("file", "")
    path = path if path in files else next(iter(files))
    groups: dict[str, list[tuple[str, str]]] = {}
    for one in files:
        group, label = _group_and_label(one, table_id)
        groups.setdefault(group, []).append((one, label))
    text = str(files[path])
    is_shortened = (is_migration(path) or path == incremental_path(table_id)) and "whole" not in request.GET
    if is_shortened:
        text = text.replace(PROCEDURES, "-- The procedures that deploy a table in place stand here.")
        text = text.replace(steps.PROCEDURES, "-- The procedures that find and merge what has changed stand here.")
    return page.show(
        "drafts",
        is_shortened=is_shortened,
        rehearsal=rehearsal_state(build),
        groups=groups,
        path=path,
        lines=[(line, line.lstrip().startswith(("--", "#"))) for line in text.splitlines()],
        row_choices=row_choices(build),
        why_not_landed=build.newest.why_not_landed(build.blueprint) if build.newest else "",
        revealed=revealed_by_rows(build, stand_ins=True),
        may_reveal=request.user.holds(Role.GOVERNANCE),
    )


@require_POST
def bronze(request: Request, table_id: str) -> StreamingHttpResponse:
    stand_ins = request.POST.get("values") != "real"
    which = request.POST.get("rows", APPROVED)
    name, rows = bronze_download(table_or_404(table_id).pk, which, stand_ins=stand_ins, actor=request.user)
    kind = "csv" if name.endswith(".csv") else "plain"
    return StreamingHttpResponse(rows, content_type=f"text/{kind}; charset=utf-8", headers=download_headers(name))


def _group_and_label(path: str, table_id: str) -> tuple[str, str]:
    if path.startswith("dbt/"):
        return "dbt project", path.partition(f"/{table_id}/")[2]
    if path == incremental_path(table_id):
        return "Incremental build", path.rpartition("/")[2]
    return "Migrations" if is_migration(path) else "Loading bronze", path.rpartition("/")[2]
