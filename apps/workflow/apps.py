from django.apps import AppConfig


class WorkflowConfig(AppConfig):
    name = "apps.workflow"
    label = "workbench"  # released databases and backups know its tables and migrations by this name

    def ready(self) -> None:
        from apps.accounts.services import access_changed

        access_changed.connect(_queue_refresh_of_all_tables)


def _queue_refresh_of_all_tables(**_: object) -> None:
    """Whom a table waits for depends on people's roles."""
    from apps.jobs import services as jobs
    from apps.jobs.models import Queue

    jobs.enqueue("inboxes", table_id="", actor=None, queue=Queue.QUICK)
