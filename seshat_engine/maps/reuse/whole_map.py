"""Fits an imported map, or another table's, to this table. Unknown keys are preserved."""

from collections.abc import Collection

from seshat_engine.errors import InputError
from seshat_engine.maps import rules
from seshat_engine.maps.chain import add_new_columns
from seshat_engine.maps.defaults import record_deviations
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.naming import bare, gold_name
from seshat_engine.maps.reuse.matching import ReuseResult, match_columns
from seshat_engine.maps.star import layout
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
    other: SourceMap,
    table_id: str,
    *,
    taken_names: Collection[str] = (),
    sensitive: Collection[str] = (),
) -> ReuseResult:
    """Fits another table's map to this one. `sensitive` adds the columns of either that were ever flagged."""
    draft, notes = _fit(profile, other, table_id, {*taken_names, *layout.gold_names(other)})
    matches, advice = match_columns((c.source_name for c in other.columns), profile), keep.recommendations(profile)
    earlier = {*match_columns(sensitive, profile).values(), *(matches.get(name, name) for name in sensitive)}
    for column in draft.columns:
        name, proposed = column.source_name, profile.by_name[column.source_name].pii
        column.deviation_ref = None
        # The other table's reason may cite its own counts.
        column.reason = advice[name].fact if advice[name].keep == column.is_kept else f"As in {other.meta.table_id}."
        if column.is_flagged or proposed in SENSITIVE or name in earlier:
            if column.is_kept:
                notes.append(f"{name} starts out dropped, since a ruling on personal data does not carry over.")
            notes += [f"{rule} is left out, since it reads {name}." for rule in personal.remove_rules(draft, name)]
            column.pii_class = proposed if proposed in SENSITIVE else personal.class_of(column)
            column.pii_class = column.pii_class if column.pii_class in SENSITIVE else "personal"
            personal.handle.on_draft(profile, draft, [name], "drop", "Personal data (RC4).")
            # An imported map may name values even of a column that it drops.
            column.null_tokens, column.value_map, column.true_values, column.false_values = [], [], [], []
            column.missing_policy = None
    draft.defaults.deviations = []
    record_deviations(profile, None, draft)
    return ReuseResult(draft, notes)


def _fit(profile: Profile, other: SourceMap, table_id: str, taken: Collection[str]) -> tuple[SourceMap, list[str]]:
    draft, matches = other.model_copy(deep=True), match_columns((c.source_name for c in other.columns), profile)
    if not matches:
        raise InputError("That map shares no column with this table. Check that it is the right one.")
    notes = _remove_absent(profile, draft, [c.source_name for c in other.columns if c.source_name not in matches])
    for rule in rules.all_rules(draft):
        rule.rename_inputs(matches)
    _rename_for_table(draft, table_id, taken)
    if new := [name for name in profile.by_name if name not in matches.values()]:
        notes.append(f"That map does not have {join_names(new)}, so the recommendation stands.")
    return add_new_columns(profile, draft), notes


def _remove_absent(profile: Profile, draft: SourceMap, absent: list[str]) -> list[str]:
    notes = [f"This table does not have {join_names(absent)}."] if absent else []
    if any(column.source_name in absent for column in draft.key_columns):
        grain.clear_key.on_draft(profile, draft)
        notes.append("The key needs a column that this table does not have. Choose it again in step 2.")
    for name in absent:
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
    for name in sorted(layout.gold_names(draft)):
        wanted = name
        if old_id != table_id:
            wanted = f"fct_{table_id}" if fact and name == bare(fact.name) else name.removesuffix(f"_{old_id}")
            wanted = name if wanted == "dim" else wanted
        layout.rename_table(draft, name, gold_name(wanted, table_id, {*taken, *layout.gold_names(draft) - {name}}))
