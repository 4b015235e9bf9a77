"""What happens to sources by the clock."""

from datetime import timedelta

from celery import shared_task
from django.db.models import Exists, OuterRef
from django.utils import timezone

from apps.reviews.models import Submission
from apps.sources import deliveries, snapshots
from apps.sources.models import Snapshot, Table
from apps.workbench.actions import tables

_KEPT_ONCE_REPLACED = timedelta(days=1)


@shared_task
def keep_up() -> None:
    for table_id in Table.objects.exclude(schedule=None).values_list("pk", flat=True):
        tables.profile_if_due(table_id)
    deliveries.clear_abandoned()
    _expire_snapshots()


def _expire_snapshots() -> None:
    """A snapshot stays while it is a table's latest, and for ever if it is behind an upload or a submission."""
    successors = Snapshot.objects.filter(
        table=OuterRef("table"),
        created_at__gt=OuterRef("created_at"),
        created_at__lt=timezone.now() - _KEPT_ONCE_REPLACED,
    )
    replaced = Snapshot.objects.filter(Exists(successors), delivery=None).exclude(locked_key="")
    for snapshot in replaced.exclude(pk__in=Submission.objects.values("snapshot")):
        snapshots.expire(snapshot)
