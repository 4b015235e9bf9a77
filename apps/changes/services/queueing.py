"""The desk's job kinds, and the automatic source check of a table that has a contract or control totals."""

from apps.changes.models import Statement
from apps.jobs import services as jobs

SOURCE_CHECK, QUERY_REVIEW = "source_check", "query_review"


def queue_source_check(table_id: str) -> None:
    """Called after a new snapshot or a new approval."""
    if Statement.objects.filter(table_id=table_id, topic__in=["contract", "totals"]).exists():
        jobs.enqueue_once(SOURCE_CHECK, table_id=table_id, actor=None)
