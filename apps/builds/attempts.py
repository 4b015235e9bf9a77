"""Build jobs that ended with no result. Without them, a stage would go on reading pending, or stay green."""

from datetime import datetime

from apps.jobs.models import Job, State


def failure_after(result_at: datetime, table_id: str, kind: str) -> Job | None:
    """The last job that failed after a result was stored. A cancelled one casts no doubt on that result."""
    return Job.objects.filter(table_id=table_id, kind=kind, state=State.FAILED, finished_at__gt=result_at).last()


def last_if_fruitless(since: datetime, table_id: str, kind: str) -> Job | None:
    """The newest job, if it failed or was cancelled."""
    last = Job.objects.filter(table_id=table_id, kind=kind, created_at__gte=since).last()
    return last if last and last.state in (State.FAILED, State.CANCELLED) else None
