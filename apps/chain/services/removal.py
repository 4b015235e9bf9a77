"""Removing a table that was never signed."""

from datetime import datetime

from django.db import transaction

from apps.accounts.models import Role, User
from apps.chain.services.hold_sources import runs_with_rows
from apps.chain.services.housekeeping import JOBS_THAT_MUST_END, withdraw_review
from apps.core.errors import Conflict, Forbidden, Gone
from apps.jobs import services as jobs
from apps.mapping.models import TeamDefault
from apps.reviews.models import Approval
from apps.sources.models import Table
from apps.sources.setting_aside import set_aside
from apps.workflow.access import require_tables_open
from apps.workflow.editing import refresh_tables
from apps.workflow.registry import all_hooks
from apps.workflow.state import TableState
from seshat_engine.plurals import join_names

MAX_REASON_LENGTH = 500


def may_remove(table: Table, person: User) -> bool:
    return person.holds(Role.GOVERNANCE, Role.ADMIN) or (person.pk == table.owner_id and person.holds(Role.ANALYST))


def check_may_remove(table: Table, actor: User) -> None:
    if not may_remove(table, actor):
        raise Forbidden(f"Only {table.owner}, who added this table, governance or an admin can remove it.")


def objection_to_removing(state: TableState, person: User) -> str:
    """Why this person cannot remove the table as it is, with what to do. Empty if they can."""
    if Approval.objects.filter(submission__table=state.table).exists():
        return f"{state.table} has been signed, so it stays. Archive it instead."
    if lookers := tables_looking_up(state.table):
        shown = Table.objects.open_to(person).filter(pk__in=lookers)
        names = [*map(str, shown), *(["a table that is closed to you"] if len(shown) < len(lookers) else [])]
        return f"{state.table} is looked up by {join_names(names)}. Take those lookups out first, or archive it."
    if job := next((job for job in state.unfinished_jobs if job.kind in JOBS_THAT_MUST_END), None):
        return f"A job is under way that must not be broken off: {str(job).lower()}. Try again when it has ended."
    if (marked := _marked_by_people(state)) and not (person.holds(Role.GOVERNANCE) and not person.via_token):
        return (
            f"Someone marked {join_names(marked, limit=3)} as personal. Other tables are searched for those values, "
            "and removing this one ends that. Ask governance to remove it, in person."
        )
    return ""


def tables_looking_up(table: Table) -> list[str]:
    """The ids of the tables whose map looks this one up: the current map, or the one that is approved."""
    found = []
    for state in map(TableState, Table.objects.filter(looks_up__contains=[table.pk]).exclude(pk=table.pk)):
        approved = [state.rounds.standing.submission.revision] if state.rounds.standing else []
        if any(table.pk in revision.source_map.looks_up for revision in (state.draft.revision, *approved)):
            found.append(state.table.pk)
    return found


@transaction.atomic
def remove(table_id: str, *, reason: str = "", added_at: datetime | None = None, actor: User) -> None:
    """`added_at` tells the table that the person saw from a later one with its id."""
    for app in all_hooks():
        app.lock_for_removal(table_id)
    with Table.locked_with_lookers([table_id]) as locked:
        if (table := locked.pop(table_id, None)) is None:
            raise Gone(f"The table {table_id} has been removed.")
        require_tables_open(actor, [table_id])
        check_may_remove(table, actor)
        if added_at and added_at != table.created_at:
            raise Conflict(f"That table was removed already. This {table_id} was added since: look at it first.")
        state = TableState(table)
        if objection := objection_to_removing(state, actor):
            raise Conflict(objection)
        withdraw_review(state, "The table was removed.", actor=actor)
        for job in state.unfinished_jobs:
            jobs.stop(job, actor=actor)
        TeamDefault.objects.filter(revision__table=table).update(is_offered=False)
        for app in all_hooks():
            app.before_removal(table, actor)
        set_aside(table, reason=reason, actor=actor)
        refresh_tables(locked)


def _marked_by_people(state: TableState) -> list[str]:
    """The masked columns that the app did not find itself, and so would not find in another table."""
    if not state.is_profiled:
        return []
    runs = runs_with_rows().filter(table=state.table).defer("sealed_values", "drift_json")
    unproposed = {
        name
        for run in runs.iterator(chunk_size=20)
        for name in run.counts.by_name.keys() - run.counts.sensitive_columns
    }
    return sorted(state.masked & unproposed - state.draft.run.counts.sensitive_columns)
