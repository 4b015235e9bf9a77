from apps.engine.profile.measure import profile_snapshot
from apps.jobs.runner import Attempt, handles
from apps.mapping.services import follow_profile
from apps.profiling.services import store_profile
from apps.sources.models import Table
from apps.sources.snapshots import taking_snapshot
from apps.workbench.actions.turn import turn_on


@handles("profile")
def profile_table(attempt: Attempt) -> None:
    table = Table.objects.get(pk=attempt.job.table_id)
    with taking_snapshot(table, attempt) as snapshot:
        profile = profile_snapshot(snapshot.open(), progress=attempt)
        with turn_on(table.pk):
            attempt.finish()
            snapshot.save()
            follow_profile(store_profile(table, profile, snapshot, actor=attempt.job.requested_by))
