"""Every change to a table runs inside `edit_table`, which locks it and then updates all that depends on it."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress

from apps.core.errors import Gone
from apps.jobs import services as jobs
from apps.jobs.models import Queue, State
from apps.mapping.unpivot_masks import share_flags
from apps.questions.services import number_new_questions
from apps.reviews import services as reviews
from apps.sources.models import Table
from apps.workflow.inbox import refresh_inboxes
from apps.workflow.registry import all_hooks
from apps.workflow.state import TableState
from apps.workflow.status import status_of


@contextmanager
def edit_table(table_id: str, *, even_if_archived: bool = False) -> Iterator[TableState]:
    with edit_tables([table_id], even_if_archived=even_if_archived) as states:
        yield states[table_id]


@contextmanager
def edit_tables(table_ids: Collection[str], *, even_if_archived: bool = False) -> Iterator[dict[str, TableState]]:
    """One change to several tables. Those that look them up are locked and updated too."""
    with Table.locked_with_lookers(table_ids) as tables:
        for table_id in table_ids:
            if table_id not in tables:
                raise Gone(f"The table {table_id} has been removed.")
            if not even_if_archived:
                tables[table_id].require_not_archived()
        yield {table_id: TableState(tables[table_id]) for table_id in table_ids}
        # What a table reaches is updated before it, since a withdrawal there overtakes a submission here.
        for table in sorted(tables.values(), key=lambda table: len(table.ids_with_looked_up)):
            _update_after_change(TableState(table))


def refresh_tables(table_ids: Iterable[str]) -> None:
    """Updates these tables' statuses and inboxes, after an outside change that affects whom they wait for."""
    for table_id in table_ids:
        with suppress(Table.DoesNotExist), Table.locked(table_id) as table:  # it may have been removed meanwhile
            _update_after_change(TableState(table))


def _update_after_change(state: TableState) -> None:
    if not state.is_profiled:
        status_of(state).save()
        return
    share_flags(state.draft)
    number_new_questions(state.questions)
    pending = state.rounds.pending
    if pending and reviews.withdraw_if_overtaken(state.rounds, pending, state.content_hash):
        state = TableState(state.table)
    _queue_dry_run_if_missing(state)
    for app in all_hooks():
        app.after_change(state)
    status = status_of(state)
    status.save()
    refresh_inboxes(state, status)


def _queue_dry_run_if_missing(state: TableState) -> None:
    is_waiting = any(job.kind == "dry_run" and job.state == State.QUEUED for job in state.unfinished_jobs)
    if state.dry_run_key and state.outcome is None and not (is_waiting or state.is_destroyed):
        # The job runs whichever map is current when it starts, so one queued job serves any number of edits.
        jobs.enqueue("dry_run", table_id=state.table.pk, actor=None, queue=Queue.QUICK)
