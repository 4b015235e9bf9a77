"""A step's choices as plain JSON, which a team saves and applies to later tables."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from seshat_engine.errors import InputError
from seshat_engine.maps import column_cells, rules
from seshat_engine.maps.defaults import record_deviations
from seshat_engine.maps.document import Column, DerivedColumn, RowFilter, SourceMap
from seshat_engine.maps.editing import get_column, get_kept
from seshat_engine.maps.questions.rulings import sensitive_columns
from seshat_engine.maps.reuse.matching import ReuseResult, match_columns
from seshat_engine.maps.steps import derive, filters, grain, keep, personal
from seshat_engine.plurals import join_names
from seshat_engine.profile.model import Profile

_FORMAT = 1
_Plain = dict[str, Any]
_IN_PLACE = {"source_name", "value_map", "letter_case", "fill_from"}


def extract_default(
    profile: Profile, source_map: SourceMap, step: int, *, sensitive: Collection[str] = ()
) -> dict[str, Any]:
    """Extracts a step's choices, except any that keep, unflag or read a sensitive column. Step 3 gives only flags."""
    if step not in _EXTRACTORS:
        raise InputError("Steps 1 to 6 can be saved as a team default.")
    hidden = sensitive_columns(profile, source_map, sensitive)
    aliases = {alias for name in hidden for alias in source_map.names_for(name)}
    choices = _EXTRACTORS[step](profile, source_map, aliases)
    if not any(choices.values()):
        raise InputError("This step holds no choice that can carry over to another table.")
    return {"format": _FORMAT, "step": step, "names": [column.source_name for column in source_map.columns], **choices}


def apply_default(
    profile: Profile,
    source_map: SourceMap,
    default: dict[str, Any],
    *,
    sensitive: Collection[str] = (),
    taken_names: Collection[str] = (),
) -> ReuseResult:
    """Applies each saved choice that fits this table. The notes list those that do not."""
    if default.get("format") != _FORMAT or default.get("step") not in _EXTRACTORS:
        raise InputError("This is not a team default that this version can read.")
    hidden, matches = sensitive_columns(profile, source_map, sensitive), match_columns(default["names"], profile)
    target = _TargetTable(profile, source_map.model_copy(deep=True), matches, hidden, taken_names)
    _apply_columns(target, default)
    _apply_key(target, default.get("key"))
    _apply_rules(target, default)
    record_deviations(profile, source_map, target.draft)
    return ReuseResult(target.draft, target.notes)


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
    rows = column_cells.cells_of(source_map)
    names = [column.source_name for column in source_map.kept if column.source_name not in hidden]
    # An empty cell is not a choice, and would undo what the later table's profile found.
    cells = {name: {key: rows[name][key] for key in column_cells.REUSABLE if rows[name][key]} for name in names}
    return {"cells": cells}


def _extract_filters(profile: Profile, source_map: SourceMap, hidden: Collection[str]) -> _Plain:
    return {
        "filters": [
            rule.model_dump(mode="json", by_alias=True, include={"id", "drop_when", "drop_duplicates"})
            for rule in source_map.row_filters
            if set(rules.FilterRule(rule).values_read).isdisjoint(hidden)
        ]
    }


def _extract_rules(profile: Profile, source_map: SourceMap, hidden: Collection[str]) -> _Plain:
    derived = source_map.derivations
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


@dataclass
class _TargetTable:
    profile: Profile
    draft: SourceMap
    matches: dict[str, str]
    hidden: set[str]
    taken: Collection[str]
    notes: list[str] = field(default_factory=list)

    @contextmanager
    def trying(self, what: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.notes.append(f"{what} was not applied. {error}")


def _apply_columns(target: _TargetTable, default: _Plain) -> None:
    profile, draft = target.profile, target.draft
    ours = {theirs: name for theirs, name in target.matches.items() if draft.column(name)}
    wanted = {ours[name]: row for name, row in default.get("cells", {}).items() if name in ours}
    wanted = {name: row for name, row in wanted.items() if name not in target.hidden}
    for name, why in column_cells.apply_cells(profile, draft, wanted, target.taken).items():
        target.notes.append(f"{name} was not wholly applied. {why}")
    for name, pii_class in default.get("flags", {}).items():
        if name in ours and not get_column(draft, ours[name]).is_flagged:
            with target.trying(f"Dropping {ours[name]}"):
                personal.classify.on_draft(profile, draft, [ours[name]], pii_class)
                personal.handle.on_draft(profile, draft, [ours[name]], "drop")


def _apply_key(target: _TargetTable, key: _Plain | None) -> None:
    if key:
        with target.trying("The key"):
            names = [target.matches.get(name, name) for name in key["columns"]]
            if dropped := target.hidden.intersection(names) - {column.source_name for column in target.draft.kept}:
                raise InputError(f"It would keep {join_names(sorted(dropped))}, which may identify a person.")
            grain.set_key.on_draft(target.profile, target.draft, names, key["grain"], taken_names=target.taken)
            grain.use_surrogate.on_draft(target.profile, target.draft, key["surrogate"])


def _apply_rules(target: _TargetTable, default: _Plain) -> None:
    profile, draft, masked = target.profile, target.draft, target.hidden
    for rule in map(RowFilter.model_validate, default.get("filters", ())):
        rules.FilterRule(rule).rename_inputs(target.matches)
        with target.trying(f"The filter where {rules.FilterRule(rule).describe()}"):
            tests = filters.checked_conditions(profile, draft, rule.drop_when, masked) if rule.drop_when else []
            filters.append_filter(draft, "A team default.", tests, drops_duplicates=rule.drop_duplicates)
    for column in map(Column.model_validate, default.get("in_place", ())):
        if column.fill_from:
            rules.FillRule(column, column.fill_from).rename_inputs(target.matches)
        name = target.matches.get(column.source_name, column.source_name)
        with target.trying(f"The mending of {name}"):
            case = column.letter_case or get_kept(draft, name).letter_case
            derive.set_letter_case.on_draft(profile, draft, name, case)
            if column.value_map:
                derive.remap.on_draft(profile, draft, name, {r.old: r.new for r in column.value_map}, masked=masked)
            if column.fill_from:
                derive.fill_from.on_draft(profile, draft, name, column.fill_from, masked=masked)
    for derived in map(DerivedColumn.model_validate, default.get("derived", ())):
        rules.derived_rule(derived).rename_inputs(target.matches)
        with target.trying(derived.name):
            derive.add_derived.on_draft(profile, draft, derived, masked=masked)
