"""The state of a metric's reconciliations: current or stale, and whether their figures may be shown."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import QuerySet

from apps.metrics.approved_data import ApprovedData
from apps.metrics.catalog import Catalog
from apps.metrics.models import Receipt, Reconciliation
from apps.sources.models import Table
from seshat_engine.errors import InputError
from seshat_engine.metrics.comparison import Reference, ReferenceComparison, Tolerance
from seshat_engine.metrics.definitions import MetricFormula


def reconciliations_of(table: Table) -> QuerySet[Reconciliation]:
    related = ("metric__definition", "snapshot", "receipt", "job", "requested_by", "submission__revision")
    heavy = ("sealed_reference", "receipt__sealed_comparison", "submission__bundle_text")
    found = Reconciliation.objects.filter(metric__definition__table=table).select_related(*related)
    return found.defer(*heavy, "submission__revision__document")


@dataclass(frozen=True)
class JudgedReconciliation:
    """A reconciliation, judged against today's definitions, approval and snapshot."""

    record: Reconciliation
    catalog: Catalog
    current_data: ApprovedData | None

    @property
    def data(self) -> ApprovedData:
        masked = self.current_data.masked if self.current_data else frozenset()
        return ApprovedData(self.record.submission, self.record.snapshot, masked)

    @property
    def receipt(self) -> Receipt | None:
        return getattr(self.record, "receipt", None)

    @property
    def formula(self) -> MetricFormula:
        return MetricFormula.model_validate(self.record.formula_json)

    @property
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
        return [reason for reason, has_changed in changes.items() if has_changed]

    @property
    def status(self) -> str:
        if self.receipt is None:
            return "stopped" if self.record.job.is_finished else "pending"
        if self.stale_reasons:
            return "stale"
        return "matched" if self.receipt.is_matched else "not matched"

    @cached_property
    def withheld(self) -> str:
        """Why its lines cannot be shown."""
        if self.current_data is None:
            return "Numbers are shown only while an approval is in force."
        if self.record.snapshot.is_gone:
            why = "Data destroyed" if self.record.snapshot.is_destroyed else "Its snapshot has expired"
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
        return ReferenceComparison.model_validate_json(self.data.unseal(self.receipt.sealed_comparison))

    @cached_property
    def _reference(self) -> Reference:
        return Reference.model_validate_json(self.data.unseal(self.record.sealed_reference))
