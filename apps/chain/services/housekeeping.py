"""Archiving a table, and bringing it back."""

from django.utils import timezone

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.chain.services import tables
from apps.chain.services.holds import SEARCH_JOB
from apps.exports.services import checks, late_pushes
from apps.feeds.missing_data import MissingData
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.reviews import services as reviews
from apps.reviews.models import Ending
from apps.workflow.editing import edit_table
from apps.workflow.state import TableState

ARCHIVING_ROLES = (Role.ANALYST, Role.ADMIN)
# A push may carry a revocation, and the search masks other tables, so neither is broken off.
JOBS_THAT_MUST_END = ("export", late_pushes.CHECK, SEARCH_JOB)
_JOBS_FOR_READERS = ("dry_run", "readings", "metric_values", checks.CHECK)


def archive(table_id: str, *, actor: User) -> None:
    actor.require(*ARCHIVING_ROLES, to="archive a table")
    with edit_table(table_id, even_if_archived=True) as state:
        if state.table.archived_at:
            return
        withdraw_review(state, "The table was archived.", actor=actor)
        for job in jobs_stopped_by_archiving(state):
            jobs.stop(job, actor=actor)
        state.table.archived_at = timezone.now()
        state.table.save(update_fields=["archived_at"])
        audit.record("table.archived", actor=actor, subject=state.table)


def bring_back(table_id: str, *, actor: User) -> None:
    actor.require(*ARCHIVING_ROLES, to="bring a table back")
    with edit_table(table_id, even_if_archived=True) as state:
        if state.table.archived_at:
            state.table.archived_at = None
            state.table.save(update_fields=["archived_at"])
            audit.record("table.brought_back", actor=actor, subject=state.table)
            if MissingData(state.table).stopped_job:
                tables.queue_profile(table_id, actor=actor)


def jobs_stopped_by_archiving(state: TableState) -> list[Job]:
    return [job for job in state.unfinished_jobs if job.kind not in (*JOBS_THAT_MUST_END, *_JOBS_FOR_READERS)]


def withdraw_review(state: TableState, reason: str, *, actor: User) -> None:
    if pending := state.rounds.pending:
        actor.require_in_person(to="withdraw this table's waiting review")
        reviews.end(pending, Ending.Kind.WITHDRAWN, reason=reason, actor=actor)
