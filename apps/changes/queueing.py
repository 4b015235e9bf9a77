"""When the desk's jobs are queued. A table with no contract and no control totals never gets one unasked."""

from apps.accounts.models import User
from apps.changes.models import Statement
from apps.jobs import services as jobs
from apps.jobs.models import Job, State
from apps.profiling.models import ProfileRun
from apps.reviews.models import Approval

SOURCE_CHECK, QUERY_REVIEW = "source_check", "query_review"


def queue(kind: str, table_id: str, actor: User | None) -> Job:
    """A job measures whatever is current when it starts, so one that is waiting serves any number of edits."""
    waiting = Job.objects.filter(table_id=table_id, kind=kind, state=State.QUEUED).first()
    return waiting or jobs.enqueue(kind, table_id=table_id, actor=actor)


def after_profile(instance: ProfileRun, created: bool, **_: object) -> None:
    if created:
        _check_again(instance.table_id)


def after_approval(instance: Approval, **_: object) -> None:
    _check_again(instance.submission.table_id)


def _check_again(table_id: str) -> None:
    if Statement.objects.filter(table_id=table_id, topic__in=["contract", "totals"]).exists():
        queue(SOURCE_CHECK, table_id, None)
