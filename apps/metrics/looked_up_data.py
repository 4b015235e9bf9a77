"""The tables that an approved map reaches: each with the map that was pinned, and with one of its snapshots."""

from collections.abc import Mapping
from dataclasses import dataclass

from apps.reviews.models import PinnedTable, Submission
from apps.sources.models import Snapshot
from apps.workflow.state import TableState
from seshat_engine.metrics.fields import LookedUpMap


@dataclass(frozen=True)
class LookedUpData:
    pin: PinnedTable
    state: TableState
    snapshot: Snapshot

    @property
    def table_id(self) -> str:
        return self.state.table.pk

    @property
    def as_map(self) -> LookedUpMap:
        """Under today's masks."""
        return LookedUpMap(self.pin.other.revision.source_map, self.state.masked)


def looked_up_by(
    submission: Submission, snapshots: Mapping[str, str] | None = None, known: Mapping[str, TableState] | None = None
) -> tuple[LookedUpData, ...]:
    """On the snapshots whose ids are given by table, and otherwise on each table's latest. `known` saves queries."""
    pins = submission.pins.select_related("other__table", "other__revision", "snapshot").defer("other__bundle_text")
    given = {one.table_id: one for one in Snapshot.objects.filter(pk__in=(snapshots or {}).values())}
    states = ((pin, (known or {}).get(pin.other.table_id) or TableState(pin.other.table)) for pin in pins)
    return tuple(
        LookedUpData(pin, state, given.get(state.table.pk) or state.draft.run.snapshot or pin.snapshot)
        for pin, state in states
    )
