from itertools import compress
from typing import Annotated, Literal, cast
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Path, Router, Schema, Status, UploadedFile
from ninja.pagination import paginate

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.chain.services import delivering, named_people, tables
from apps.core.errors import Invalid
from apps.core.input_limits import MAX_FILLED_COLUMNS, MAX_INTEGER, MAX_LINES_LENGTH
from apps.jobs.models import Job, State
from apps.sources import deliveries
from apps.sources.connections import add_connection
from apps.sources.models import Connection, Delivery, Mode, Table
from apps.sources.read_choices import set_first_options
from apps.sources.upload_handler import ReceivedFile
from apps.workflow.access import require_table_access
from apps.workflow.api import Address, ConnectionName, Named, Started, UserNames, stored_in
from apps.workflow.state import table_or_404
from seshat_engine.limits import LONGEST_NAME
from seshat_engine.readers.inputs import MOST_HEADER_ROWS, ReadOptions, parse_lines
from seshat_engine.source import ADDED_COLUMNS, DELIVERY_COLUMN, FILE_COLUMN

router = Router()


class NewConnection(Schema):
    name: ConnectionName
    url: Address


class KnownConnection(Named):
    address: str


class NewUpload(Schema):
    table: Annotated[str, stored_in(Table, "id")] = Field("", pattern="^[a-z0-9_]*$")
    mode: Literal["replace", "append"] = "replace"
    sheet: str | None = Field(None, max_length=LONGEST_NAME)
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
        given = self.model_dump(exclude={"table", "mode"}) | lines | {"fill_down": self.fill_down or None}
        return ReadOptions.model_validate(given)


class Uploaded(Schema):
    id: UUID
    confirm_at: str
    job: UUID | None = Field(default=None, description="If the files were appended with nobody looking.")
    waits_because: str | None = Field(default=None, description="Why files to append wait for a person.")


class UploadConfirmation(Schema):
    id: Annotated[str, stored_in(Table, "id")] = Field("", description="For a new table.")
    file_column: bool = Field(False, description=f"For a new table: add the column `{FILE_COLUMN}`.")
    delivery_column: bool = Field(False, description=f"For a new table: add the column `{DELIVERY_COLUMN}`.")
    people: UserNames = Field([], description="For a new table: limit it to these people and you.")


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


@router.post("/uploads", response={201: Uploaded}, exclude_none=True)
def create_upload(request: Request, files: File[list[UploadedFile]], body: Form[NewUpload]) -> Status[Uploaded]:
    """Files for a new table, or for `table`. Unless they get a `job`, their uploader confirms them, at `confirm_at`."""
    require_table_access(request.user, table_id=body.table)
    meant_for = table_or_404(body.table) if body.table else None
    if body.mode == "append" and not (meant_for and meant_for.connection is None):
        raise Invalid("To append, give `table`, and one whose rows come from uploads.")
    options = body.options
    options.check_lines(len(files))
    delivery = deliveries.receive(
        cast(list[ReceivedFile], files), actor=request.user, meant_for=meant_for, mode=Mode(body.mode)
    )
    set_first_options(delivery, options, actor=request.user)
    reply = Uploaded(id=delivery.pk, confirm_at=settings.SITE_URL + delivery.get_absolute_url())
    match delivering.append_if_routine(delivery, actor=request.user) if body.mode == "append" else None:
        case Job() as job:
            reply.job = job.pk
        case str() as reason:
            reply.waits_because = reason
    return Status(201, reply)


@router.post("/uploads/{uuid:delivery_id}/confirm", response={202: Started})
def confirm_upload(request: Request, delivery_id: UUID, body: UploadConfirmation) -> Status[Started]:
    """Its uploader's word, in person, that the files are read correctly."""
    request.user.require(Role.ANALYST, to="say how a file is read")
    delivery = get_object_or_404(Delivery, pk=delivery_id)
    deliveries.require_uploader(delivery, request.user)
    added = list(compress(ADDED_COLUMNS, [body.file_column, body.delivery_column]))
    if delivery.meant_for_id is None:
        people = named_people.people_called(body.people)
        job = tables.add_uploaded_table(delivery, body.id, added=added, people=people, actor=request.user)
    elif delivery.confirmed_at is None and (added or body.people or body.id not in ("", delivery.meant_for_id)):
        raise Invalid(f"These files are for {delivery.meant_for_id}, so the body takes no settings for a new table.")
    else:
        job = delivering.confirm(delivery.meant_for_id, delivery, actor=request.user)
    return Status(202, Started(id=job.table_id, job=job.pk))


@router.post("/tables/{slug:table_id}/deliveries/{int:number}/take-back", response={202: Started})
def take_delivery_back(
    request: Request, table_id: str, number: Annotated[int, Path(ge=1, le=MAX_INTEGER)]
) -> Status[Started]:
    job = delivering.take_back(table_or_404(table_id).pk, number, actor=request.user)
    return Status(202, Started(id=table_id, job=job.pk))


@router.get("/jobs/{uuid:job_id}", response=JobStatus)
def read_job(request: Request, job_id: UUID) -> Job:
    return get_object_or_404(Job, pk=job_id)
