from typing import Annotated, Any, Literal

from django.db.models import QuerySet
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from apps.accounts.http import Request
from apps.chain.services import answers, maps, tables
from apps.core.input_limits import MAX_INTEGER
from apps.questions.models import Answer
from apps.sources.connections import connection_named
from apps.workflow.api import ConnectionName, Fingerprint, Started, stored_in
from apps.workflow.models import Stage, TableStatus
from apps.workflow.state import TableState, state_of, table_or_404
from seshat_engine.maps.outcome import Blocker
from seshat_engine.readers.catalog import split_table_name

router = Router()

_Note = Annotated[str, stored_in(Answer, "note")]


class NewTable(Schema):
    connection: ConnectionName
    table: str = Field(max_length=300)  # two of PostgreSQL's names, in quotes


class TableRow(Schema):
    id: str = Field(alias="table_id")
    stage: Stage
    owner: str = Field(alias="table.owner.username")
    row_count: int | None
    blocker: str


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
def list_tables(request: Request) -> QuerySet[TableStatus]:
    return TableStatus.objects.open_to(request.user).select_related("table__owner").order_by("table_id")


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
    working = bool(state.unfinished_jobs)  # read first: with no job running, what follows is complete
    if not state.is_profiled:
        waiting = Blocker(code="not_profiled", message="The table has not been profiled yet.")
        return Gate(status="OPEN", digest=None, blockers=[waiting], working=working, lookups=[])
    status: Literal["OPEN", "CLEARED"] = "CLEARED" if state.is_cleared else "OPEN"
    return Gate(
        status=status, digest=state.digest, blockers=state.gate_blockers, working=working, lookups=_lookups(state)
    )


def _lookups(state: TableState) -> list[GateLookup]:
    """The pins of the bundle that `state.digest` names."""
    if signed := state.signed:
        loose = {one.table_id for one in state.rounds.loose_pins(signed)}
        pinned = [pin.other for pin in signed.submission.pinned]
        return [GateLookup(table=one.table_id, digest=one.digest, approved=one.table_id not in loose) for one in pinned]
    blocked = state.lookup_blockers
    pins = state.reached.pins_beside({}) if state.is_profiled else []
    return [GateLookup(table=pin.table, digest=pin.digest, approved=pin.table not in blocked) for pin in pins]
