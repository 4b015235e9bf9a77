"""The `Edit` decorator, which copies the map and keeps its deviations up to date, and helpers for edits."""

from collections.abc import Callable
from functools import update_wrapper
from typing import Concatenate, Generic, ParamSpec

from seshat_engine.errors import InputError
from seshat_engine.maps.defaults import DEFAULTS, departures, record_deviations
from seshat_engine.maps.document import Column, DerivedColumn, SourceMap
from seshat_engine.profile.model import Profile

_P = ParamSpec("_P")


class Edit(Generic[_P]):
    """Turns a function that changes a draft into `(profile, source_map, ...) -> SourceMap`.

    One edit builds on another through `on_draft`, so that the map is copied once.
    """

    def __init__(self, on_draft: Callable[Concatenate[Profile, SourceMap, _P], None]) -> None:
        self.on_draft = on_draft
        update_wrapper(self, on_draft)

    def __call__(self, profile: Profile, source_map: SourceMap, /, *args: _P.args, **kwargs: _P.kwargs) -> SourceMap:
        draft = source_map.model_copy(deep=True)
        self.on_draft(profile, draft, *args, **kwargs)
        if draft != source_map:
            record_deviations(profile, source_map, draft)
        return draft


def get_column(draft: SourceMap, name: str) -> Column:
    if (column := draft.column(name)) is None:
        raise InputError(f"The map has no column named {name}.")
    return column


def get_kept(draft: SourceMap, name: str) -> Column:
    if not (column := get_column(draft, name)).is_kept:
        raise InputError(f"{name} is dropped. Keep it in step {3 if column.is_flagged else 1} first.")
    return column


def get_typed(draft: SourceMap, name: str) -> Column | DerivedColumn:
    """The kept or derived column that a rule means by this name."""
    return found if isinstance(found := draft.named(name), DerivedColumn) else get_kept(draft, name)


@Edit
def explain_deviation(profile: Profile, draft: SourceMap, default_id: str, reason: str, fact: str = "") -> None:
    """Put the analyst's own reason on a deviation, citing all of its measured facts or the one given."""
    offered = [departure.fact for departure in departures(profile, draft) if departure.id == default_id]
    if not offered:
        raise InputError(f"The map does not depart from {default_id if default_id in DEFAULTS else 'that default'}.")
    if not reason.strip():
        raise InputError("Say why the default does not fit this table.")
    if not any(entry.id == default_id for entry in draft.defaults.deviations):
        record_deviations(profile, None, draft)
    entry = next(entry for entry in draft.defaults.deviations if entry.id == default_id)
    if fact and fact not in (*offered, entry.fact):
        raise InputError("Cite one of the facts that the profile measured.")
    entry.reason, entry.fact = reason.strip(), fact or " ".join(dict.fromkeys(offered))
