from datetime import timedelta
from typing import Any

from django.db import migrations
from django.db.models import F
from django.utils import timezone


def correct_stages(apps: Any, _schema_editor: Any) -> None:
    """Takes back the two stages that could be false. The job below then works out all the rest."""
    statuses = apps.get_model("workbench", "TableStatus").objects
    statuses.filter(stage="rejected", blocker__startswith="Revoked by").update(stage="revoked")
    on_main_branches = apps.get_model("exports", "Export").objects.filter(branch=F("repository__branch"))
    latest = on_main_branches.order_by("table_id", "repository_id", "-id").distinct("table_id", "repository_id")
    in_git = on_main_branches.filter(pk__in=latest, state="approved", submission__ending=None).values("table")
    statuses.filter(stage="exported").exclude(table__in=in_git).update(stage="approved", next_action="Export to git")


def queue_jobs(apps: Any, _schema_editor: Any) -> None:
    jobs = apps.get_model("jobs", "Job").objects
    overdue = {"heartbeat_at": timezone.now() - timedelta(hours=1)}  # so the first sweep sends it to a worker
    if apps.get_model("workbench", "TableStatus").objects.exists():
        jobs.create(kind="inboxes", queue="quick", **overdue)
    # Nobody had looked whether these were merged.
    exports = apps.get_model("exports", "Export").objects.filter(repository__branch_per_export=True)
    for table_id, repository_id, name in set(exports.values_list("table", "repository", "repository__name")):
        arguments = {"repository": repository_id, "for_log": {"repository": name}}
        jobs.create(kind="repository_check", queue="long", table_id=table_id, arguments=arguments, **overdue)


class Migration(migrations.Migration):
    dependencies = [("exports", "0002_branch_checks"), ("workbench", "0003_review_news"), ("jobs", "0001_initial")]

    operations = [
        migrations.RunPython(correct_stages, migrations.RunPython.noop),
        migrations.RunPython(queue_jobs, migrations.RunPython.noop),
    ]
