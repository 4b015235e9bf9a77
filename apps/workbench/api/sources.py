from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import Router, Schema, Status

from apps.accounts.http import Request
from apps.exports.models import Repository
from apps.exports.repositories import add_repository
from apps.jobs.models import Job, State
from apps.sources.connections import add_connection
from apps.sources.models import Connection

router = Router()


class Named(Schema):
    name: str


class NewConnection(Named):
    url: str


class NewRepository(Named):
    url: str
    branch: str = "main"


class JobStatus(Schema):
    state: State
    error: str


@router.post("/connections", response={201: Named})
def create_connection(request: Request, body: NewConnection) -> Status[Connection]:
    return Status(201, add_connection(body.name, body.url, actor=request.user))


@router.post("/repositories", response={201: Named})
def create_repository(request: Request, body: NewRepository) -> Status[Repository]:
    return Status(201, add_repository(body.name, body.url, body.branch, actor=request.user))


@router.get("/jobs/{uuid:job_id}", response=JobStatus)
def read_job(request: Request, job_id: UUID) -> Job:
    return get_object_or_404(Job, pk=job_id)
