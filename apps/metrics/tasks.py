from django.db import transaction

from apps.jobs.runner import JobAttempt, handles
from apps.metrics.approved_data import ApprovedData
from apps.metrics.models import Reconciliation, Value
from apps.metrics.services.computing import work_out
from apps.metrics.services.reconciling import save_receipt
from apps.reviews.models import Submission
from apps.sources.models import Snapshot
from apps.workflow.state import TableState
from seshat_engine.metrics.comparison import Reference, Tolerance
from seshat_engine.metrics.definitions import MetricFormula
from seshat_engine.metrics.reconcile import reconcile
from seshat_engine.metrics.results import Query
from seshat_engine.metrics.star import star_of


@handles("metric_values")
def work_out_values(attempt: JobAttempt) -> None:
    named = attempt.job.arguments
    basis = ApprovedData(Submission.objects.get(pk=named["submission"]), Snapshot.objects.get(pk=named["snapshot"]))
    asked = Value.objects.filter(job=attempt.job).values_list("sealed_query", flat=True)
    work_out(basis, [Query.model_validate_json(basis.unseal(query)) for query in asked], attempt)


@handles("metric_reconciliation")
def compare_with_reference(attempt: JobAttempt) -> None:
    record = Reconciliation.objects.get(job=attempt.job)
    basis = ApprovedData(record.submission, record.snapshot, TableState(record.snapshot.table).memo.masked)
    formula = MetricFormula.model_validate(record.formula_json)
    tolerance = Tolerance.model_validate(record.tolerance_json)
    reference = Reference.model_validate_json(basis.unseal(record.sealed_reference))
    work_out(basis, [Query.overall(formula)], attempt)  # the label needs the metric's own checks too
    with star_of(basis.snapshot.open(), basis.source_map, attempt) as star:
        comparison = reconcile(star, formula, reference, tolerance, basis.fields, attempt)
    with transaction.atomic():
        attempt.finish()
        save_receipt(record, basis, comparison)
