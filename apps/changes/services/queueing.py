"""When the desk's jobs are queued. A table with no contract and no control totals never gets one unasked."""

from apps.changes.models import Statement
from apps.jobs import services as jobs

SOURCE_CHECK, QUERY_REVIEW = "source_check", "query_review"


def check_again(table_id: str) -> None:
    """After a new snapshot or a new approval."""
    if Statement.objects.filter(table_id=table_id, topic__in=["contract", "totals"]).exists():
        jobs.enqueue_once(SOURCE_CHECK, table_id=table_id, actor=None)
