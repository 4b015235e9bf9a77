from datetime import timedelta

from django.apps.registry import Apps
from django.db import migrations
from django.utils import timezone


def queue_refresh(apps: Apps, schema_editor: object) -> None:
    """Refreshing a table queues the judging of its data."""
    jobs = apps.get_model("jobs", "Job").objects
    is_queued = jobs.filter(kind="inboxes", state="queued", arguments={}).exists()
    if apps.get_model("workbench", "TableStatus").objects.exists() and not is_queued:
        overdue = timezone.now() - timedelta(hours=1)  # so the first sweep sends it to a worker
        jobs.create(kind="inboxes", queue="quick", heartbeat_at=overdue)


class Migration(migrations.Migration):
    dependencies = [("feeds", "0001_initial"), ("jobs", "0003_behind"), ("workbench", "0004_mailed_ids")]

    operations = [migrations.RunPython(queue_refresh, migrations.RunPython.noop)]
