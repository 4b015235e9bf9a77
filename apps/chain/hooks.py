"""Warns of doubts about a table's numbers that its questions do not cover."""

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


HOOKS = Hooks(warnings=doubts)
