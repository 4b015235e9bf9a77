"""Which of a map's derived columns come, through lookups, from personal or masked columns of other tables."""

from collections.abc import Mapping

from apps.reviews.models import Submission
from apps.sources.columns import sensitive_columns
from apps.sources.models import Table
from apps.workflow.state import TableState
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.other_maps import OtherMap, OtherMaps
from seshat_engine.maps.plan import resolve
from seshat_engine.maps.rules import built_on


def masked_taken(submission: Submission) -> frozenset[str]:
    """Those of a signed map that today's masks, on the tables that it pinned, keep from running."""
    pinned = [pin.other for pin in submission.pinned]
    others = {one.table.id_in_maps: _under(one.revision.source_map, TableState(one.table).masked) for one in pinned}
    return _kept_from_running(submission.revision.source_map, others) if others else frozenset()


def hidden_in(state: TableState, *maps: SourceMap) -> frozenset[str]:
    """The columns whose values must not show where these maps of a table name them: its masked and its taken ones."""
    hidden = state.masked
    removed = Table.with_removed.filter(pk__in=state.table.ids_with_looked_up).exclude(former_id="")
    # An earlier map may have looked up a table that has been removed, whose id may be another table's by now.
    gone = [one for one in map(TableState, removed if state.table.looks_up else ()) if one.is_profiled]
    for source_map in maps:
        reached = state.reached_by(source_map).items()
        others = {pk: _under(one.draft.source_map, one.masked) for pk, one in reached if one.is_profiled}
        hidden |= _kept_from_running(source_map, others)
        for one in gone:
            as_it_was = _under(one.draft.source_map, sensitive_columns(one.table))
            hidden |= _kept_from_running(source_map, others | {one.table.former_id: as_it_was})
    return hidden


def personal_taken(source_map: SourceMap, others: Mapping[str, SourceMap]) -> frozenset[str]:
    """Those whose values are a column's that its own map marks as personal, whatever governance has ruled.

    A customer's country is not personal for having been found by the customer's id.
    """
    names = []
    for lookup in source_map.lookups:
        if theirs := others.get(lookup.table):
            further = {pk: one for pk, one in others.items() if pk != lookup.table}
            flagged = [one.source_name for one in theirs.columns if one.is_flagged]
            personal = built_on(theirs, flagged) | personal_taken(theirs, further)
            silver = {one.silver_name for one in theirs.silver_columns if one.name_in_rules in personal}
            names += [one.name for one in source_map.taken_through(lookup.id) if one.take in silver]
    return frozenset(built_on(source_map, names))


def _under(source_map: SourceMap, masked: frozenset[str]) -> OtherMap:
    landed = source_map.source_names.difference(source_map.unpivot.makes if source_map.unpivot else ())
    return OtherMap(source_map=source_map, landed=landed, masked=masked)


def _kept_from_running(source_map: SourceMap, others: Mapping[str, OtherMap]) -> frozenset[str]:
    if not any(other.masked for other in others.values()):
        return frozenset()
    names = [column.source_name for column in source_map.columns]
    alone, joined = resolve(source_map, names)[0], resolve(source_map, names, others=OtherMaps(others))[0]
    lost = {column.name for column in alone.columns} - {column.name for column in joined.columns}
    return frozenset(one.name for one in source_map.derived_columns if one.name in lost)
