"""Reads a repository's main branch, which other people change too: they merge our branches, and edit our files."""

from django.utils import timezone

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.exports.copies import copies_in_git, copy_in
from apps.exports.models import BranchCheck, Export, Repository
from apps.jobs import services as jobs
from apps.jobs.runner import JobAttempt
from apps.reviews.rules import REVIEWER_ROLES
from apps.workflow.editing import edit_table
from apps.workflow.state import TableState
from seshat_engine.errors import InputError
from seshat_engine.exports.git.push import read_branch

CHECK = "repository_check"


def request_checks(table_id: str, *, actor: User) -> None:
    actor.require(Role.ANALYST, *REVIEWER_ROLES, to="check a repository")
    with edit_table(table_id, even_if_archived=True) as state:
        for copy in copies_in_git(state):
            queue_check(table_id, copy.repository, actor=actor)


def queue_check(table_id: str, repository: Repository, *, actor: User | None) -> None:
    jobs.enqueue_once(CHECK, table_id=table_id, actor=actor, **repository.job_arguments)


def check_branch(repository: Repository, attempt: JobAttempt) -> None:
    """The caller holds the export lock, so no export lands between the reading and the record of it."""
    table_id = attempt.job.table_id
    exports = list(Export.objects.filter(table=table_id, repository=repository))
    try:
        found = read_branch(repository.remote, table_id, [export.written for export in exports], progress=attempt)
    except InputError:
        with edit_table(table_id, even_if_archived=True) as state:
            known = copy_in(repository, state)
            _store(state, repository, known.on_main_branch, reads_cleared=known.reads_cleared, has_failed=True)
        raise
    export = None if found.export is None else exports[found.export]
    with edit_table(table_id, even_if_archived=True) as state:
        attempt.finish()
        if export and export.branch != repository.branch and export != copy_in(repository, state).on_main_branch:
            seen = {"repository": repository.name, "state": export.state, "digest": export.digest}
            audit.record("export.found_merged", actor=None, subject=state.table, into=repository.branch, **seen)
        _store(state, repository, export, reads_cleared=found.reads_cleared, has_failed=False)


def _store(state: TableState, repository: Repository, export: Export | None, **found: bool) -> None:
    fields = {"branch": repository.branch, "export": export, "checked_at": timezone.now(), **found}
    BranchCheck.objects.update_or_create(table=state.table, repository=repository, defaults=fields)
