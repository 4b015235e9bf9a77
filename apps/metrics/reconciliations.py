"""The state of a metric's reconciliations: current or stale, and whether their figures may be shown."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from django.db.models import QuerySet

from apps.accounts.models import User
from apps.metrics.approved_data import ApprovedData
from apps.metrics.catalog import Catalog
from apps.metrics.looked_up_data import looked_up_by
from apps.metrics.models import Receipt, Reconciliation, ToleranceAcceptance
from apps.reviews.rules import REVIEWER_ROLES
from apps.sources.models import Table
from seshat_engine.errors import InputError
from seshat_engine.metrics.comparison import (
    NOTHING_TO_COMPARE,
    WIDEST_PERCENT,
    Reference,
    ReferenceComparison,
    Tolerance,
)
from seshat_engine.metrics.definitions import MetricFormula

AWAITING = "awaits a second person"


def _records(table: Table) -> QuerySet[Reconciliation]:
    related = ("metric__definition", "snapshot", "receipt", "job", "submission__revision")
    people = ("requested_by", "acceptance__accepted_by")
    heavy = ("sealed_reference", "receipt__sealed_comparison", "submission__bundle_text")
    found = Reconciliation.objects.filter(metric__definition__table=table).select_related(*related, *people)
    return found.defer(*heavy, "submission__revision__document")


def data_of(record: Reconciliation, masked: frozenset[str]) -> ApprovedData:
    others = looked_up_by(record.submission, record.looked_up_ids) if record.looked_up_ids else ()
    return ApprovedData(record.submission, record.snapshot, masked, looked_up=others)


def judge_all(catalog: Catalog, data: ApprovedData | None) -> list["JudgedReconciliation"]:
    """A table's reconciliations, the latest first."""
    judged: list[JudgedReconciliation] = []
    for record in _records(catalog.table):
        judged.append(JudgedReconciliation(record, catalog, data, judged[-1] if judged else None))
    return judged[::-1]


@dataclass(frozen=True, eq=False)
class JudgedReconciliation:
    """A reconciliation, judged against today's definitions, approval and snapshot."""

    record: Reconciliation
    catalog: Catalog
    current_data: ApprovedData | None
    previous: "JudgedReconciliation | None" = field(repr=False)  # the table's one before, of any metric

    @cached_property
    def data(self) -> ApprovedData:
        return data_of(self.record, self.current_data.masked if self.current_data else frozenset())

    @property
    def receipt(self) -> Receipt | None:
        return getattr(self.record, "receipt", None)

    @property
    def acceptance(self) -> ToleranceAcceptance | None:
        return getattr(self.record, "acceptance", None)

    @cached_property
    def formula(self) -> MetricFormula:
        return MetricFormula.model_validate(self.record.formula_json)

    @cached_property
    def tolerance(self) -> Tolerance:
        return Tolerance.model_validate(self.record.tolerance_json)

    @cached_property
    def stale_reasons(self) -> list[str]:
        if self.current_data is None:
            return ["No approval is in force."]
        key = self.record.metric.key
        is_same = key in self.catalog.current and self.catalog.formula(key).fingerprint == self.formula.fingerprint
        changes = {
            "The definition has changed.": not is_same,
            "Another map has been approved.": self.current_data.submission.pk != self.record.submission_id,
            "The data has changed.": self.current_data.snapshot.fingerprint != self.record.snapshot.fingerprint,
        }
        now = self.current_data.looked_up_fingerprints
        for table, then in sorted(self.record.looked_up_fingerprints.items()):
            changes[f"The data of {table} has changed."] = now.get(table, then) != then
        if reasons := [reason for reason, has_changed in changes.items() if has_changed]:
            return reasons
        return ["Its lines are gone, so it is not known how far each was out."] if self._closeness == "unknown" else []

    @property
    def status(self) -> str:
        if self.receipt is None:
            return "stopped" if self.record.job.is_finished else "pending"
        if self.stale_reasons:
            return "stale"
        if not self.is_within_tolerance:
            return "not matched"
        return AWAITING if self.widened_after and not self.acceptance else "matched"

    @property
    def is_within_tolerance(self) -> bool:
        """The first release let a line be far out, or matched nothing with nothing, so its word alone is not taken."""
        return bool(self.receipt and self.receipt.is_matched) and self._closeness in ("exact", "close")

    @property
    def faults(self) -> list[str]:
        """Why it is not within its tolerance."""
        if self.comparison is None or self.is_within_tolerance:
            return []
        too_far = f"A line is out by more than {WIDEST_PERCENT}% of their figure, which no tolerance allows."
        return self.comparison.faults or [too_far if self._closeness == "far" else NOTHING_TO_COMPARE]

    @cached_property
    def widened_after(self) -> "JudgedReconciliation | None":
        """The comparison that showed a gap under a narrower tolerance, if this one has a gap that its own covers."""
        if not (self.is_within_tolerance and self._closeness == "close"):
            return None
        for earlier in self._earlier_of_same_figures():
            if not self.tolerance.is_wider_than(earlier.tolerance):
                if earlier.acceptance:
                    return None
            elif earlier.receipt and not earlier.is_within_tolerance:
                return earlier
        return None

    def why_cannot_accept(self, person: User) -> str:
        if not person.holds(*REVIEWER_ROLES):
            return "Someone with the governance or the data owner role accepts a wider tolerance."
        if person.pk in self.widener_ids:
            return (
                "You compared with this tolerance, so another person has to accept it. If nobody else may, "
                "have an analyst make the comparison, and accept theirs."
            )
        return ""

    @cached_property
    def widener_ids(self) -> set[int]:
        """Who has used it on these figures. Otherwise one could accept one's own by having another compare again."""
        same = (one for one in self._earlier_of_same_figures() if not self.tolerance.is_wider_than(one.tolerance))
        ids = {one.record.requested_by_id for one in (self, *same)}
        is_anyone_left = any(one.holds(*REVIEWER_ROLES) and one.pk not in ids for one in self.catalog.table.readers)
        return ids if is_anyone_left else {self.record.requested_by_id}  # two people have still seen it

    def _earlier_of_same_figures(self) -> Iterator["JudgedReconciliation"]:
        """The latest first. A copy of the metric under another name has the same figures."""
        earlier, record = self.previous, self.record
        while earlier:
            is_same = earlier.record.metric.key == record.metric.key or earlier.formula == self.formula
            if is_same and not earlier.record.scope.span.within(record.scope.span).is_empty:
                yield earlier
            earlier = earlier.previous

    @cached_property
    def _closeness(self) -> str:
        receipt = self.receipt
        if receipt is None or not receipt.is_matched:
            return ""
        if receipt.closeness:
            return receipt.closeness
        if self.record.snapshot.is_gone:
            return "unknown" if self.tolerance.size else "exact"
        return self._open(receipt).closeness

    @cached_property
    def withheld(self) -> str:
        """Why its lines cannot be shown."""
        if self.current_data is None:
            return "Numbers are shown only while an approval is in force."
        if self.data.is_gone:
            why = "Data destroyed" if self.data.destroyed else "Its snapshot has expired"
            return f"{why}, and the figures with it."
        try:
            fields = self.data.fields
            fields.require_formula(self.formula)
            self._reference.require_valid(self.formula, fields)
        except InputError as refusal:
            return str(refusal)
        return ""

    @property
    def reference(self) -> Reference | None:
        return None if self.withheld else self._reference

    @cached_property
    def comparison(self) -> ReferenceComparison | None:
        if self.receipt is None or self.withheld:
            return None
        return self._open(self.receipt)

    def _open(self, receipt: Receipt) -> ReferenceComparison:
        return ReferenceComparison.model_validate_json(self.data.unseal(receipt.sealed_comparison))

    @cached_property
    def _reference(self) -> Reference:
        return Reference.model_validate_json(self.data.unseal(self.record.sealed_reference))
