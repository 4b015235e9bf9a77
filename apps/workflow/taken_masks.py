"""Which of a map's derived columns come, through lookups, from personal or masked columns of other tables."""

from collections.abc import Mapping

from apps.reviews.models import Submission
from apps.workflow.state import TableState
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.other_maps import OtherMap, OtherMaps
from seshat_engine.maps.plan import resolve


def masked_taken(submission: Submission) -> frozenset[str]:
    """Those of a signed map that today's masks, on the tables that it pinned, keep from running."""
    pinned = [pin.other for pin in submission.pinned]
    others = {one.table_id: _under(one.revision.source_map, TableState(one.table).masked) for one in pinned}
    return _kept_from_running(submission.revision.source_map, others) if others else frozenset()


def hidden_in(state: TableState, *maps: SourceMap) -> frozenset[str]:
    """The columns whose values must not show where these maps of a table name them: its masked and its taken ones."""
    hidden = state.masked
    for source_map in maps:
        reached = state.reached_by(source_map).items()
        others = {pk: _under(one.draft.source_map, one.masked) for pk, one in reached if one.is_profiled}
        hidden |= _kept_from_running(source_map, others)
    return hidden


def personal_taken(source_map: SourceMap, others: Mapping[str, SourceMap]) -> frozenset[str]:
    """Those that come from a column which its own map marks as personal, whatever governance has ruled."""
    flagged = {pk: frozenset(one.source_name for one in theirs.kept if one.is_flagged) for pk, theirs in others.items()}
    return _kept_from_running(source_map, {pk: _under(others[pk], names, names) for pk, names in flagged.items()})


def _under(source_map: SourceMap, masked: frozenset[str], unruled: frozenset[str] = frozenset()) -> OtherMap:
    landed = source_map.source_names.difference(source_map.unpivot.makes if source_map.unpivot else ())
    return OtherMap(source_map=source_map, landed=landed, masked=masked, unruled=unruled)


def _kept_from_running(source_map: SourceMap, others: Mapping[str, OtherMap]) -> frozenset[str]:
    if not any(other.masked for other in others.values()):
        return frozenset()
    names = [column.source_name for column in source_map.columns]
    alone, joined = resolve(source_map, names)[0], resolve(source_map, names, others=OtherMaps(others))[0]
    lost = {column.name for column in alone.columns} - {column.name for column in joined.columns}
    return frozenset(one.name for one in source_map.derived_columns if one.name in lost)
