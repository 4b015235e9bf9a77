"""The slow parts of a build. No lock is held while they run, so the approval is checked before and after."""

from collections.abc import Iterator
from contextlib import contextmanager

from apps.accounts.models import User
from apps.builds import sandbox
from apps.builds.build import Build, build_of
from apps.builds.services import checkpoints, receipts
from apps.builds.services.editing import edit_build
from apps.core.errors import Conflict
from apps.jobs.runner import JobAttempt
from apps.sources.models import Connection, Table
from apps.workflow.state import TableState
from seshat_engine.sql.rehearsal.test_runner import run_tests


def current_build(attempt: JobAttempt) -> Build:
    with Table.locked(attempt.job.table_id) as table:
        return build_of(TableState(table))


@contextmanager
def saving_result(build: Build) -> Iterator[None]:
    """The transaction in which a job saves its result. Refuses if another approval is in force by now."""
    with edit_build(build.table.pk) as now:
        if now.submission != build.submission:
            raise Conflict("Another revision was approved while this ran, so its result was dropped. Start it again.")
        yield


def requester(attempt: JobAttempt) -> User:
    assert attempt.job.requested_by, "only people and their tokens start a build"
    return attempt.job.requested_by


def check_collisions(build: Build, connection: Connection | None, attempt: JobAttempt) -> None:
    if connection:  # for an upload, a colleague may have chosen it
        connection.require_open_to(requester(attempt))
    attempt.report("Looking for collisions")
    found = checkpoints.find_collisions(build, connection)
    with saving_result(build):
        found.save()


def run_due_tests(build: Build, attempt: JobAttempt) -> None:
    if not build.tests:
        return
    url = sandbox.checked_url() if sandbox.exists() else ""  # first, since the server's version decides what is due
    if due := build.due_tests:
        sandbox.require()
        results = run_tests(url, build.drafts_under_test, [saved.test for saved in due], attempt)
        with saving_result(build):
            receipts.save_results(build, list(zip(due, results, strict=True)), actor=requester(attempt))


def prepare_drafts(attempt: JobAttempt) -> None:
    """Runs the collision check and the due tests: all that the drafts wait for that needs no person."""
    build = current_build(attempt)
    if build.collision_check is None:
        check_collisions(build, build.connection, attempt)
    run_due_tests(build, attempt)
