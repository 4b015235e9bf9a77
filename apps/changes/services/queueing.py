"""The desk's job kinds, and the automatic source check of a table that has a contract or control totals."""

from apps.changes.models import Statement
from apps.jobs import services as jobs
from apps.sources.models import Table

SOURCE_CHECK, QUERY_REVIEW = "source_check", "query_review"


def queue_source_check(table_id: str) -> None:
    """Called after a new snapshot or a new approval. New rows here can leave those of another table unmatched."""
    tables = [table_id, *Table.objects.looking_up([table_id]).values_list("pk", flat=True)]
    checked = Statement.objects.filter(table_id__in=tables, table__archived_at=None, topic__in=["contract", "totals"])
    for one in sorted(set(checked.values_list("table_id", flat=True))):
        jobs.enqueue_once(SOURCE_CHECK, table_id=one, actor=None)
