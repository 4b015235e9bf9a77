from apps.builds import receipts, reconciling, sandbox
from apps.builds.models import Reconciliation
from apps.core.errors import Conflict
from apps.engine.reconciliation import Tolerance, reconcile
from apps.engine.rehearsal import propose_tests, rehearse
from apps.jobs.runner import Attempt, handles
from apps.sources.models import Connection
from apps.sources.slots import read_slot
from apps.workbench.actions.build_jobs import current_build, get_ready, keeping, requester, run_due_tests, survey


@handles("checkpoint")
def look_for_collisions(attempt: Attempt) -> None:
    wanted = attempt.job.arguments["connection"]
    connection = Connection.objects.filter(pk=wanted).first()
    if wanted and connection is None:
        raise Conflict("The connection was removed before this began. Choose another.")
    survey(current_build(attempt), connection, attempt)


@handles("test_proposals")
def propose(attempt: Attempt) -> None:
    build = current_build(attempt)
    attempt.report("Making up a case for each rule")
    tests = propose_tests(build.blueprint)
    with keeping(build):
        attempt.finish()
        receipts.keep_proposals(build, tests)


@handles("test_run")
def run_tests(attempt: Attempt) -> None:
    run_due_tests(current_build(attempt), attempt)


@handles("rehearsal")
def rehearse_drafts(attempt: Attempt) -> None:
    get_ready(attempt)
    build = current_build(attempt)
    drafts = build.drafts
    rehearsal = rehearse(sandbox.checked_url(), drafts, build.snapshot.open(), attempt)
    with keeping(build):
        attempt.finish()
        receipts.keep_rehearsal(build, rehearsal, actor=requester(attempt))


@handles("reconciliation")
def reconcile_warehouse(attempt: Attempt) -> None:
    build, terms = current_build(attempt), Reconciliation.objects.get(pk=attempt.job.arguments["terms"])
    if terms.submission_id != build.submission.pk:
        raise Conflict("Another revision was approved before this began. Deploy its drafts, then reconcile again.")
    with read_slot(terms.connection):
        tolerance = Tolerance(amount=terms.plain_tolerance)
        measured = reconcile(terms.connection.url, build.blueprint, tolerance, attempt)
    with keeping(build):
        attempt.finish()
        reconciling.keep_finding(build, terms, measured)
