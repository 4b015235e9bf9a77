from typing import Annotated, cast
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Router, Schema, Status, UploadedFile
from ninja.pagination import paginate

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.core.input_limits import MAX_FILLED_COLUMNS, MAX_INTEGER, MAX_LINES_LENGTH
from apps.jobs.models import Job, State
from apps.sources import deliveries
from apps.sources.connections import add_connection
from apps.sources.models import Connection, Table
from apps.sources.read_choices import set_first_options
from apps.sources.upload_handler import ReceivedFile
from apps.workflow.access import require_table_access
from apps.workflow.api import Address, ConnectionName, Named, stored_in
from apps.workflow.state import table_or_404
from seshat_engine.limits import LONGEST_NAME
from seshat_engine.readers.inputs import MOST_HEADER_ROWS, ReadOptions, parse_lines

router = Router()


class NewConnection(Schema):
    name: ConnectionName
    url: Address


class KnownConnection(Named):
    address: str


class NewUpload(Schema):
    table: Annotated[str, stored_in(Table, "id")] = Field("", pattern="^[a-z0-9_]*$")
    header_row: int | None = Field(None, ge=0, le=MAX_INTEGER)
    header_rows: int | None = Field(None, ge=1, le=MOST_HEADER_ROWS)
    keep_footer: bool | None = None
    group_column: bool | None = None
    fill_merged: bool | None = None
    fill_down: list[Annotated[str, Field(max_length=LONGEST_NAME)]] = Field([], max_length=MAX_FILLED_COLUMNS)
    keep_lines: str = Field("", max_length=MAX_LINES_LENGTH, examples=["4, 7-9"])
    set_aside_lines: str = Field("", max_length=MAX_LINES_LENGTH)

    @property
    def options(self) -> ReadOptions:
        lines = {name: parse_lines(getattr(self, name)) or None for name in ("keep_lines", "set_aside_lines")}
        given = self.model_dump(exclude={"table"}) | lines | {"fill_down": self.fill_down or None}
        return ReadOptions.model_validate(given)


class Uploaded(Schema):
    id: UUID
    confirm_at: str


class JobStatus(Schema):
    state: State
    error: str


@router.post("/connections", response={201: Named})
def create_connection(request: Request, body: NewConnection) -> Status[Connection]:
    return Status(201, add_connection(body.name, body.url, actor=request.user))


@router.get("/connections", response=list[KnownConnection])
@paginate
def list_connections(request: Request) -> QuerySet[Connection]:
    return Connection.objects.all() if request.user.holds(Role.ADMIN) else Connection.objects.open_to(request.user)


@router.post("/uploads", response={201: Uploaded})
def create_upload(request: Request, files: File[list[UploadedFile]], body: Form[NewUpload]) -> Status[Uploaded]:
    """Files for a new table, or for `table`. The token's owner then confirms how they are read, at `confirm_at`."""
    require_table_access(request.user, table_id=body.table)
    meant_for = table_or_404(body.table) if body.table else None
    options = body.options
    options.check_lines(len(files))
    delivery = deliveries.receive(cast(list[ReceivedFile], files), actor=request.user, meant_for=meant_for)
    set_first_options(delivery, options, actor=request.user)
    return Status(201, Uploaded(id=delivery.pk, confirm_at=settings.SITE_URL + delivery.get_absolute_url()))


@router.get("/jobs/{uuid:job_id}", response=JobStatus)
def read_job(request: Request, job_id: UUID) -> Job:
    return get_object_or_404(Job, pk=job_id)
