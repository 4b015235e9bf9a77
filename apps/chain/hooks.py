"""Warns of doubts about a table's numbers that its questions do not cover, and of a script's files that wait."""

from collections.abc import Iterator

from apps.sources.models import Delivery, Mode
from apps.workflow.models import InboxItem
from apps.workflow.registry import Hooks
from apps.workflow.state import TableState
from seshat_engine.maps.unasked import unasked_doubts
from seshat_engine.maps.unpivot.offers import doubled_totals


def doubts(state: TableState) -> list[str]:
    source_map = state.draft.source_map
    doubled = (
        doubled_totals(state.draft.run.counts.with_values({}, state.masked), source_map.unpivot)
        if source_map.unpivot
        else []
    )
    return [*doubled, *unasked_doubts(state.counts, source_map, state.outcome)]


def waiting_files(state: TableState) -> Iterator[InboxItem]:
    """Nobody may be reading the script's replies. One item serves all that a person has to confirm."""
    waiting = Delivery.objects.filter(meant_for=state.table, mode=Mode.APPEND, confirmed_at=None)
    for delivery in waiting.order_by("uploaded_by_id", "created_at").distinct("uploaded_by_id"):
        yield InboxItem(
            table=state.table,
            key=f"waiting {delivery.pk}",
            kind=InboxItem.Kind.FEED,
            person_id=delivery.uploaded_by_id,
            text="Files that you sent to add do not read as the earlier ones did. Check them, or they go in a week.",
            url=delivery.get_absolute_url(),
        )


HOOKS = Hooks(warnings=doubts, inbox_items=waiting_files)
