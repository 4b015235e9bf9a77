"""Gives a column back what it lost when it was dropped, hashed or made text, once that edit is reversed."""

from collections.abc import Callable, Collection, Iterable
from typing import TypeVar

from seshat_engine.maps.defaults import record_deviations
from seshat_engine.maps.document import DEGENERATE, DROPPED, MEASURE, Column, Dimension, SourceMap
from seshat_engine.maps.naming import bare
from seshat_engine.maps.soundness import new_blockers
from seshat_engine.maps.star import layout
from seshat_engine.maps.types import TEXT, parse_type
from seshat_engine.profile.model import Profile

_Item = TypeVar("_Item")
_FORMATS: tuple[str, ...] = ("date_format", "time_zone", "number_format", "true_values", "false_values")
_CLEANING = (
    "unit",
    "currency",
    "repair_encoding",
    "null_tokens",
    "value_map",
    "letter_case",
    "fill_from",
    "missing_policy",
)
_NAMING_VALUES = ("true_values", "false_values", "null_tokens", "value_map", "missing_policy")


def restored(
    profile: Profile,
    before: SourceMap,
    after: SourceMap,
    history: Iterable[SourceMap],
    *,
    keeps_formats: bool = False,
    masked: Collection[str] = (),
    taken_names: Collection[str] = (),
) -> SourceMap:
    """`after` is `before` with one edit. `history` has the maps before that, the latest first, and is read lazily."""
    was = {column.source_name: column for column in before.columns}
    waiting = {one.source_name: one for one in after.kept if not _is_alike(was.get(one.source_name, one), one)}
    maps = iter(history)
    while waiting and (earlier := next(maps, None)):
        found = [
            then
            for then in earlier.kept
            if (now := waiting.get(then.source_name))
            and _is_alike(then, now, any_type=_was_reset(was[now.source_name]))
        ]
        if not found:
            continue
        draft = after.model_copy(deep=True)
        for then in found:
            fields = _lost_fields(was[then.source_name], is_masked=then.source_name in masked)
            _restore(draft, earlier, then, was[then.source_name], () if keeps_formats else fields, taken_names)
            waiting.pop(then.source_name, None)
        record_deviations(profile, after, draft)
        if not new_blockers(after, draft, profile.by_name, masked=masked):
            after = draft
    return after


def _is_alike(one: Column, other: Column, *, any_type: bool = False) -> bool:
    """Whether both are kept in the same way, with types that can share a format and a place."""
    families = {(parse_type(column.silver_type) or TEXT).family for column in (one, other)}
    return (one.is_kept, one.transform) == (other.is_kept, other.transform) and (any_type or len(families) == 1)


def _was_reset(column: Column) -> bool:
    return not column.is_kept or column.transform is not None


def _lost_fields(was: Column, *, is_masked: bool) -> list[str]:
    fields = _FORMATS
    if _was_reset(was):
        fields += ("silver_type", *(() if was.is_kept else _CLEANING))
    return [field for field in fields if not (is_masked and field in _NAMING_VALUES)]


def _restore(
    draft: SourceMap, earlier: SourceMap, then: Column, was: Column, fields: Iterable[str], taken: Collection[str]
) -> None:
    column = next(one for one in draft.kept if one.source_name == then.source_name)
    for field in fields:
        setattr(column, field, getattr(then, field))
    if column.silver_type != "timestamptz":
        column.time_zone = None
    if not was.is_kept and then.rename_to and then.rename_to not in draft.taken_silver_names:
        layout.rename(draft, column.rename_to or "", then.rename_to)
    place = layout.places(earlier).get(then.rename_to or "", DROPPED)
    was_moved = was.gold_placement == DEGENERATE and place in (MEASURE, layout.CALENDAR)
    if was_moved or not was.is_kept:
        _put_back(draft, earlier, then.rename_to or "", column.rename_to or "", place, taken)


def _put_back(draft: SourceMap, earlier: SourceMap, old: str, name: str, place: str, taken: Collection[str]) -> None:
    star, then = draft.gold_star, earlier.gold_star
    if (star.fact is None) != (then.fact is None):
        return
    if place == layout.CALENDAR and (date := layout.calendar_column(draft)) and date.rename_to != name:
        return  # another date has the calendar now
    layout.take_out(draft, name)
    home = layout.dimension_named(earlier, place.removeprefix("dim:")) if place.startswith("dim:") else None
    if place == layout.CALENDAR and then.date_dimension and bare(then.date_dimension.name) not in taken:
        star.date_dimension = then.date_dimension.model_copy(deep=True)
    elif home and not layout.dimension_named(draft, home.name) and bare(home.name) not in taken:
        star.dimensions.append(home.model_copy(update={"attributes": [], "natural_key": []}))
        _move_back(star.dimensions, then.dimensions, home, key=lambda one: one.name)
    layout.put(draft, name, place, is_money=bool(then.fact and old in then.fact.additive_money_measures), taken=taken)
    lists = [(star.degenerate_dimensions, then.degenerate_dimensions)]
    if star.fact and then.fact:
        lists += [(star.fact.measures, then.fact.measures)]
        lists += [(star.fact.additive_money_measures, then.fact.additive_money_measures)]
    dimension = layout.dimension_named(draft, home.name) if home else None
    if home and dimension:
        lists += [(dimension.attributes, home.attributes)]
    for now, listed in lists:
        if old in listed and now[-1:] == [name]:
            _move_back(now, listed, old, key=str)
    if home and dimension:
        _restore_key(dimension, home, old)


def _move_back(items: list[_Item], earlier: list[_Item], item: _Item, *, key: Callable[[_Item], str]) -> None:
    """Moves the last of `items` in front of those that followed `item` earlier."""
    followers = {key(one) for one in earlier[earlier.index(item) + 1 :]}
    position = next((n for n, one in enumerate(items) if key(one) in followers), len(items) - 1)
    items.insert(position, items.pop())


def _restore_key(dimension: Dimension, home: Dimension, old: str) -> None:
    if old in home.natural_key and set(home.natural_key) <= set(dimension.attributes):
        dimension.natural_key = list(home.natural_key)
    dimension.fan_out = dimension.fan_out or home.fan_out
