"""Periodic work on sources: scheduled profiles, and removing expired or abandoned data."""

import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from celery import shared_task
from django.conf import settings
from django.db.models import Exists, OuterRef
from django.utils import timezone

from apps.chain.services import tables
from apps.jobs.models import Job, State
from apps.reviews.models import Submission
from apps.sources import deliveries, snapshots
from apps.sources.models import Snapshot, Table

_REPLACED_SNAPSHOT_LIFETIME = timedelta(days=1)
_PARTIAL_FILE_LIFETIME = timedelta(days=1)


@shared_task
def keep_up() -> None:
    for table_id in Table.objects.exclude(schedule=None).values_list("pk", flat=True):
        tables.profile_if_due(table_id)
    deliveries.clear_abandoned()
    _expire_snapshots()
    _delete_partial_files()


def _expire_snapshots() -> None:
    """A snapshot stays while it is a table's latest, and for ever if it is behind an upload or a submission."""
    successors = Snapshot.objects.filter(
        table=OuterRef("table"),
        created_at__gt=OuterRef("created_at"),
        created_at__lt=timezone.now() - _REPLACED_SNAPSHOT_LIFETIME,
    )
    replaced = Snapshot.objects.filter(Exists(successors), delivery=None).exclude(locked_key="")
    for snapshot in replaced.exclude(pk__in=Submission.objects.values("snapshot")):
        snapshots.expire(snapshot)


def _delete_partial_files() -> None:
    """Deletes the files that a killed process left. Their keys died with it, so they only take up room."""
    cutoff = timezone.now() - _PARTIAL_FILE_LIFETIME
    snapshots.clear_abandoned(Job.objects.filter(kind="profile", finished_at__gt=cutoff).exclude(state=State.DONE))
    for path in (*Path(settings.UPLOAD_FOLDER).glob("arriving-*"), *Path(settings.SNAPSHOT_FOLDER).glob("*.partial")):
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime > _PARTIAL_FILE_LIFETIME.total_seconds():
                path.unlink()
