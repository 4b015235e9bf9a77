"""Which of a map's columns must be hidden because what they take from another table is masked there."""

from collections.abc import Iterable

from apps.reviews.models import Submission
from apps.workflow.state import TableState
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.other_maps import OtherMap, OtherMaps
from seshat_engine.maps.plan import resolve


def masked_taken(submission: Submission) -> frozenset[str]:
    """The derived columns of a signed map that today's masks, on the tables that it pinned, keep from running."""
    if not submission.pinned:
        return frozenset()
    others = [(TableState(pin.other.table), pin.other.revision.source_map) for pin in submission.pinned]
    return _kept_from_running(submission.revision.source_map, others)


def masked_taken_in(source_map: SourceMap, state: TableState) -> frozenset[str]:
    """The same for any revision of this table's map, judged by the other tables' current maps."""
    reached = state.reached_by(source_map).values()
    return _kept_from_running(source_map, [(one, one.draft.source_map) for one in reached if one.is_profiled])


def _kept_from_running(source_map: SourceMap, others: Iterable[tuple[TableState, SourceMap]]) -> frozenset[str]:
    tables = {
        state.table.pk: OtherMap(source_map=theirs, landed=_landed(theirs), masked=state.masked)
        for state, theirs in others
    }
    if not any(other.masked for other in tables.values()):
        return frozenset()
    names = [column.source_name for column in source_map.columns]
    alone, joined = resolve(source_map, names)[0], resolve(source_map, names, others=OtherMaps(tables))[0]
    lost = {column.name for column in alone.columns} - {column.name for column in joined.columns}
    return frozenset(one.name for one in source_map.derived_columns if one.name in lost)


def _landed(source_map: SourceMap) -> set[str]:
    return source_map.source_names.difference(source_map.unpivot.makes if source_map.unpivot else ())
