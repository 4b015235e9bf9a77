from apps.jobs.runner import JobAttempt, handles
from apps.metrics.approved_data import ApprovedData
from apps.metrics.looked_up_data import looked_up_by
from apps.metrics.models import Reconciliation, Value
from apps.metrics.reconciliations import data_of
from apps.metrics.services.computing import compute, open_star
from apps.metrics.services.reconciling import save_receipt
from apps.metrics.services.trials import NEWER_DATA, try_until_one_runs
from apps.reviews.models import Submission
from apps.sources.models import Snapshot
from apps.workflow.editing import edit_table
from apps.workflow.state import TableState
from seshat_engine.metrics.comparison import Reference, Tolerance
from seshat_engine.metrics.definitions import MetricFormula
from seshat_engine.metrics.reconcile import reconcile
from seshat_engine.metrics.results import Query


@handles(NEWER_DATA)
def try_newer_data(attempt: JobAttempt) -> None:
    try_until_one_runs(attempt.job.table_id, attempt)


@handles("metric_values")
def compute_values(attempt: JobAttempt) -> None:
    named = attempt.job.arguments
    submission, snapshot = Submission.objects.get(pk=named["submission"]), Snapshot.objects.get(pk=named["snapshot"])
    data = ApprovedData(submission, snapshot, looked_up=looked_up_by(submission, named.get("looked_up")))
    asked = Value.objects.filter(job=attempt.job).values_list("sealed_query", flat=True)
    compute(data, [Query.model_validate_json(data.unseal(query)) for query in asked], attempt)
    try_until_one_runs(attempt.job.table_id, attempt)


@handles("metric_reconciliation")
def compare_with_reference(attempt: JobAttempt) -> None:
    record = Reconciliation.objects.get(job=attempt.job)
    data = data_of(record, TableState(record.snapshot.table).masked)
    formula = MetricFormula.model_validate(record.formula_json)
    tolerance = Tolerance.model_validate(record.tolerance_json)
    reference = Reference.model_validate_json(data.unseal(record.sealed_reference))
    compute(data, [Query.overall(formula)], attempt)  # the label needs the metric's own checks too
    with open_star(data, attempt) as star:
        comparison = reconcile(star, formula, reference, tolerance, data.fields, attempt)
    with edit_table(record.snapshot.table_id):
        attempt.finish()
        save_receipt(record, data, comparison)
