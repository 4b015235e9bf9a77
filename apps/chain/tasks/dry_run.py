from apps.jobs.runner import JobAttempt, handles
from apps.sources.models import Table
from apps.workflow.editing import edit_table
from apps.workflow.state import TableState
from seshat_engine.dryrun import dry_run


@handles("dry_run")
def run_dry_run(attempt: JobAttempt) -> None:
    # Read under the lock: an edit that saw this job waiting, and so queued no other, has then been committed.
    with Table.locked(attempt.job.table_id) as table:
        state = TableState(table)
        snapshot, key, is_tried = state.draft.run.snapshot, state.dry_run_key, state.outcome is not None
    if snapshot is None or is_tried:
        return
    outcome = dry_run(snapshot.open(), state.draft.source_map, masked=state.masked, progress=attempt)
    with edit_table(table.pk):
        attempt.finish()
        table.dry_runs.get_or_create(
            key=key, defaults={"snapshot": snapshot, "outcome_json": outcome.model_dump_json()}
        )
