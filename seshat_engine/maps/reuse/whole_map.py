"""Fits an imported map, or another table's, to this table. Unknown keys are preserved."""

from collections.abc import Collection

from seshat_engine.errors import InputError
from seshat_engine.maps import rules
from seshat_engine.maps.chain import add_new_columns
from seshat_engine.maps.cited_counts import has_figures
from seshat_engine.maps.defaults import record_deviations
from seshat_engine.maps.document import Column, SourceMap
from seshat_engine.maps.editing import get_column
from seshat_engine.maps.naming import bare, gold_name
from seshat_engine.maps.reuse.matching import ReuseResult, match_columns
from seshat_engine.maps.reuse.own_readings import keep_own_reading
from seshat_engine.maps.reuse.star_layout import free_attributes
from seshat_engine.maps.star import edits, layout
from seshat_engine.maps.steps import grain, keep, personal
from seshat_engine.plurals import join_names
from seshat_engine.profile.model import SENSITIVE, Profile


def adopt_import(
    profile: Profile, imported: SourceMap, table_id: str, *, taken_names: Collection[str] = ()
) -> ReuseResult:
    """Fits an imported file to this table. Its choices on personal data are kept, and raise their questions."""
    draft, notes = _fit(profile, imported, table_id, taken_names)
    record_deviations(profile, None, draft)
    return ReuseResult(draft, notes)


def start_from(
    profile: Profile,
    own: SourceMap,
    other: SourceMap,
    *,
    taken_names: Collection[str] = (),
    sensitive: Collection[str] = (),
) -> ReuseResult:
    """Fits another table's map to this one, in place of `own`. `sensitive` adds either's columns that were flagged."""
    taken = {*taken_names, *layout.gold_names(other)}
    draft, notes = _fit(profile, other, own.meta.table_id, taken)
    draft.meta.source_system = own.meta.source_system
    matches = match_columns((column.source_name for column in other.columns), profile)
    flagged = {*match_columns(sensitive, profile).values(), *(matches.get(name, name) for name in sensitive)}
    flagged |= profile.sensitive_columns | {column.source_name for column in draft.columns if column.is_flagged}
    notes += _replace_reasons(profile, draft, other.meta.table_id, flagged)
    key = _choose_key(profile, draft, own, flagged, taken, notes)
    for column in draft.columns:
        name, stats = column.source_name, profile.by_name[column.source_name]
        column.deviation_ref = None
        if name in flagged:
            notes += _protect(profile, draft, column, own.column(name) if name in key else None)
        elif column.is_kept:
            notes += keep_own_reading(column, own.column(name), stats, is_key=name in key)
    draft.defaults.deviations = []
    record_deviations(profile, None, draft)
    return ReuseResult(draft, notes)


def _replace_reasons(profile: Profile, draft: SourceMap, other_id: str, flagged: Collection[str]) -> list[str]:
    """The other table's reasons may cite its own counts."""
    advice, notes = keep.recommendations(profile), []
    for column in draft.columns:
        name = column.source_name
        column.reason = advice[name].fact if advice[name].keep == column.is_kept else f"As in {other_id}."
        if advice[name].keep and not column.is_kept and name not in flagged:
            notes.append(f"{name} is dropped as in {other_id}, though this table's profile would keep it.")
    for rule in draft.row_filters:
        if has_figures(rule.reason):
            rule.reason = f"As in {other_id}."
            notes.append(f"The reason for filter {rule.id} is left out, since its figures may be those of {other_id}.")
    for derived in draft.derived_columns:
        if has_figures(derived.rule):
            derived.rule = rules.derived_rule(derived.model_copy(update={"rule": None})).note
    return notes


def _choose_key(
    profile: Profile, draft: SourceMap, own: SourceMap, flagged: set[str], taken: Collection[str], notes: list[str]
) -> list[str]:
    """Falls back on this table's key if the other's needs a column that it lacks, or has dropped as personal."""
    unusable = flagged - {column.source_name for column in own.kept}
    theirs, ours = ([column.source_name for column in one.key_columns] for one in (draft, own))
    if theirs and unusable.isdisjoint(theirs):
        return theirs
    grain.clear_key.on_draft(profile, draft)
    if not ours or not unusable.isdisjoint(ours) or not profile.by_name.keys() >= set(ours):
        notes.append("Choose the key in step 2.")
        return []
    keep.keep.on_draft(profile, draft, ours, taken_names=taken)
    if draft.gold_star.fact is None and own.gold_star.fact:
        edits.propose_star.on_draft(profile, draft, taken_names=taken)
    grain.set_key.on_draft(profile, draft, ours, taken_names=taken)
    if draft.gold_star.fact and own.generated("occurrence"):
        grain.set_occurrence.on_draft(profile, draft, True)
    if own.meta.grain:
        grain.set_grain.on_draft(profile, draft, own.meta.grain)
    notes.append(f"This table keeps its own key, {join_names(ours)}.")
    return ours


def _protect(profile: Profile, draft: SourceMap, column: Column, own_key_part: Column | None) -> list[str]:
    """Drops a flagged column. The key cannot do without its parts, so they stay and raise their own rulings."""
    name, notes = column.source_name, []
    proposed = profile.by_name[name].pii
    if column.is_kept and not own_key_part:
        notes.append(f"{name} starts out dropped, since a ruling on personal data does not carry over.")
    notes += [f"{rule} is left out, since it reads {name}." for rule in personal.remove_rules(draft, name)]
    column.pii_class = proposed if proposed in SENSITIVE else personal.class_of(column)
    column.pii_class = column.pii_class if column.pii_class in SENSITIVE else "personal"
    # An imported map may name values even of a column that it drops.
    column.null_tokens, column.value_map, column.true_values, column.false_values = [], [], [], []
    if own_key_part:
        column.missing_policy = "null"
        personal.handle.on_draft(
            profile, draft, [name], "hash" if column.transform or own_key_part.transform else "keep"
        )
        return [*notes, f"{name} is kept for the key, and needs a ruling for this table."]
    free_attributes(draft, column)
    personal.handle.on_draft(profile, draft, [name], "drop", "Personal data (RC4).")
    column.missing_policy = None
    return notes


def _fit(profile: Profile, other: SourceMap, table_id: str, taken: Collection[str]) -> tuple[SourceMap, list[str]]:
    draft, matches = other.model_copy(deep=True), match_columns((c.source_name for c in other.columns), profile)
    if not matches:
        raise InputError("That map shares no column with this table. Check that it is the right one.")
    notes = _remove_absent(profile, draft, [c.source_name for c in other.columns if c.source_name not in matches])
    for rule in rules.all_rules(draft):
        rule.rename_inputs(matches)
    _rename_for_table(draft, table_id, taken)
    if new := [name for name in profile.by_name if name not in matches.values()]:
        then = "so decide in step 1 whether to unpivot that" if draft.unpivot else "so the recommendation stands"
        notes.append(f"That map does not have {join_names(new)}, {then}.")
    return add_new_columns(profile, draft), notes


def _remove_absent(profile: Profile, draft: SourceMap, absent: list[str]) -> list[str]:
    notes = [f"This table does not have {join_names(absent)}."] if absent else []
    if any(column.source_name in absent for column in draft.key_columns):
        grain.clear_key.on_draft(profile, draft)
        notes.append("That map's key needs a column that this table does not have.")
    for name in absent:
        free_attributes(draft, get_column(draft, name))
        left_out = personal.remove_rules(draft, name, blank_tests_too=True)
        notes += [f"{rule} is left out, since it reads {name}." for rule in left_out]
    keep.forget.on_draft(profile, draft, absent)
    return notes


def _rename_for_table(draft: SourceMap, table_id: str, taken: Collection[str]) -> None:
    old_id, fact = draft.meta.table_id, draft.gold_star.fact
    draft.meta.table_id = table_id
    extra = draft.meta.model_extra or {}
    for key in ("reviewed_by", "reviewed_on"):
        extra.pop(key, None)
    if "profiled_from" in extra:
        extra["profiled_from"] = f"mappings/{table_id}/source-profile.md"
    for deviation in draft.defaults.deviations:
        if deviation.detail_in == f"mappings/{old_id}/assumptions.md":
            deviation.detail_in = f"mappings/{table_id}/assumptions.md"
    # A map with lookups is part of a larger star, whose calendar and shared dimensions have their names already.
    star = draft.gold_star
    joint = [*(one for one in star.dimensions if one.lookup), star.date_dimension if draft.lookups else None]
    for name in sorted(layout.gold_names(draft) - {bare(one.name) for one in joint if one}):
        wanted = name
        if old_id != table_id:
            wanted = f"fct_{table_id}" if fact and name == bare(fact.name) else name.removesuffix(f"_{old_id}")
            wanted = name if wanted == "dim" else wanted
        layout.rename_table(draft, name, gold_name(wanted, table_id, {*taken, *layout.gold_names(draft) - {name}}))
