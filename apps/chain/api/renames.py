from datetime import datetime
from typing import Annotated
from uuid import UUID

from ninja import Field, Router, Schema, Status

from apps.accounts.http import Request
from apps.chain.pages.renames.pairs import left_columns
from apps.chain.services import renames
from apps.core.errors import Invalid
from apps.core.input_limits import MAX_INTEGER
from apps.workflow.state import state_of, table_or_404
from seshat_engine import limits

router = Router()

_Name = Annotated[str, Field(max_length=limits.LONGEST_NAME)]


class RenamePair(Schema):
    old: _Name
    new: _Name


class RenamesIn(Schema):
    renames: list[RenamePair] = Field(max_length=limits.COLUMNS.default)


class RenameToUndo(Schema):
    id: int = Field(ge=1, le=MAX_INTEGER)


class RenameOut(RenamePair):
    id: int
    declared_by: str = Field(alias="declared_by.username")
    created_at: datetime
    is_carried: bool = Field(description="False until a profile has carried it into the map.")


class RenameCandidate(Schema):
    name: str
    fact: str
    is_recommended: bool


class ColumnThatLeft(Schema):
    name: str
    candidates: list[RenameCandidate]


class TableRenames(Schema):
    declared: list[RenameOut]
    left: list[ColumnThatLeft]


class RenameJob(Schema):
    job: UUID | None = Field(description="The profile that finishes the work. Null if none is needed.")


@router.get("/{slug:table_id}/renames", response=TableRenames)
def list_renames(request: Request, table_id: str) -> dict[str, object]:
    state = state_of(table_id)
    return {"declared": state.table.renames.select_related("declared_by"), "left": left_columns(state)}


@router.post("/{slug:table_id}/renames/declare", response={202: RenameJob})
def declare_renames(request: Request, table_id: str, body: RenamesIn) -> Status[RenameJob]:
    renames.require_declarer(request.user)
    pairs = {one.old: one.new for one in body.renames}
    if len(pairs) < len(body.renames):
        raise Invalid("A column is listed twice. Give each one new name.")
    job = renames.declare(table_or_404(table_id).pk, pairs, actor=request.user)
    return Status(202, RenameJob(job=job.pk if job else None))


@router.post("/{slug:table_id}/renames/undo", response={202: RenameJob})
def undo_rename(request: Request, table_id: str, body: RenameToUndo) -> Status[RenameJob]:
    job = renames.undo(table_or_404(table_id).pk, body.id, actor=request.user)
    return Status(202, RenameJob(job=job.pk if job else None))
