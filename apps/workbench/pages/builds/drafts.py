from io import BytesIO

from django.http import FileResponse, HttpResponse, StreamingHttpResponse
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.core.downloads import saved_as
from apps.engine.artifacts.draft_files import is_migration
from apps.workbench.actions import builds, exports
from apps.workbench.lookup import table_or_404
from apps.workbench.pages.builds.page import Page


@require_safe
def page(request: Request, table_id: str) -> HttpResponse:
    here = Page(request, table_id)
    build = here.build
    if build.hold:
        return here.show("drafts")
    files = build.drafts.files
    path = request.GET.get("file", "")
    path = path if path in files else next(iter(files))
    groups: dict[str, list[tuple[str, str]]] = {}
    for one in files:
        group, label = _place(one, table_id)
        groups.setdefault(group, []).append((one, label))
    return here.show(
        "drafts",
        groups=groups,
        path=path,
        lines=[(line, line.lstrip().startswith(("--", "#"))) for line in files[path].splitlines()],
        revealed=builds.revealed_by_rows(build, stand_ins=True),
        may_reveal=request.user.holds(Role.GOVERNANCE),
    )


@require_POST
def download(request: Request, table_id: str) -> FileResponse:
    name, content = exports.download(table_or_404(table_id).pk, as_draft=False, include=["sql"], actor=request.user)
    return FileResponse(BytesIO(content), as_attachment=True, filename=name)


@require_POST
def bronze(request: Request, table_id: str) -> StreamingHttpResponse:
    stand_ins = request.POST.get("values") != "real"
    rows = builds.bronze_rows(table_or_404(table_id).pk, stand_ins=stand_ins, actor=request.user)
    headers = saved_as(f"{table_id}.csv")
    return StreamingHttpResponse(rows, content_type="text/csv; charset=utf-8", headers=headers)


def _place(path: str, table_id: str) -> tuple[str, str]:
    if path.startswith("dbt/"):
        return "dbt project", path.partition(f"/{table_id}/")[2]
    return "Migrations" if is_migration(path) else "Loading bronze", path.rpartition("/")[2]
