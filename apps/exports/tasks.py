from copy import copy

from apps.core.errors import Conflict
from apps.exports.models import Export, HandEdit, Repository
from apps.exports.parts import parts_named
from apps.exports.services import checks, commits, late_pushes
from apps.exports.services.exporting import commits_for, going_along, queue_revocations
from apps.jobs.runner import JobAttempt, handles
from apps.workflow.editing import edit_table
from apps.workflow.state import state_of
from seshat_engine.errors import InputError
from seshat_engine.exports.git.plan import EditedByHand


@handles("export")
def export_table(attempt: JobAttempt) -> None:
    job = attempt.job
    repository = Repository.objects.filter(pk=job.arguments["repository"]).first()
    if repository is None:
        raise Conflict("The repository was removed before this export began. Choose another.")
    actor, include = job.requested_by, job.arguments.get("include", ())
    assert actor, "only people and their tokens ask for exports"
    asked = {name: job.arguments.get(name, False) for name in ("as_draft", "only_revocation")}
    for other in going_along(state_of(job.table_id), asked["as_draft"], include, actor=actor) if include else ():
        with other.named_in_refusals():
            for part in parts_named(include):
                part.prepare(_AttemptOn(other.table_id, attempt))
    for part in parts_named(include):
        part.prepare(attempt)
    # What to push is read under the lock, so the last job to push has the latest state.
    with commits.export_lock(repository):
        commits_to_push = commits_for(job.table_id, repository, include=include, actor=actor, **asked)
        paths = job.arguments.get("overwrite", ())
        try:
            for planned in commits_to_push:
                _record(commits.commit(planned, repository, may_overwrite=paths, actor=actor, progress=attempt))
        except InputError as failure:
            if isinstance(failure, EditedByHand):
                HandEdit.objects.update_or_create(job=job, defaults={"paths": failure.paths})
            if repository.exports.filter(table=job.table_id).exists():  # what was exported may be gone or changed
                checks.queue_check(job.table_id, repository, actor=actor)
            raise


class _AttemptOn(JobAttempt):
    """An export's attempt as a part sees it while it prepares a table that goes along."""

    def __init__(self, table_id: str, attempt: JobAttempt) -> None:
        super().__init__(copy(attempt.job))
        self.job.table_id, self._attempt = table_id, attempt

    def report(self, stage: str, done: int = 0, total: int | None = None) -> None:
        self._attempt.report(f"{self.job.table_id}: {stage}", done, total)

    @property
    def is_cancelled(self) -> bool:
        return self._attempt.is_cancelled


@handles(checks.CHECK)
def check_repository(attempt: JobAttempt) -> None:
    repository = Repository.objects.get(pk=attempt.job.arguments["repository"])
    with commits.export_lock(repository):
        checks.check_branch(repository, attempt)


@handles(late_pushes.CHECK)
def record_late_push(attempt: JobAttempt) -> None:
    if export := late_pushes.landed(attempt):
        with commits.export_lock(export.repository):
            if not late_pushes.is_overtaken(export, attempt):
                _record([export])


def _record(exports: list[Export]) -> None:
    """A commit that has landed is recorded even if the job was cancelled meanwhile, or no revocation would find it."""
    for export in exports:
        table_id, repository, actor = export.table_id, export.repository, export.exported_by
        with edit_table(table_id, even_if_archived=True) as state:
            commits.record(export)
            in_force = state.rounds.in_force
            if export.state == "approved" and (in_force is None or in_force.submission != export.submission):
                queue_revocations(table_id, actor=actor)
            if export.state == "revoked" and export.branch != repository.branch:  # to learn whether it needs merging
                checks.queue_check(table_id, repository, actor=actor)
