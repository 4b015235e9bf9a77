"""Writes to a reconciliation. The caller holds the table's lock."""

from decimal import Decimal

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.builds.build import Build
from apps.builds.models import Acceptance, Explanation, Finding, Reconciliation
from apps.builds.reconciled import Reconciled
from apps.core.errors import Conflict, Forbidden, Invalid
from apps.core.validation import save_valid
from apps.engine import reconciliation as engine
from apps.reviews.rules import REVIEWER_ROLES
from apps.sources.models import Connection


def fix_terms(build: Build, connection: Connection | None, tolerance: Decimal, *, actor: User) -> Reconciliation:
    """A table from a warehouse is compared in that warehouse, so only an upload needs `connection`."""
    actor.require(Role.ANALYST, to="reconcile a table")
    where = build.snapshot.connection or connection
    if where is None:
        raise Invalid("Choose the connection to the warehouse where the drafts were deployed.")
    where.require_open_to(actor)
    terms = Reconciliation(submission=build.submission, connection=where, tolerance=tolerance, requested_by=actor)
    save_valid(terms)
    details = {"connection": where.name, "tolerance": f"{tolerance:f}", "digest": build.submission.digest}
    audit.record("reconciliation.requested", actor=actor, subject=build.table, **details)
    return terms


def keep_finding(build: Build, terms: Reconciliation, measured: engine.Reconciliation) -> None:
    Finding.objects.create(reconciliation=terms, measured=measured.to_plain(), sql_hash=build.under_test.sql_hash)
    audit.record(
        "reconciliation.measured",
        actor=terms.requested_by,
        subject=build.table,
        state=engine.state_of(measured),
        gaps=len(measured.gaps),
        evidence=measured.evidence_hash,
    )


def explain(build: Build, text: str, *, seen_finding: int, actor: User) -> None:
    actor.require(Role.ANALYST, *REVIEWER_ROLES, to="explain a gap")
    actor.require_in_person(to="explain a gap")
    now = _with_open_gap(build)
    if now.finding.pk != seen_finding:
        raise Conflict("The table was reconciled again after you opened this page. Read the new result first.")
    save_valid(Explanation(finding=now.finding, text=text.strip(), author=actor, signed_as=actor.full_name))
    audit.record("reconciliation.explained", actor=actor, subject=build.table, evidence=now.measured.evidence_hash)


def accept(build: Build, note: str, *, seen_explanation: int, actor: User) -> None:
    actor.require(*REVIEWER_ROLES, to="accept an explanation")
    actor.require_in_person(to="accept an explanation")
    now = _with_open_gap(build)
    if now.explanation is None or now.explanation.pk != seen_explanation:
        raise Conflict("The result or its explanation changed after you opened this page. Read them again.")
    if bar := now.bar_to_accepting(actor):
        raise Forbidden(bar)
    role = next(role for role in REVIEWER_ROLES if actor.holds(role))
    signature = {"accepted_by": actor, "signed_as": actor.full_name, "role": role}
    save_valid(Acceptance(explanation=now.explanation, note=note.strip(), **signature))
    audit.record("reconciliation.accepted", actor=actor, subject=build.table, evidence=now.measured.evidence_hash)


def _with_open_gap(build: Build) -> Reconciled:
    if build.last_reconciled and build.last_reconciled.is_stale:
        raise Conflict("The drafts have changed since the warehouse was read. Deploy them, then reconcile again.")
    if build.reconciled is None or build.reconciled.is_settled:
        raise Conflict("The approval in force has no open gap. Reload the page to see how it stands.")
    return build.reconciled
