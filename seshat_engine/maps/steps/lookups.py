"""Step 5, before the filters: the edits that look up another table, and that take columns from it.

They see this map alone, or beside the other's. Whether the rows match, and whether a mask forbids it, the dry run says.
"""

from collections.abc import Mapping
from typing import Literal

from seshat_engine.errors import InputError
from seshat_engine.maps import origins, rules
from seshat_engine.maps.document import DerivedColumn, Dimension, SourceMap, TableLookup
from seshat_engine.maps.editing import Edit
from seshat_engine.maps.naming import bare, checked_name, snake_case, unique_name
from seshat_engine.maps.plan import resolve
from seshat_engine.maps.soundness import require_runs
from seshat_engine.maps.star import layout
from seshat_engine.maps.star.edits import derived_place
from seshat_engine.maps.steps import derive, personal
from seshat_engine.maps.types import SilverType, parse_type
from seshat_engine.plurals import join_names
from seshat_engine.profile.model import Profile


def silver_types(source_map: SourceMap) -> dict[str, SilverType]:
    """The columns that a lookup can match or take, by silver name."""
    plan, _ = resolve(source_map, [column.source_name for column in source_map.columns])
    return {column.name: column.rule.type for column in plan.columns}


def free_id(source_map: SourceMap, wanted: str) -> str:
    return unique_name(snake_case(wanted), _ids_in(source_map))


def _ids_in(source_map: SourceMap) -> set[str]:
    return {one.id for one in source_map.lookups} | {one.id for one in source_map.row_filters}


def free_name(source_map: SourceMap, lookup_id: str, their_name: str) -> str:
    """A taken column keeps its name or, if a column here has that, gets the lookup's id before it."""
    in_use = source_map.taken_silver_names | source_map.source_names
    return their_name if their_name not in in_use else unique_name(f"{lookup_id}_{their_name}", in_use)


def get_lookup(source_map: SourceMap, lookup_id: str) -> TableLookup:
    if (lookup := source_map.lookup_named(lookup_id)) is None:
        raise InputError(f"The map has no lookup {lookup_id}.")
    return lookup


@Edit
def add_lookup(profile: Profile, draft: SourceMap, lookup: TableLookup, *, replacing: str = "") -> None:
    """Add a lookup, or give its id and rule to an earlier one, whose taken columns stay."""
    added, earlier = lookup.model_copy(deep=True), get_lookup(draft, replacing) if replacing else None
    others = [one for one in draft.lookups if one is not earlier]
    added.id = checked_name(added.id) if added.id != replacing else added.id
    if added.id != replacing and added.id in _ids_in(draft):
        raise InputError(f"The map already has a lookup named {added.id}. Choose another name.")
    finds = added.table, added.match, added.as_of
    if same := next((one for one in others if (one.table, one.match, one.as_of) == finds), None):
        raise InputError(f"The lookup {same.id} already finds those rows. Take more columns through it.")
    if earlier:
        draft.lookups[draft.lookups.index(earlier)] = added
        for derived in draft.taken_through(earlier.id) if added.id != earlier.id else ():
            derived.lookup = added.id
            derived.rule = rules.derived_rule(derived).note
        for dimension in shared_through(draft, earlier.id):
            dimension.lookup = added.id
    else:
        draft.lookups.append(added)
    require_runs(draft, profile.by_name, rules.LookupRule(added).subject, ())


@Edit
def set_unmatched(
    profile: Profile, draft: SourceMap, lookup_id: str, unmatched: Literal["block", "keep", "drop"]
) -> None:
    get_lookup(draft, lookup_id).unmatched = unmatched


@Edit
def take_columns(
    profile: Profile, draft: SourceMap, lookup_id: str, their_map: SourceMap, names: Mapping[str, str]
) -> None:
    """`names` gives our name for each of theirs; a blank one is chosen. One that is taken already follows their type.

    A new one goes onto the fact, never as a measure, or into the dimension of a table that is only one.
    """
    lookup, types = get_lookup(draft, lookup_id), silver_types(their_map)
    for theirs, ours in names.items():
        if theirs not in types:
            raise InputError(f"The silver of {lookup.table} has no column {theirs}. Keep it in step 1 there.")
        if earlier := next((one for one in draft.taken_through(lookup_id) if one.take == theirs), None):
            if not rules.holds_all(parse_type(earlier.type or "text"), types[theirs]):
                earlier.type = str(types[theirs])
            continue
        name = checked_name(ours or free_name(draft, lookup_id, theirs), draft.taken_silver_names | draft.source_names)
        derived = DerivedColumn(name=name, type=str(types[theirs]), lookup=lookup_id, take=theirs)
        derived.rule = rules.derived_rule(derived).note
        origins.set_origin(draft, derived)
        draft.derived_columns.append(derived)
        layout.put(draft, name, derived_place(draft, None))


@Edit
def rename_taken(profile: Profile, draft: SourceMap, name: str, new_name: str) -> None:
    if new_name != name:
        layout.rename(draft, name, checked_name(new_name, draft.taken_silver_names | draft.source_names))


@Edit
def share_dimension(profile: Profile, draft: SourceMap, lookup_id: str, their_map: SourceMap, name: str) -> None:
    """Join the fact to a dimension that the looked-up table builds.

    Its key is taken, unless it is the matched column. The columns taken so far that it has move into it.
    """
    lookup, theirs = get_lookup(draft, lookup_id), layout.dimension_named(their_map, name)
    if theirs is None or theirs.lookup:
        raise InputError(f"{lookup.table} builds no dimension {bare(name)}. Add it in step 4 there.")
    ours = layout.dimension_named(draft, name)
    if ours and ours.lookup not in (None, lookup_id):
        raise InputError(f"The fact joins {bare(name)} through {ours.lookup} already, and can join it only once.")
    matched = {column.silver_name: other for one, other in lookup.match.items() if (column := draft.named(one))}
    lacking = [part for part in theirs.key_names if matched.get(part) != part]
    take_columns.on_draft(profile, draft, lookup_id, their_map, dict.fromkeys(lacking, ""))
    taken = {one.name for one in draft.taken_through(lookup_id) if one.name == one.take}
    if renamed := [part for part in lacking if part not in taken]:
        raise InputError(f"The key of {bare(name)} is {renamed[0]}, which names another column here. Rename that one.")
    places = layout.places(draft)
    others = [one for one in theirs.attributes if one in taken and places[one] != layout.CALENDAR]
    attributes = list(dict.fromkeys([*theirs.key_names, *others]))
    for attribute in dict.fromkeys([*attributes, *(ours.attributes if ours else ())]):
        layout.take_out(draft, attribute)
        if attribute not in attributes:
            layout.put(draft, attribute, derived_place(draft, None))
    key = list(theirs.natural_key)
    draft.gold_star.dimensions.append(Dimension(name=theirs.name, surrogate_key=theirs.surrogate_key, lookup=lookup_id))
    for attribute in attributes:
        layout.put(draft, attribute, f"dim:{bare(theirs.name)}")
    draft.gold_star.dimensions[-1].natural_key = key
    require_runs(draft, profile.by_name, f'The shared dimension "{bare(theirs.name)}"', ())


@Edit
def stop_sharing(profile: Profile, draft: SourceMap, name: str) -> None:
    """The dimension's columns move onto the fact."""
    if (dimension := layout.dimension_named(draft, name)) is None or not dimension.lookup:
        raise InputError(f"The fact shares no dimension {bare(name)}.")
    layout.dissolve(draft, dimension)


@Edit
def remove_lookup(profile: Profile, draft: SourceMap, lookup_id: str) -> None:
    """Remove it with its taken columns, unless another rule reads one of those."""
    get_lookup(draft, lookup_id)
    for derived in draft.taken_through(lookup_id):
        if readers := derive.readers_of(draft, derived.name):
            raise InputError(
                f"{derived.name} is taken through it, and used by {join_names(readers)}. Change that first."
            )
        if derived.name in draft.meta.primary_key:
            raise InputError(f"{derived.name} is taken through it, and belongs to the key. Change that in step 2.")
    personal.remove_lookup(draft, lookup_id)


def shared_through(source_map: SourceMap, lookup_id: str) -> list[Dimension]:
    return [one for one in source_map.gold_star.dimensions if one.lookup == lookup_id]
