"""How each stage of a build stands. Pages, the API and exports all read it here."""

from dataclasses import dataclass

from apps.builds.attempts import failure_after, last_if_fruitless
from apps.builds.build import Build
from apps.jobs.models import Job
from seshat_engine.sql.incremental.choice import refusals


@dataclass(frozen=True)
class StageState:
    name: str
    job: Job | None = None  # the one that failed or was cancelled, if the state is that job's

    @classmethod
    def of(cls, job: Job | None, otherwise: str) -> "StageState":
        return cls(job.state, job) if job else cls(otherwise)


def checkpoint_state(build: Build) -> StageState:
    """`pending`, `open`, `done`, `failed`, `cancelled`, or `not_checked` if no warehouse was looked at."""
    check = build.collision_check
    if check is None:
        return _without_result(build, "checkpoint")
    if build.open_collisions or build.sharing_fault:
        return StageState("open")
    failure = failure_after(check.created_at, build.table.pk, "checkpoint")
    return StageState.of(failure, "done" if check.connection else "not_checked")


def due_tests_state(build: Build) -> StageState:
    """Of the tests that have still to run: `pending`, `failed` or `cancelled`."""
    return _without_result(build, "test_run") if build.due_tests else StageState("pending")


def incremental_state(build: Build) -> str:
    """`optional`, `not_possible`, `drafted`, or `open` if the one that was chosen cannot be drafted any more."""
    is_refused = bool(refusals(build.blueprint))
    if build.options.incremental_by:
        return "open" if is_refused else "drafted"
    return "not_possible" if is_refused else "optional"


def rehearsal_state(build: Build) -> StageState:
    """`pending`, `passed`, `failed`, `cancelled` or `stale`."""
    last = build.rehearsal
    if last and last.state != "stale":
        return StageState(last.state)
    return _without_result(build, "rehearsal", "stale" if last else "pending")


def reconciliation_state(build: Build) -> StageState:
    """The last run's state, or else `pending`, `failed` or `cancelled`."""
    last = build.last_reconciliation
    if last and not last.is_stale:
        return StageState(last.state, last.later_failure)
    return _without_result(build, "reconciliation", "stale" if last else "pending")


def _without_result(build: Build, kind: str, otherwise: str = "pending") -> StageState:
    """Only jobs on these drafts count, so none from before the approval or the last choice."""
    return StageState.of(last_if_fruitless(build.drafted_at, build.table.pk, kind), otherwise)
