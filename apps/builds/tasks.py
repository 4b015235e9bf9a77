from apps.builds import looked_up, sandbox
from apps.builds.models import WarehouseReconciliation
from apps.builds.services import job_steps, receipts, reconciling
from apps.builds.services.job_steps import current_build, saving_result
from apps.builds.tolerances import widest_tolerance
from apps.core.errors import Conflict
from apps.jobs.runner import JobAttempt, handles
from apps.sources.models import Connection
from apps.sources.read_slots import read_slot
from seshat_engine.sql.reconciliation.live import reconcile
from seshat_engine.sql.reconciliation.model import AmountTolerance
from seshat_engine.sql.rehearsal.proposals import propose_tests
from seshat_engine.sql.rehearsal.run import rehearse


@handles("checkpoint")
def look_for_collisions(attempt: JobAttempt) -> None:
    wanted = attempt.job.arguments["connection"]
    connection = Connection.objects.filter(pk=wanted).first()
    if wanted and connection is None:
        raise Conflict("The connection was removed before this began. Choose another.")
    job_steps.check_collisions(current_build(attempt), connection, attempt)


@handles("test_proposals")
def propose(attempt: JobAttempt) -> None:
    build = current_build(attempt)
    attempt.report("Making up a case for each rule")
    tests = propose_tests(build.blueprint)
    with saving_result(build):
        attempt.finish()
        receipts.save_proposals(build, tests)


@handles("test_run")
def run_tests(attempt: JobAttempt) -> None:
    job_steps.run_due_tests(current_build(attempt), attempt)


@handles("rehearsal")
def rehearse_drafts(attempt: JobAttempt) -> None:
    job_steps.prepare_drafts(attempt)
    build = current_build(attempt)
    drafts = build.drafts
    rehearsal = rehearse(sandbox.checked_url(), drafts, build.snapshot.open(), attempt, first=build.rehearsed_first)
    with saving_result(build):
        attempt.finish()
        receipts.save_rehearsal(build, rehearsal, actor=job_steps.requester(attempt))


@handles("reconciliation")
def reconcile_warehouse(attempt: JobAttempt) -> None:
    build, terms = current_build(attempt), WarehouseReconciliation.objects.get(pk=attempt.job.arguments["terms"])
    if terms.submission_id != build.submission.pk:
        raise Conflict("Another revision was approved before this began. Deploy its drafts, then reconcile again.")
    blueprint, asked = build.blueprint, AmountTolerance(amount=terms.plain_tolerance)
    snapshot = build.snapshot.open() if blueprint.is_upload and not build.snapshot.is_gone else None
    others, newest = looked_up.as_approved_today(build.submission), looked_up.newer_uploads(build.submission)
    with read_slot(terms.connection):
        widest = widest_tolerance(build.table.pk)
        measured = reconcile(
            terms.connection.url,
            blueprint,
            asked,
            attempt,
            snapshot=snapshot,
            widest=widest,
            others=others,
            newest=newest,
        )
    with saving_result(build):
        attempt.finish()
        reconciling.save_finding(build, terms, measured)
