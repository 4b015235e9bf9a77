from django import template

from apps.chain.services.column_moves import ColumnMoves
from apps.mapping.models import Decision, Revision
from apps.workflow.state import TableState
from seshat_engine.plurals import join_names

register = template.Library()


@register.inclusion_tag("chain/renames/_notice.html")
def rename_notice(state: TableState) -> dict[str, object]:
    """Shown while the map misses a column that left, or nobody has decided on one that arrived in its place."""
    if not state.is_profiled or state.table.archived_at:
        return {}
    draft = state.draft
    landed = draft.run.counts
    made = draft.source_map.unpivot.makes if draft.source_map.unpivot else ()
    missing = draft.source_map.source_names.difference(landed.by_name, made)
    if not (missing or (landed.parts and landed.parts[-1].absent_columns)):
        return {}
    undecided = {subject.name for subject in draft.undecided}
    moves = ColumnMoves(state)
    options = ((old, names) for old, names in moves.options.items() if old not in moves.come_back)
    open_pairs = {old: names for old, names in options if old in missing or not undecided.isdisjoint(names)}
    arrived = dict.fromkeys(name for names in open_pairs.values() for name in names)
    return {"state": state, "left": join_names(open_pairs, 3), "arrived": join_names(arrived, 3)} if open_pairs else {}


@register.filter
def carrier_of(state: TableState, decision: Decision) -> Revision | None:
    return state.draft.carriers.get(decision.pk)
