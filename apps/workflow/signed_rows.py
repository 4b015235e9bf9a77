"""The rows that an approved map runs on."""

from apps.reviews.models import PinnedTable, Submission
from apps.sources.models import Snapshot
from apps.workflow.state import TableState, unavailable
from seshat_engine.dryrun.joined import JoinedRows, OtherTable
from seshat_engine.maps.other_maps import Unavailable


def signed_rows(submission: Submission, snapshot: Snapshot | None = None) -> JoinedRows:
    """The submission's own rows or `snapshot`, with the maps and rows that it pinned, under today's masks."""
    pins = submission.pins.select_related("other__table", "other__revision", "snapshot")
    return JoinedRows((snapshot or submission.snapshot).open(), {pin.other.table_id: _pinned(pin) for pin in pins})


def _pinned(pin: PinnedTable) -> OtherTable | Unavailable:
    questions = TableState(pin.other.table).questions
    source_map = pin.other.revision.source_map
    # Its hashes were ruled on before it was signed, so only a column in clear can have been masked since.
    return unavailable(pin.other.table_id, pin.snapshot) or OtherTable(
        pin.snapshot.open(), source_map, questions.masked
    )
