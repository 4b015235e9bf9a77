"""Starts a reconciliation, stores what it found, and records who explained and accepted a gap."""

from decimal import Decimal

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.builds.build import Build
from apps.builds.models import Acceptance, Finding, WarehouseExplanation, WarehouseReconciliation
from apps.builds.reconciliations import ReconciliationStatus, full_build_hash
from apps.builds.services.editing import edit_build
from apps.core.errors import Conflict, Forbidden, Invalid
from apps.core.validation import save_valid
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.reviews.rules import REVIEWER_ROLES
from apps.sources.models import Connection
from seshat_engine.sql.reconciliation.model import ReconciliationResult, state_of

_NEWER_DATA = "The table has been given newer data since the approved upload. Bronze was not shown to hold that."


def reconcile(
    table_id: str, connection: Connection | None = None, tolerance: Decimal = Decimal(0), *, actor: User
) -> Job:
    """A table from a warehouse is compared in that warehouse, so only an upload needs `connection`."""
    with edit_build(table_id) as build:
        actor.require(Role.ANALYST, to="reconcile a table")
        where = build.snapshot.connection or connection
        if where is None:
            raise Invalid("Choose the connection to the warehouse where the drafts were deployed.")
        where.require_open_to(actor)
        terms = WarehouseReconciliation(
            submission=build.submission, connection=where, tolerance=tolerance, requested_by=actor
        )
        save_valid(terms)
        details = {"connection": where.name, "tolerance": f"{tolerance:f}", "digest": build.submission.digest}
        audit.record("reconciliation.requested", actor=actor, subject=build.table, **details)
        return jobs.enqueue_once("reconciliation", table_id=build.table.pk, actor=actor, terms=terms.pk)


def save_finding(build: Build, terms: WarehouseReconciliation, measured: ReconciliationResult) -> None:
    newest = build.table.snapshots.latest("created_at")
    if build.blueprint.is_upload and newest.fingerprint != (measured.newer_upload or build.snapshot.fingerprint):
        measured = measured.model_copy(update={"limits": [*measured.limits, _NEWER_DATA]})
    sql_hash = full_build_hash(build.drafts_under_test)
    Finding.objects.create(reconciliation=terms, measured=measured.to_plain(), sql_hash=sql_hash)
    audit.record(
        "reconciliation.measured",
        actor=terms.requested_by,
        subject=build.table,
        state=state_of(measured),
        tolerance=f"{measured.tolerance.amount:f}",
        gaps=len(measured.gaps),
        evidence=measured.evidence_hash,
    )


def explain_gap(table_id: str, text: str, *, seen_finding: int, actor: User) -> None:
    with edit_build(table_id) as build:
        actor.require(Role.ANALYST, *REVIEWER_ROLES, to="explain a gap")
        actor.require_in_person(to="explain a gap")
        now = _with_open_gap(build)
        if now.finding.pk != seen_finding:
            raise Conflict("The table was reconciled again after you opened this page. Read the new result first.")
        save_valid(
            WarehouseExplanation(finding=now.finding, text=text.strip(), author=actor, signed_as=actor.full_name)
        )
        audit.record("reconciliation.explained", actor=actor, subject=build.table, evidence=now.measured.evidence_hash)


def accept_gap(table_id: str, note: str, *, seen_explanation: int, actor: User) -> None:
    with edit_build(table_id) as build:
        actor.require(*REVIEWER_ROLES, to="accept an explanation")
        actor.require_in_person(to="accept an explanation")
        now = _with_open_gap(build)
        if now.explanation is None or now.explanation.pk != seen_explanation:
            raise Conflict("The result or its explanation changed after you opened this page. Read them again.")
        if refusal := now.why_cannot_accept(actor):
            raise Forbidden(refusal)
        role = next(role for role in REVIEWER_ROLES if actor.holds(role))
        signature = {"accepted_by": actor, "signed_as": actor.full_name, "role": role}
        save_valid(Acceptance(explanation=now.explanation, note=note.strip(), **signature))
        audit.record("reconciliation.accepted", actor=actor, subject=build.table, evidence=now.measured.evidence_hash)


def _with_open_gap(build: Build) -> ReconciliationStatus:
    if build.last_reconciliation and build.last_reconciliation.is_stale:
        raise Conflict(build.last_reconciliation.stale_reason)
    if build.current_reconciliation is None or build.current_reconciliation.is_settled:
        raise Conflict("The approval in force has no open gap. Reload the page to see how it stands.")
    return build.current_reconciliation
