from apps.changes.services.queueing import queue_source_check
from apps.jobs.runner import JobAttempt, handles
from apps.mapping.services import follow_profile, gold_names_of_others, revise
from apps.profiling.services import store_profile
from apps.sources.models import Table
from apps.sources.snapshots import taking_snapshot
from apps.workflow.editing import edit_table
from seshat_engine.maps.chain import recommend_map
from seshat_engine.profile.measure import profile_snapshot


@handles("profile")
def profile_table(attempt: JobAttempt) -> None:
    table = Table.objects.get(pk=attempt.job.table_id)
    with taking_snapshot(table, attempt) as snapshot:
        profile = profile_snapshot(snapshot.open(), progress=attempt)
        with edit_table(table.pk) as state:
            attempt.finish()
            snapshot.save()
            run = store_profile(table, profile, snapshot, actor=attempt.job.requested_by)
            if state.is_profiled and _is_untouched(table):
                # Start afresh: no work is lost, and new read options or a connected scaffold leave no stale columns.
                fresh = recommend_map(run.counts, table.pk, taken_names=gold_names_of_others(table))
                revise(state.draft, fresh, summary="Recommended again from the new profile.", author=None)
            else:
                follow_profile(run)
            queue_source_check(table.pk)


def _is_untouched(table: Table) -> bool:
    return not (table.decisions.exists() or table.revisions.exclude(author=None).exists())
