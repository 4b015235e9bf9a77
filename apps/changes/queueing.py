"""When the desk's jobs are queued. A table with no contract and no control totals never gets one unasked."""

from apps.accounts.models import User
from apps.changes.models import Statement
from apps.jobs import services as jobs
from apps.jobs.models import Job, State

SOURCE_CHECK, QUERY_REVIEW = "source_check", "query_review"


def queue(kind: str, table_id: str, actor: User | None) -> Job:
    """A job measures whatever is current when it starts, so one that is waiting serves any number of edits."""
    waiting = Job.objects.filter(table_id=table_id, kind=kind, state=State.QUEUED).first()
    return waiting or jobs.enqueue(kind, table_id=table_id, actor=actor)


def check_again(table_id: str) -> None:
    """After a new snapshot or a new approval."""
    if Statement.objects.filter(table_id=table_id, topic__in=["contract", "totals"]).exists():
        queue(SOURCE_CHECK, table_id, None)
