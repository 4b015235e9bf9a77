"""Applies a team default to a table. A choice that would break its map is left out, with a note."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from seshat_engine.errors import InputError
from seshat_engine.maps import column_cells, rules
from seshat_engine.maps.column_cells import MISSING, TYPE
from seshat_engine.maps.defaults import record_deviations
from seshat_engine.maps.document import Column, DerivedColumn, RowFilter, SourceMap
from seshat_engine.maps.editing import get_column, get_kept
from seshat_engine.maps.origins import in_order_of_need
from seshat_engine.maps.questions.rulings import sensitive_columns
from seshat_engine.maps.reuse.matching import ReuseResult, match_columns
from seshat_engine.maps.reuse.own_readings import is_too_narrow
from seshat_engine.maps.reuse.star_layout import apply_star, free_attributes
from seshat_engine.maps.reuse.team_defaults import FORMAT
from seshat_engine.maps.soundness import new_blockers
from seshat_engine.maps.star import layout
from seshat_engine.maps.steps import columns, derive, filters, grain, keep, personal
from seshat_engine.maps.types import TEXT, SilverType, parse_type
from seshat_engine.plurals import join_names
from seshat_engine.profile.model import PiiClass, Profile

_Plain = dict[str, Any]


def apply_default(
    profile: Profile,
    source_map: SourceMap,
    default: dict[str, Any],
    *,
    sensitive: Collection[str] = (),
    taken_names: Collection[str] = (),
) -> ReuseResult:
    """Applies each saved choice that fits this table. The notes list those that do not."""
    if default.get("format") != FORMAT or default.get("step") not in range(1, 7):
        raise InputError("This is not a team default that this version can read.")
    hidden, matches = sensitive_columns(profile, source_map, sensitive), match_columns(default["names"], profile)
    target = _TargetTable(profile, source_map.model_copy(deep=True), matches, hidden, taken_names)
    _apply_columns(target, default)
    _apply_flags(target, default.get("flags", {}))
    _apply_key(target, default.get("key"))
    _apply_rules(target, default)
    return ReuseResult(target.draft, list(dict.fromkeys(target.notes)))


@dataclass
class _TargetTable:
    profile: Profile
    draft: SourceMap
    matches: dict[str, str]
    hidden: set[str]
    taken: Collection[str]
    notes: list[str] = field(default_factory=list)

    @contextmanager
    def keeping_sound(self) -> Iterator[None]:
        """Takes back what the block did to the draft, and raises, if it fails or leaves a new blocker."""
        before = self.draft.model_copy(deep=True)
        try:
            yield
            if self.draft == before:
                return
            record_deviations(self.profile, before, self.draft)
            if added := new_blockers(before, self.draft, self.profile.by_name):
                raise InputError(f"It would break the map: {added[0].message}")
        except InputError:
            self.draft = before
            raise

    @contextmanager
    def trying(self, what: str) -> Iterator[SourceMap]:
        try:
            with self.keeping_sound():
                yield self.draft
        except InputError as error:
            self.notes.append(f"{what} was not applied. {error}")

    def columns_for(self, names: Iterable[str]) -> dict[str, Column]:
        """This table's entry for each of the default's columns that it has."""
        entries = {column.source_name: column for column in self.draft.columns}
        return {name: entries[ours] for name in names if (ours := self.matches.get(name)) in entries}


def _type_of(column: Column) -> SilverType:
    return parse_type(column.silver_type) or TEXT


def _apply_columns(target: _TargetTable, default: _Plain) -> None:
    wanted = {
        column.source_name: _cells_that_fit(target, column, default["cells"][theirs])
        for theirs, column in target.columns_for(default.get("cells", ())).items()
        if column.source_name not in target.hidden
    }
    # A sentinel needs its dimension, and a place needs its type.
    missing = {name: {MISSING: cells.pop(MISSING)} for name, cells in wanted.items() if MISSING in cells}
    _apply_cells(target, wanted)
    _apply_null_tokens(target, default.get("null_tokens", {}))
    if default.get("star"):
        with target.trying("The star") as draft:
            target.notes += apply_star(target.profile, draft, default["star"], _movable(target, default), target.taken)
    _apply_cells(target, missing)


def _cells_that_fit(target: _TargetTable, column: Column, cells: column_cells.Cells) -> dict[str, str]:
    name, own, wanted = column.source_name, _type_of(column), parse_type(cells.get(TYPE))
    stats = target.profile.by_name[name]
    if wanted and column.is_kept and stats.ambiguous and own == TEXT != wanted:
        target.notes.append(f"{name} stays text, since it can be read in more than one way. Choose one in step 4.")
    elif wanted and column.is_kept and is_too_narrow(wanted, own, stats):
        target.notes.append(f"{name} stays {own}, since {wanted} may not hold its values.")
    else:
        return dict(cells)
    return {field: text for field, text in cells.items() if field != TYPE}


def _apply_cells(target: _TargetTable, wanted: Mapping[str, column_cells.Cells]) -> None:
    """Checking a map is slow for a wide table, so the columns are halved until those that break it are found."""
    names = list(wanted)
    try:
        with target.keeping_sound():
            for name in (name for name in names if wanted[name].get(column_cells.DECISION) == "drop"):
                if not keep.rules_that_need(target.draft, name):
                    free_attributes(target.draft, get_column(target.draft, name))
            if refused := column_cells.apply_cells(target.profile, target.draft, wanted, target.taken):
                target.notes += [f"{name} was not wholly applied. {why}" for name, why in refused.items()]
    except InputError as error:
        if len(names) == 1:
            target.notes.append(f"{names[0]} was not applied. {error}")
            return
        for half in (names[: len(names) // 2], names[len(names) // 2 :]):
            _apply_cells(target, {name: wanted[name] for name in half})


def _apply_null_tokens(target: _TargetTable, tokens: Mapping[str, list[str]]) -> None:
    for theirs, column in target.columns_for(tokens).items():
        name, remapped = column.source_name, {line.old for line in column.value_map}
        if column.is_kept and name not in target.hidden and column.rename_to not in target.draft.meta.primary_key:
            added = [one for one in tokens[theirs] if one not in remapped]
            column.null_tokens = columns.unique_texts([*column.null_tokens, *added])


def _movable(target: _TargetTable, default: _Plain) -> dict[str, Column]:
    """A place goes with a type. A flagged column may move between dimensions, but a default never puts it in gold."""
    places = layout.places(target.draft)
    return {
        theirs: column
        for theirs, column in target.columns_for(default["families"]).items()
        if column.is_kept and _type_of(column).family == default["families"][theirs]
        if column.source_name not in target.hidden or places.get(column.rename_to or "", "").startswith("dim:")
    }


def _apply_flags(target: _TargetTable, flags: Mapping[str, PiiClass]) -> None:
    for theirs, column in target.columns_for(flags).items():
        if not column.is_flagged:
            name = column.source_name
            target.draft = personal.classify(target.profile, target.draft, [name], flags[theirs])
            with target.trying(f"Dropping {name}") as draft:
                free_attributes(draft, get_column(draft, name))
                personal.handle.on_draft(target.profile, draft, [name], "drop")


def _apply_key(target: _TargetTable, key: _Plain | None) -> None:
    if key:
        with target.trying("The key"):
            names = [target.matches.get(name, name) for name in key["columns"]]
            if dropped := target.hidden.intersection(names) - {column.source_name for column in target.draft.kept}:
                raise InputError(f"It would keep {join_names(sorted(dropped))}, which may identify a person.")
            grain.set_key.on_draft(target.profile, target.draft, names, key["grain"], taken_names=target.taken)
            grain.use_surrogate.on_draft(target.profile, target.draft, key["surrogate"])


def _apply_rules(target: _TargetTable, default: _Plain) -> None:
    profile, masked = target.profile, target.hidden
    for derived in in_order_of_need(map(DerivedColumn.model_validate, default.get("derived", ()))):
        rules.derived_rule(derived).rename_inputs(target.matches)
        present = target.draft.derived_named(derived.name)
        if present and present.what_runs == derived.what_runs:
            continue
        with target.trying(derived.name) as draft:
            derive.add_derived.on_draft(profile, draft, derived, masked=masked)
    for rule in map(RowFilter.model_validate, default.get("filters", ())):
        rules.FilterRule(rule).rename_inputs(target.matches)
        with target.trying(f"The filter where {rules.FilterRule(rule).describe()}") as draft:
            filters.add_rule.on_draft(profile, draft, rule, "A team default.", masked=masked)
    for column in map(Column.model_validate, default.get("in_place", ())):
        if column.fill_from:
            rules.FillRule(column, column.fill_from).rename_inputs(target.matches)
        name = target.matches.get(column.source_name, column.source_name)
        with target.trying(f"The mending of {name}") as draft:
            case = column.letter_case or get_kept(draft, name).letter_case
            derive.set_letter_case.on_draft(profile, draft, name, case)
            if column.value_map:
                derive.remap.on_draft(profile, draft, name, {r.old: r.new for r in column.value_map}, masked=masked)
            if column.fill_from:
                derive.fill_from.on_draft(profile, draft, name, column.fill_from, masked=masked)
