from datetime import datetime
from typing import Annotated, Any, Literal

from django.db.models import QuerySet
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from apps.accounts.http import Request
from apps.chain.services import answers, maps, tables
from apps.core.input_limits import MAX_INTEGER
from apps.feeds.feed import JUDGING_JOB
from apps.questions.models import Answer
from apps.sources.connections import connection_named
from apps.workflow.api import ConnectionName, Fingerprint, Started, stored_in
from apps.workflow.models import Stage, TableStatus
from apps.workflow.state import TableState, state_of, table_or_404
from apps.workflow.status import status_of
from seshat_engine.maps.outcome import Blocker
from seshat_engine.readers.catalog import split_table_name

router = Router()

_Note = Annotated[str, stored_in(Answer, "note")]


class NewTable(Schema):
    connection: ConnectionName
    table: str = Field(max_length=300)  # two of PostgreSQL's names, in quotes


class TableRow(Schema):
    id: str = Field(alias="table_id")
    stage: Stage = Field(alias="current_stage")
    owner: str = Field(alias="table.owner.username")
    row_count: int | None
    blocker: str
    archived_at: datetime | None = Field(alias="table.archived_at")

    @staticmethod
    def resolve_blocker(status: TableStatus) -> str:
        return status.why_not_profiled or status.blocker


class RevisionNumber(Schema):
    revision: int


class MapAtRevision(Schema):
    revision: int = Field(ge=0, le=MAX_INTEGER)
    map: dict[str, Any]


class QuestionOut(Schema):
    id: str
    owner: str
    status: Literal["open", "answered"]
    text: str
    why: str
    subject: str
    sent_back: str | None = Field(description="The owner's reason, while the question waits for an analyst.")


class AnswerIn(Schema):
    confirm: Literal[True]
    note: _Note = ""
    subject: Fingerprint | None = None


class SendBackIn(Schema):
    reason: _Note
    subject: Fingerprint | None = None


class GateLookup(Schema):
    table: str
    digest: str = Field(description="The bundle of that table which this one pins.")
    approved: bool = Field(description="Whether that table has an approval in force with the rules relied on.")


class Gate(Schema):
    status: Literal["OPEN", "CLEARED"]
    digest: str | None
    blockers: list[Blocker]
    working: bool
    lookups: list[GateLookup] = Field([], description="Each table that the map reaches, in dependency order.")


@router.get("", response=list[TableRow])
@paginate
def list_tables(request: Request, archived: bool = False) -> QuerySet[TableStatus]:
    """The tables in use or, with `archived`, the archived ones."""
    statuses = TableStatus.objects.open_to(request.user).filter(table__archived_at__isnull=not archived)
    return statuses.with_profile_state().select_related("table__owner").order_by("table_id")


@router.post("", response={202: Started})
def create_table(request: Request, body: NewTable) -> Status[Started]:
    job = tables.add_warehouse_table(
        connection_named(body.connection), *split_table_name(body.table), actor=request.user
    )
    return Status(202, Started(id=job.table_id, job=job.pk))


@router.get("/{slug:table_id}/profile")
def read_profile(request: Request, table_id: str) -> dict[str, Any]:
    state = state_of(table_id)
    return state.landed_profile.to_plain() | ({"unpivoted": state.profile.to_plain()} if state.is_unpivoted else {})


@router.post("/{slug:table_id}/profile", response={202: Started})
def profile_again(request: Request, table_id: str) -> Status[Started]:
    """Reads the source again. While a profile is under way, this gives that job."""
    job = tables.profile_again(table_or_404(table_id).pk, actor=request.user)
    return Status(202, Started(id=table_id, job=job.pk))


@router.get("/{slug:table_id}/map", response=MapAtRevision)
def read_map(request: Request, table_id: str) -> MapAtRevision:
    draft = state_of(table_id).draft
    return MapAtRevision(revision=draft.revision.number, map=draft.source_map.to_plain())


@router.put("/{slug:table_id}/map", response=RevisionNumber)
def replace_map(request: Request, table_id: str, body: MapAtRevision) -> RevisionNumber:
    draft = maps.replace_map(table_or_404(table_id).pk, body.map, seen_revision=body.revision, actor=request.user)
    return RevisionNumber(revision=draft.revision.number)


@router.get("/{slug:table_id}/questions", response=list[QuestionOut])
def list_questions(request: Request, table_id: str) -> list[QuestionOut]:
    return [
        QuestionOut(
            id=item.id,
            owner=item.owner,
            status=item.status,
            text=item.wording.text,
            why=item.wording.why,
            subject=item.subject,
            sent_back=item.sent_back.note if item.sent_back else None,
        )
        for item in state_of(table_id).questions.items
        if item.status == "open" or item.status == "answered"
    ]


@router.post("/{slug:table_id}/questions/{slug:question_id}/answer")
def answer_question(request: Request, table_id: str, question_id: str, body: AnswerIn) -> dict[str, str]:
    answers.answer(table_or_404(table_id).pk, question_id, note=body.note, subject=body.subject, actor=request.user)
    return {}


@router.post("/{slug:table_id}/questions/{slug:question_id}/send-back")
def send_question_back(request: Request, table_id: str, question_id: str, body: SendBackIn) -> dict[str, str]:
    table = table_or_404(table_id)
    answers.send_back(table.pk, question_id, reason=body.reason, subject=body.subject, actor=request.user)
    return {}


@router.get("/{slug:table_id}/gate", response=Gate)
def read_gate(request: Request, table_id: str) -> Gate:
    state = state_of(table_id)
    # Read first: with no job running, what follows is complete.
    working = any(job.kind != JUDGING_JOB or _has_newer_data(state) for job in state.unfinished_jobs)
    if not state.is_profiled:
        waiting = Blocker(
            code="not_profiled", message=status_of(state).why_not_profiled or "The table has not been profiled yet."
        )
        return Gate(status="OPEN", digest=None, blockers=[waiting], working=working, lookups=[])
    status: Literal["OPEN", "CLEARED"] = "CLEARED" if state.is_cleared else "OPEN"
    return Gate(
        status=status, digest=state.digest, blockers=state.gate_blockers, working=working, lookups=_lookups(state)
    )


def _has_newer_data(state: TableState) -> bool:
    """Only then can a verdict bring a warning, for which a script that waits for the gate expects to have waited."""
    in_force = state.rounds.in_force
    return bool(in_force and in_force.submission.snapshot_id != state.draft.run.snapshot_id)


def _lookups(state: TableState) -> list[GateLookup]:
    """The pins of the bundle that `state.digest` names."""
    if signed := state.signed:
        loose = {one.table_id for one in state.rounds.loose_pins(signed)}
        pinned = [pin.other for pin in signed.submission.pinned]
        return [GateLookup(table=one.table_id, digest=one.digest, approved=one.table_id not in loose) for one in pinned]
    blocked = state.lookup_blockers
    pins = state.reached.pins_beside({}) if state.is_profiled else []
    return [GateLookup(table=pin.table, digest=pin.digest, approved=pin.table not in blocked) for pin in pins]
