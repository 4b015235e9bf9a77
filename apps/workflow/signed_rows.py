"""The rows that an approved map runs on."""

from collections.abc import Mapping

from apps.mapping.renames import rows_named_for
from apps.reviews.models import Submission
from apps.sources.models import Snapshot
from apps.workflow.lookups import other_table
from apps.workflow.state import TableState
from seshat_engine.dryrun.joined import JoinedRows


def signed_rows(
    submission: Submission, snapshot: Snapshot | None = None, others: Mapping[str, Snapshot] | None = None
) -> JoinedRows:
    """With the maps that it pinned. The rows are those that were signed, unless `snapshot` or `others` gives newer."""
    # Their hashes were ruled on before they were signed, so only a column in clear can have been masked since.
    tables = {
        other.table_id: other_table(
            TableState(other.table), (others or {}).get(other.table_id, pin.snapshot), other.revision
        )
        for pin in submission.pins.select_related("other__table", "other__revision", "snapshot")
        for other in [pin.other]
    }
    return JoinedRows(rows_named_for(submission.revision, (snapshot or submission.snapshot).open()), tables)
