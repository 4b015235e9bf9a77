"""Starts a reconciliation, saves its result, and records what people say of its gap."""

from dataclasses import dataclass
from datetime import date

from django.utils import timezone

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.core.errors import Conflict, Forbidden, Invalid
from apps.core.validation import save_valid
from apps.jobs import services as jobs
from apps.metrics.approved_data import ApprovedData
from apps.metrics.catalog import Catalog
from apps.metrics.models import Explanation, Receipt, Reconciliation, ToleranceAcceptance
from apps.metrics.reconciliations import AWAITING, JudgedReconciliation, judge_all
from apps.metrics.table_metrics import TableMetrics
from seshat_engine.metrics.comparison import Reference, ReferenceComparison, Tolerance, require_meaningful

RECONCILING_ROLES = (Role.ANALYST, Role.DATA_OWNER)


@dataclass(frozen=True)
class ClaimedFigure:
    """An independent figure to reconcile with, and where it came from."""

    reference: Reference
    source: str
    dated: date
    tolerance: Tolerance


def start(metrics: TableMetrics, metric_id: str, claim: ClaimedFigure, *, actor: User) -> Reconciliation:
    actor.require(*RECONCILING_ROLES, to="reconcile a metric")
    actor.require_in_person(to="vouch for a reference")
    data, formula = metrics.data, metrics.catalog.formula(metric_id)
    data.fields.require_formula(formula)
    claim.reference.require_valid(formula, data.fields)
    require_meaningful(claim.tolerance, claim.reference)
    if claim.dated > timezone.localdate():
        raise Invalid("The reference is dated in the future. Give the day on which it was drawn up.")
    record = Reconciliation(
        metric=metrics.catalog.current[metric_id],
        formula_json=formula.to_plain(),
        submission=data.submission,
        snapshot=data.snapshot,
        looked_up_ids=data.looked_up_ids,
        looked_up_fingerprints=data.looked_up_fingerprints,
        source=claim.source.strip(),
        dated=claim.dated,
        tolerance_json=claim.tolerance.to_plain(),
        scope_json=claim.reference.scope.to_plain(),
        sealed_reference=data.seal(claim.reference),
        job=jobs.enqueue("metric_reconciliation", table_id=metrics.table.pk, actor=actor),
        requested_by=actor,
    )
    save_valid(record)
    details = {"id": metric_id, "name": record.metric.name, "source": record.source, "tolerance": str(claim.tolerance)}
    audit.record("metric.reference_given", actor=actor, subject=metrics.table, **details)
    return record


def repeat(metrics: TableMetrics, judged: JudgedReconciliation, *, actor: User) -> Reconciliation:
    """Reconciles again with the same reference and tolerance, against today's definition, map and data."""
    record = judged.record
    if judged.reference is None:
        raise Conflict(f"{judged.withheld} Give the reference again.")
    claim = ClaimedFigure(judged.reference, record.source, record.dated, judged.tolerance)
    return start(metrics, record.metric.key, claim, actor=actor)


def save_receipt(record: Reconciliation, data: ApprovedData, comparison: ReferenceComparison) -> None:
    """The caller holds the table's lock."""
    Receipt.objects.create(
        reconciliation=record,
        is_matched=comparison.is_matched,
        closeness=comparison.closeness,
        sealed_comparison=data.seal(comparison),
    )
    table = record.snapshot.table
    judged = next(one for one in judge_all(Catalog(table), data) if one.record == record)
    action = "tolerance_widened" if judged.widened_after else "matched" if comparison.is_matched else "not_matched"
    audit.record(f"metric.{action}", actor=None, subject=table, id=record.metric.key, name=record.metric.name)


def accept_tolerance(metrics: TableMetrics, judged: JudgedReconciliation, *, actor: User) -> None:
    actor.require_in_person(to="accept a wider tolerance")
    if refusal := judged.why_cannot_accept(actor):
        raise Forbidden(refusal)
    if judged.acceptance:
        return
    if judged.status != AWAITING:
        raise Conflict("This comparison does not wait for a second person. Reload the page to see how it stands.")
    ToleranceAcceptance.objects.create(reconciliation=judged.record, accepted_by=actor)
    details = {"id": judged.record.metric.key, "name": judged.record.metric.name, "tolerance": str(judged.tolerance)}
    audit.record("metric.tolerance_accepted", actor=actor, subject=metrics.table, **details)


def explain(metrics: TableMetrics, record: Reconciliation, text: str, *, actor: User) -> None:
    actor.require(*RECONCILING_ROLES, to="explain a gap")
    actor.require_in_person(to="explain a gap")
    save_valid(Explanation(reconciliation=record, text=text.strip(), author=actor))
    audit.record(
        "metric.gap_explained", actor=actor, subject=metrics.table, id=record.metric.key, name=record.metric.name
    )
