from apps.changes.desk import desk_of
from apps.changes.services import measuring
from apps.changes.services.queueing import QUERY_REVIEW, SOURCE_CHECK
from apps.jobs.runner import JobAttempt, handles
from apps.workflow.editing import edit_table
from apps.workflow.state import state_of


@handles(SOURCE_CHECK)
def check_source(attempt: JobAttempt) -> None:
    state = state_of(attempt.job.table_id)
    if state.rounds.in_force:  # otherwise the next approval queues it again
        for measurement in measuring.check_source(desk_of(state), attempt):
            with edit_table(state.table.pk):
                measurement.save()


@handles(QUERY_REVIEW)
def review_queries(attempt: JobAttempt) -> None:
    measurement = measuring.plan_queries(desk_of(state_of(attempt.job.table_id)), attempt)
    with edit_table(attempt.job.table_id):
        attempt.finish()
        measurement.save()
