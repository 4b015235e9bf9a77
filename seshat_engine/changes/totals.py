"""Reconciliation as a packet cites it: from a stored run on the warehouse, or from a source's control totals."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from pydantic import Field

from seshat_engine.changes.findings import PacketFinding, gap
from seshat_engine.changes.form_records import FormRecord, form_field, required_text, same_person
from seshat_engine.dryrun.silver import silver_relation
from seshat_engine.errors import InputError
from seshat_engine.record import Record
from seshat_engine.snapshot import SnapshotFile
from seshat_engine.sql.blueprint import Blueprint
from seshat_engine.sql.reconciliation.model import (
    ALL_ROWS,
    NO_DATE,
    AmountTolerance,
    GapAcceptance,
    GapExplanation,
    ReconciliationResult,
    State,
)


class ControlTotal(FormRecord):
    window: str = required_text("Window", f"A month such as 2024-03, or “{ALL_ROWS}”.")
    measure: str = form_field("Measure", "Its silver name. Leave it blank for a count of rows.")
    total: Decimal = Field(title="Total", description="As the source's own books give it.")


class Control(Record):
    window: str
    name: str
    expected: str
    actual: str
    agrees: bool


class CitedReconciliation(Record):
    basis: str
    digest: str
    tolerance: AmountTolerance
    exclusions: list[str]
    controls: list[Control]
    mismatches: list[str]
    explanation: GapExplanation | None = None
    acceptance: GapAcceptance | None = None

    @property
    def state(self) -> State:
        if not self.mismatches:
            return "matched"
        if self.explanation is None:
            return "unexplained"
        is_accepted = self.acceptance and not same_person(self.acceptance.by, self.explanation.by)
        return "accepted_by_authority" if is_accepted else "explained_pending_approval"


def from_warehouse(
    run: ReconciliationResult, explanation: GapExplanation | None = None, acceptance: GapAcceptance | None = None
) -> CitedReconciliation:
    controls = []
    for window in run.windows:
        built = window.silver if window.gold is None else window.gold
        controls.append(_control(window.label, "rows", Decimal(window.accepted), Decimal(built), Decimal(0)))
        controls += [
            _control(window.label, name, total.source, total.gold, total.allowance(run.tolerance))
            for name, total in window.totals.items()
        ]
    return CitedReconciliation(
        basis=f"A stored run on the warehouse, with evidence hash {run.evidence_hash}",
        digest=run.digest,
        tolerance=run.tolerance,
        exclusions=[f"Rows that the map's filters drop: {sum(one.rejected for one in run.windows):,}", *run.limits],
        controls=controls,
        mismatches=[f"{one.window or ALL_ROWS}: {one.message}" for one in run.gaps],
        explanation=explanation,
        acceptance=acceptance,
    )


def against_controls(
    snapshot: SnapshotFile, blueprint: Blueprint, totals: Sequence[ControlTotal], tolerance: AmountTolerance
) -> CitedReconciliation:
    """Compares the cleaned approved snapshot with the totals that the source says it sent."""
    if snapshot.fingerprint != blueprint.bundle.provenance.snapshot_fingerprint:
        raise InputError("This is not the snapshot that was approved. Have the map approved on it first.")
    if unknown := {one.measure for one in totals} - {"", *blueprint.measures}:
        raise InputError(f"The map has no measure {min(unknown)!r}. Use one of its silver names.")
    found = _monthly(snapshot, blueprint)
    controls = []
    for one in totals:
        actual = sum(
            (sums[one.measure] for month, sums in found.items() if one.window in (month, ALL_ROWS)), Decimal(0)
        )
        slack = tolerance.amount if one.measure else Decimal(0)
        controls.append(_control(one.window, one.measure or "rows", one.total, actual, slack))
    windows = {one.window for one in totals}
    uncovered = [] if ALL_ROWS in windows else sorted(found.keys() - windows)
    differing = [one for one in controls if not one.agrees]
    return CitedReconciliation(
        basis="The source's control totals, against the approved snapshot",
        digest=blueprint.digest,
        tolerance=tolerance,
        exclusions=[f"Rows that the map's filters drop: {blueprint.outcome.dropped_rows:,}"],
        controls=controls,
        mismatches=[_mismatch(one) for one in differing]
        + [f"{month}: it has rows and no control total." for month in uncovered],
    )


def reconciliation_gaps(reconciled: CitedReconciliation | None, digest: str) -> Iterator[PacketFinding]:
    if reconciled is None or not (reconciled.controls or reconciled.mismatches):
        yield gap("evidence_missing", "quality_reviewer", "Nothing has been reconciled.")
    elif reconciled.digest != digest:
        yield gap("evidence_stale", "quality_reviewer", "The reconciliation is of another revision. Run it again.")
    elif reconciled.state == "unexplained":
        for mismatch in reconciled.mismatches:
            yield gap("reconciliation_unexplained", "transformation_owner", f"{mismatch} Nobody has explained this.")
    elif reconciled.state == "explained_pending_approval":
        yield gap("reconciliation_pending", "business_owner", "A second person has yet to accept the explanation.")


def _mismatch(control: Control) -> str:
    name = "the count of rows" if control.name == "rows" else control.name
    return f"{control.window}: {name} is {control.actual}, and the source says {control.expected}."


def _control(window: str, name: str, expected: Decimal, actual: Decimal, slack: Decimal) -> Control:
    agrees = abs(expected - actual) <= slack
    # Both to the same places, and to no more than either needs, so that the eye can compare them.
    places = max(len(f"{one:f}".partition(".")[2].rstrip("0")) for one in (expected, actual))
    shape = f",.{max(places, 2) if places else 0}f"
    return Control(window=window, name=name, expected=f"{expected:{shape}}", actual=f"{actual:{shape}}", agrees=agrees)


def _monthly(snapshot: SnapshotFile, blueprint: Blueprint) -> dict[str, dict[str, Decimal]]:
    """Each month's sums by measure, with its count of rows under the empty name."""
    day, measures = blueprint.plan.fact_date, blueprint.measures
    month = "NULL::text"
    if day:  # silver names and zones are from closed vocabularies, so they can be spelled out
        local = f"""timezone('{blueprint.plan.calendar_zone}', "{day.name}")"""
        month = f"""strftime({local if day.rule.type.kind == "timestamptz" else f'"{day.name}"'}, '%Y-%m')"""
    sums = "".join(f', coalesce(sum("{name}"), 0)' for name in measures)
    columns = [*measures, *([day.name] if day else blueprint.silver.key)]
    with silver_relation(snapshot, blueprint.source_map, columns=columns) as silver:
        rows = silver.aggregate(f"{month}, count(*){sums}").fetchall()
    return {label or NO_DATE: dict(zip(["", *measures], map(Decimal, rest), strict=True)) for label, *rest in rows}
