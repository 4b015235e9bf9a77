from decimal import Decimal
from typing import Literal

from ninja import Field, Router, Schema, Status

from apps.accounts.http import Request
from apps.builds import states
from apps.builds.build import build_of
from apps.builds.services import incremental, reconciling, rehearsals
from apps.sources.connections import connection_named
from apps.workflow.api import ConnectionName, Started
from apps.workflow.state import state_of, table_or_404
from seshat_engine.sql.incremental.choice import candidates, refusals, why_not
from seshat_engine.sql.rehearsal.quality import Check
from seshat_engine.sql.rehearsal.scenarios import Scenario

router = Router()


class Terms(Schema):
    connection: ConnectionName | None = None  # for an upload
    tolerance: Decimal = Field(Decimal(0), ge=0, lt=10**12)


class BuildOut(Schema):
    revision: int
    digest: str
    hold: str | None  # why there is no SQL yet
    checkpoint: Literal["pending", "failed", "cancelled", "not_checked", "open", "done"]
    tests: dict[str, str]
    rehearsal: Literal["pending", "passed", "failed", "cancelled", "stale"]
    checks: list[Check]
    reconciliation: Literal[
        "pending",
        "failed",
        "cancelled",
        "stale",
        "matched",
        "unexplained",
        "explained_pending_approval",
        "accepted_by_authority",
    ]
    tolerance: str | None  # that the last reconciliation applied
    errors: dict[str, str]  # by stage, why its job failed


class IncrementalIn(Schema):
    column: str | None = Field(max_length=1_000)  # null for the full build alone


class OfferedColumn(Schema):
    column: str
    kind: str
    fact: str


class IncrementalOut(Schema):
    state: Literal["optional", "not_possible", "drafted", "open"]
    column: str | None
    reasons: list[str]  # why none can be drafted
    candidates: list[OfferedColumn]  # the recommended one first
    scenarios: list[Scenario]  # of the last rehearsal, unless it is stale


@router.get("/{slug:table_id}/incremental", response=IncrementalOut)
def read_incremental(request: Request, table_id: str) -> dict[str, object]:
    build = build_of(state_of(table_id))
    return {
        "state": states.incremental_state(build),
        "column": build.options.incremental_by or None,
        "reasons": refusals(build.blueprint),
        "candidates": [] if why_not(build.blueprint) else candidates(build.blueprint),
        "scenarios": build.rehearsal.scenarios if build.rehearsal else [],
    }


@router.put("/{slug:table_id}/incremental", response=IncrementalOut)
def choose_incremental(request: Request, table_id: str, body: IncrementalIn) -> dict[str, object]:
    incremental.choose_column(table_or_404(table_id).pk, body.column or "", actor=request.user)
    return read_incremental(request, table_id)


@router.get("/{slug:table_id}/build", response=BuildOut)
def read_build(request: Request, table_id: str) -> dict[str, object]:
    build = build_of(state_of(table_id))
    stages = {
        "checkpoint": states.checkpoint_state(build),
        "tests": states.due_tests_state(build),
        "rehearsal": states.rehearsal_state(build),
        "reconciliation": states.reconciliation_state(build),
    }
    due, reconciled = stages["tests"], build.last_reconciliation
    return {name: stage.name for name, stage in stages.items()} | {
        "revision": build.blueprint.revision,
        "digest": build.submission.digest,
        "hold": build.why_no_sql or None,
        "tests": {str(saved): due.name if saved.is_due and due.job else saved.state for saved in build.tests},
        "checks": build.rehearsal.checks if build.rehearsal else [],
        "tolerance": f"{reconciled.measured.tolerance.amount:f}" if reconciled else None,
        "errors": {name: stage.job.error for name, stage in stages.items() if stage.job and stage.job.error},
    }


@router.post("/{slug:table_id}/rehearsals", response={202: Started})
def rehearse(request: Request, table_id: str) -> Status[Started]:
    job = rehearsals.rehearse(table_or_404(table_id).pk, actor=request.user)
    return Status(202, Started(id=table_id, job=job.pk))


@router.post("/{slug:table_id}/reconciliations", response={202: Started})
def reconcile(request: Request, table_id: str, body: Terms) -> Status[Started]:
    table, connection = table_or_404(table_id), connection_named(body.connection) if body.connection else None
    job = reconciling.reconcile(table.pk, connection, body.tolerance, actor=request.user)
    return Status(202, Started(id=table_id, job=job.pk))
