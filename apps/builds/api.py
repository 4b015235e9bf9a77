from decimal import Decimal
from typing import Literal

from ninja import Router, Schema, Status

from apps.accounts.http import Request
from apps.builds.build import build_of
from apps.builds.services import reconciling, rehearsals
from apps.sources.connections import connection_named
from apps.workflow.api import Started
from apps.workflow.state import state_of, table_or_404
from seshat_engine.sql.rehearsal.quality import Check
from seshat_engine.sql.rehearsal.run import Rehearsal

router = Router()


class Terms(Schema):
    connection: str | None = None  # for an upload
    tolerance: Decimal = Decimal(0)


class BuildOut(Schema):
    revision: int
    digest: str
    hold: str | None  # why there is no SQL yet
    tests: dict[str, str]
    rehearsal: Literal["pending", "passed", "failed", "stale"]
    checks: list[Check]
    reconciliation: Literal[
        "pending", "stale", "matched", "unexplained", "explained_pending_approval", "accepted_by_authority"
    ]


@router.get("/{slug:table_id}/build", response=BuildOut)
def read_build(request: Request, table_id: str) -> dict[str, object]:
    build = build_of(state_of(table_id))
    last = build.rehearsal
    return {
        "revision": build.blueprint.revision,
        "digest": build.submission.digest,
        "hold": build.why_no_sql or None,
        "tests": {str(saved): saved.state for saved in build.tests},
        "rehearsal": last.state if last else "pending",
        "checks": last.result.checks if last and last.state != "stale" and isinstance(last.result, Rehearsal) else [],
        "reconciliation": build.last_reconciliation.state if build.last_reconciliation else "pending",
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
