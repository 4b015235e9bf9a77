"""Gives a column back what it lost when it was dropped, hashed or made text, once that edit is reversed."""

from collections.abc import Collection, Iterable, Mapping

from seshat_engine.maps.defaults import record_deviations
from seshat_engine.maps.document import DEGENERATE, MEASURE, Column, SourceMap
from seshat_engine.maps.editing import get_kept
from seshat_engine.maps.soundness import new_blockers
from seshat_engine.maps.star import layout
from seshat_engine.maps.star.earlier import put_back
from seshat_engine.maps.types import TEXT, parse_type
from seshat_engine.profile.model import Profile

_FORMATS: tuple[str, ...] = ("date_format", "time_zone", "number_format", "round", "true_values", "false_values")
_CLEANING = (
    "unit",
    "currency",
    "repair_encoding",
    "plain_digits",
    "unwrap_text",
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
            _restore_entry(draft, then, was[then.source_name], () if keeps_formats else fields)
            waiting.pop(then.source_name, None)
        _restore_places(draft, earlier, found, was, taken_names)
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


def _restore_entry(draft: SourceMap, then: Column, was: Column, fields: Iterable[str]) -> None:
    column = get_kept(draft, then.source_name)
    for field in fields:
        setattr(column, field, getattr(then, field))
    if column.silver_type != "timestamptz":
        column.time_zone = None
    if not was.is_kept and then.rename_to and then.rename_to not in draft.taken_silver_names:
        layout.rename(draft, column.rename_to or "", then.rename_to)


def _restore_places(
    draft: SourceMap, earlier: SourceMap, found: list[Column], was: Mapping[str, Column], taken: Collection[str]
) -> None:
    """Restores the places that were lost to a drop or a type. One that a person chose meanwhile stays."""
    if (draft.gold_star.fact is None) != (earlier.gold_star.fact is None):
        return
    places, moves = layout.places(earlier), {}
    for then in found:
        old_name, meanwhile = then.rename_to or "", was[then.source_name]
        was_moved = meanwhile.gold_placement == DEGENERATE and places.get(old_name) in (MEASURE, layout.CALENDAR)
        if was_moved or not meanwhile.is_kept:
            moves[old_name] = get_kept(draft, then.source_name).rename_to or ""
    for name in moves.values():  # all of them first, so that none follows another to its recommended place
        layout.take_out(draft, name)
    for old_name, name in moves.items():
        put_back(draft, earlier, old_name, name, taken=taken)
