from celery import shared_task
from django.db.models import Exists, OuterRef, Q, Subquery

from apps.feeds import hooks, services
from apps.feeds.data_change import DataChange
from apps.feeds.feed import JUDGING_JOB, Feed
from apps.feeds.judging import Judging
from apps.feeds.models import Expectation
from apps.jobs.models import Job, State
from apps.jobs.runner import JobAttempt, handles
from apps.sources.columns import destroyed_names
from apps.sources.models import Table
from apps.workflow.editing import edit_table, refresh_tables
from apps.workflow.models import InboxItem
from apps.workflow.state import TableState


@handles(JUDGING_JOB)
def judge_what_is_due(attempt: JobAttempt) -> None:
    """Makes one judgement. Storing it is a change to the table, which queues the next one if more is due."""
    with Table.locked(attempt.job.table_id) as table:
        feed = Feed(TableState(table))
        due, basis = feed.due, _basis(feed)
    judged = Judging(DataChange(feed, due, attempt)).result() if due else None
    with edit_table(table.pk, even_if_archived=True) as state:
        attempt.finish()
        if judged and _basis(Feed(state)) == basis:
            services.store(judged)


def _basis(feed: Feed) -> object:
    """What must stay as it is for a judgement to hold. Newer data need not: that is judged next."""
    state = feed.state
    findings = [(one.pk, one.found.message) for one in feed.open_findings]
    destroyed = state.table.snapshots.filter(is_destroyed=True).count(), sorted(destroyed_names(state.table))
    return feed.latest, findings, feed.map.submission, state.masked, destroyed


@shared_task
def watch() -> None:
    """Tells owners of what comes with no change to a table: it is late, or its profile or its judging has stopped."""
    states = Job.objects.filter(table_id=OuterRef("pk")).order_by("-created_at").values("state")
    tables = Table.objects.filter(archived_at=None).alias(
        judging=Subquery(states.filter(kind=JUDGING_JOB)[:1]), profiling=Subquery(states.filter(kind="profile")[:1])
    )
    stopped = [State.FAILED, State.CANCELLED]
    is_expected = Exists(Expectation.objects.filter(table=OuterRef("pk")))
    for table in tables.filter(is_expected | Q(judging__in=stopped) | Q(profiling__in=stopped)):
        feed = Feed(TableState(table))
        if not feed.state.is_profiled:
            continue
        keys = {item.key for item in hooks.overdue_items(feed)}
        # Data that came while a job was failing has no job of its own.
        is_stranded = feed.job is not None and feed.job.is_finished and not feed.is_stopped
        if is_stranded or InboxItem.objects.filter(table=table, key__in=keys).count() < len(keys):
            refresh_tables([table.pk])
