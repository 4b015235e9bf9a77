"""Warns of doubts about a table's numbers that its questions do not cover."""

from apps.workflow.registry import Hooks
from apps.workflow.state import TableState
from seshat_engine.maps.unasked import unasked_doubts


def doubts(state: TableState) -> list[str]:
    return list(unasked_doubts(state.counts, state.draft.source_map, state.outcome))


HOOKS = Hooks(warnings=doubts)
