from apps.changes import measuring
from apps.changes.queueing import QUERY_REVIEW, SOURCE_CHECK
from apps.jobs.runner import Attempt, handles
from apps.workbench.actions.turn import turn_on
from apps.workbench.changes import desk_of
from apps.workbench.lookup import state_of


@handles(SOURCE_CHECK)
def check_source(attempt: Attempt) -> None:
    state = state_of(attempt.job.table_id)
    if state.rounds.in_force:  # otherwise the next approval queues it again
        for measurement in measuring.check_source(desk_of(state), attempt):
            with turn_on(state.table.pk):
                measurement.save()


@handles(QUERY_REVIEW)
def review_queries(attempt: Attempt) -> None:
    measurement = measuring.plan_queries(desk_of(state_of(attempt.job.table_id)), attempt)
    with turn_on(attempt.job.table_id):
        attempt.finish()
        measurement.save()
