"""Lays one table's star over another's. A dimension moves whole, since its attributes depend on its key."""

from collections.abc import Collection, Mapping
from typing import Any

from seshat_engine.errors import InputError
from seshat_engine.maps.document import DEGENERATE, DROPPED, MEASURE, Column, Dimension, SourceMap
from seshat_engine.maps.naming import bare, gold_name, unique_name
from seshat_engine.maps.star import edits, layout
from seshat_engine.plurals import join_names
from seshat_engine.profile.model import Profile


def extract_star(source_map: SourceMap, hidden: Collection[str]) -> dict[str, Any] | None:
    """The star by source names, without this table's id in its gold names. A lone dimension has none to pass on."""
    if (fact := source_map.gold_star.fact) is None:
        return None
    sources, places = {one.rename_to: one.source_name for one in source_map.kept}, layout.places(source_map)
    # A surrogate took these off the fact, which is a choice of step 2.
    replaced = source_map.meta.primary_key if source_map.generated("surrogate") else []
    return {
        "places": {
            sources[name]: place
            for name, place in places.items()
            if name in sources and sources[name] not in hidden and not place.startswith("dim:")
            if not (name in replaced and place == DROPPED)
        },
        "money": [sources[name] for name in fact.additive_money_measures if name in sources],
        "dimensions": [
            {
                "name": _without_suffix(bare(one.name), source_map.meta.table_id),
                "surrogate_key": one.surrogate_key,
                "attributes": [sources[name] for name in one.attributes if name in sources],
                "natural_key": [sources[name] for name in one.key_names],
                "fan_out": one.fan_out,
            }
            for one in source_map.gold_star.dimensions
            if one.attributes and sources.keys() >= set(one.key_names)
        ],
    }


def apply_star(
    profile: Profile, draft: SourceMap, star: Mapping[str, Any], movable: Mapping[str, Column], taken: Collection[str]
) -> list[str]:
    """`movable` has this table's column for each of the star's that may be placed. Returns notes."""
    if draft.gold_star.fact is None:
        raise InputError("This table is only a dimension.")
    notes, wanted = [], []
    silver = {theirs: column.rename_to or "" for theirs, column in movable.items()}
    for one in map(Dimension.model_validate, star["dimensions"]):
        if lacking := [name for name in one.natural_key if name not in silver]:
            notes.append(f"{one.name} was not applied. Its key needs {join_names(lacking)}.")
            continue
        one.attributes = [silver[name] for name in one.attributes if name in silver]
        one.natural_key = [silver[name] for name in one.natural_key] if one.natural_key[1:] else []
        wanted.append(one)
    places = {name: place for name, place in star["places"].items() if name in movable}
    _follow_keys(draft, wanted, {silver[name] for name in places})
    # The calendar first, so that it passes from one date to the other and keeps its name.
    for name, place in sorted(places.items(), key=lambda item: item[1] != layout.CALENDAR):
        try:
            edits.place.on_draft(profile, draft, [movable[name].source_name], place, taken_names=taken)
            if place == MEASURE:
                edits.set_money.on_draft(profile, draft, silver[name], name in star["money"])
        except InputError as error:
            notes.append(f"The place of {movable[name].source_name} was not applied. {error}")
    _build_dimensions(draft, [one for one in wanted if not _has_dimension(draft, one)], taken)
    return notes


def free_attributes(draft: SourceMap, leaving: Column) -> None:
    """Before a dimension loses its key, moves its attributes onto the fact. The first would not determine the rest."""
    for dimension in list(draft.gold_star.dimensions):
        others = [name for name in dimension.attributes if name != leaving.rename_to]
        is_keyed_by_the_rest = len(others) < 2 or set(others) <= set(dimension.natural_key)
        if draft.gold_star.fact and leaving.rename_to in dimension.key_names and not is_keyed_by_the_rest:
            _move_to_fact(draft, others)


def _without_suffix(name: str, table_id: str) -> str:
    shorter = name.removesuffix(f"_{table_id}")
    return name if shorter == "dim" else shorter


def _follow_keys(draft: SourceMap, wanted: list[Dimension], placed: set[str]) -> None:
    """An attribute that the other star does not place follows its key, or moves onto the fact if that key breaks up."""
    claimed = placed.union(*(one.attributes for one in wanted))
    for dimension in list(draft.gold_star.dimensions):
        left = [name for name in dimension.attributes if name not in claimed]
        if not left or claimed.isdisjoint(dimension.key_names):
            continue
        if home := next((one for one in wanted if set(dimension.key_names) <= set(one.attributes)), None):
            home.attributes += left
            home.fan_out = home.fan_out or dimension.fan_out
        else:
            _move_to_fact(draft, left)


def _move_to_fact(draft: SourceMap, names: list[str]) -> None:
    for name in names:
        layout.take_out(draft, name)
        layout.put(draft, name, DEGENERATE)


def _has_dimension(draft: SourceMap, wanted: Dimension) -> bool:
    def shape(one: Dimension) -> tuple[object, ...]:
        return _without_suffix(bare(one.name), draft.meta.table_id), {*one.attributes}, {*one.key_names}, one.fan_out

    return shape(wanted) in map(shape, draft.gold_star.dimensions)


def _build_dimensions(draft: SourceMap, wanted: list[Dimension], taken: Collection[str]) -> None:
    for name in (name for one in wanted for name in one.attributes):
        layout.take_out(draft, name)
    for one in wanted:
        keys = {"date_sk", *(other.surrogate_key for other in draft.gold_star.dimensions), *draft.silver_names}
        attributes, one.attributes = one.attributes, []
        one.name = f"gold.{gold_name(one.name, draft.meta.table_id, {*taken, *layout.gold_names(draft)})}"
        one.surrogate_key = unique_name(one.surrogate_key, keys)
        draft.gold_star.dimensions.append(one)
        for name in attributes:
            layout.put(draft, name, f"dim:{bare(one.name)}")
