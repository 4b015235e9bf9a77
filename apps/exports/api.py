from typing import Literal

from django.db.models import QuerySet
from ninja import Router, Schema, Status
from ninja.pagination import paginate

from apps.accounts.http import Request
from apps.exports.models import Repository
from apps.exports.services import exporting
from apps.exports.services.repositories import add_repository, repository_named
from apps.workflow.api import Named, Started
from apps.workflow.state import table_or_404

router = Router()


class NewRepository(Named):
    url: str
    branch: str = "main"


class KnownRepository(Named):
    branch: str


class ExportIn(Schema):
    repository: str
    include: list[Literal["sql", "metabase", "contract"]] = []
    draft: bool = False  # the current map, though an earlier revision is approved


@router.get("/repositories", response=list[KnownRepository])
@paginate
def list_repositories(request: Request) -> QuerySet[Repository]:
    return Repository.objects.all()


@router.post("/repositories", response={201: Named})
def create_repository(request: Request, body: NewRepository) -> Status[Repository]:
    return Status(201, add_repository(body.name, body.url, body.branch, actor=request.user))


@router.post("/tables/{slug:table_id}/exports", response={202: Started})
def export(request: Request, table_id: str, body: ExportIn) -> Status[Started]:
    table, repository = table_or_404(table_id), repository_named(body.repository)
    job = exporting.request_export(table.pk, repository, as_draft=body.draft, include=body.include, actor=request.user)
    return Status(202, Started(id=table.pk, job=job.pk))
