"""A step's choices as plain JSON, which a team saves for later tables."""

from collections.abc import Collection
from typing import Any

from seshat_engine.errors import InputError
from seshat_engine.maps import column_cells, rules
from seshat_engine.maps.column_cells import CURRENCY, MISSING, NAME, TYPE, UNIT
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.origins import made_from
from seshat_engine.maps.questions.rulings import sensitive_columns
from seshat_engine.maps.reuse.star_layout import extract_star
from seshat_engine.maps.steps import columns, derive, grain, keep, personal
from seshat_engine.maps.types import TEXT, parse_type
from seshat_engine.profile.model import Profile

FORMAT = 1
_Plain = dict[str, Any]
_IN_PLACE = {"source_name", "value_map", "letter_case", "fill_from"}
_STEP_4_CELLS = (NAME, TYPE, MISSING, UNIT, CURRENCY)  # formats belong to one source


def extract_default(
    profile: Profile, source_map: SourceMap, step: int, *, sensitive: Collection[str] = ()
) -> dict[str, Any]:
    """Extracts a step's choices, except any that keep, unflag or read a sensitive column. Step 3 gives only flags."""
    if step not in _EXTRACTORS:
        raise InputError("Steps 1 to 6 can be saved as a team default.")
    hidden = sensitive_columns(profile, source_map, sensitive)
    taken = {one.name for one in source_map.derived_columns if one.lookup}  # their lookups do not carry over
    aliases = rules.built_on(source_map, hidden | taken)
    choices = _EXTRACTORS[step](profile, source_map, aliases)
    if not any(choices.values()):
        raise InputError("This step holds no choice that can carry over to another table.")
    return {"format": FORMAT, "step": step, "names": [column.source_name for column in source_map.columns], **choices}


def _extract_keep(profile: Profile, source_map: SourceMap, hidden: Collection[str]) -> _Plain:
    advice = keep.recommendations(profile, [column.source_name for column in source_map.key_columns])
    changed = [
        column
        for column in source_map.columns
        if column.source_name in advice.keys() - hidden and advice[column.source_name].keep != column.is_kept
    ]
    decisions = {column.source_name: "keep" if column.is_kept else "drop" for column in changed}
    return {"cells": {name: {column_cells.DECISION: decision} for name, decision in decisions.items()}}


def _extract_grain(profile: Profile, source_map: SourceMap, hidden: Collection[str]) -> _Plain:
    state = grain.key_state(profile, source_map)
    key = {"columns": state.columns, "grain": source_map.meta.grain or "", "surrogate": state.has_surrogate}
    return {"key": key if state.columns else None}


def _extract_personal(profile: Profile, source_map: SourceMap, hidden: Collection[str]) -> _Plain:
    return {"flags": {c.source_name: personal.class_of(c) for c in source_map.columns if c.is_flagged}}


def _extract_columns(profile: Profile, source_map: SourceMap, hidden: Collection[str]) -> _Plain:
    rows, cells = column_cells.cells_of(source_map), {}
    for column in source_map.kept:
        name, stats = column.source_name, profile.by_name.get(column.source_name)
        if name not in hidden:
            # An empty cell and a measured type are no choices, and would undo what the later table's profile found.
            cells[name] = {key: rows[name][key] for key in _STEP_4_CELLS if rows[name][key]}
            if stats and column.silver_type == columns.recommended_reading(stats).proposed_type:
                del cells[name][column_cells.TYPE]
    kept = [column for column in source_map.kept if column.source_name in cells]
    return {
        "cells": cells,
        "null_tokens": {column.source_name: column.null_tokens for column in kept if column.null_tokens},
        "families": {column.source_name: (parse_type(column.silver_type) or TEXT).family for column in source_map.kept},
        "star": extract_star(source_map, hidden),
    }


def _extract_filters(profile: Profile, source_map: SourceMap, hidden: Collection[str]) -> _Plain:
    """With the derived columns that they test, since step 6's default may come later, or never."""
    hidden_derived = {name for name in hidden if not source_map.column(name)}
    written = map(rules.FilterRule, source_map.row_filters)
    chosen = [one for one in written if set(one.values_read).isdisjoint(hidden) and not one.reads_any(hidden_derived)]
    tested = made_from(source_map, [name for one in chosen for name in one.inputs])
    derived = [one.to_plain() for one in source_map.readable_derivations if one.name in tested]
    filters = [{"id": one.entry.id, **one.entry.what_runs} for one in chosen]
    return {"filters": filters} | ({"derived": derived} if derived else {})


def _extract_rules(profile: Profile, source_map: SourceMap, hidden: Collection[str]) -> _Plain:
    derived = [one for one in source_map.derivations if not one.lookup]
    return {
        "derived": [one.to_plain() for one in derived if set(rules.derived_rule(one).inputs).isdisjoint(hidden)],
        "in_place": [
            column.model_dump(mode="json", by_alias=True, include=_IN_PLACE)
            for column in derive.changed_in_place(source_map)
            if {column.source_name, *rules.term_columns(column.fill_from)}.isdisjoint(hidden)
        ],
    }


_EXTRACTORS = dict(
    enumerate((_extract_keep, _extract_grain, _extract_personal, _extract_columns, _extract_filters, _extract_rules), 1)
)
