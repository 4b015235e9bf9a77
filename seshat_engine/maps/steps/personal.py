"""Step 3: personal data. The analyst proposes here; only governance's ruling lets a flagged column through."""

from collections.abc import Collection, Mapping, Sequence
from typing import get_args

from seshat_engine.errors import InputError
from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps import rules
from seshat_engine.maps.document import HMAC_SHA256, Column, SourceMap
from seshat_engine.maps.editing import Edit, get_column
from seshat_engine.maps.naming import unique_name
from seshat_engine.maps.outcome import Outcome
from seshat_engine.maps.star import layout
from seshat_engine.maps.steps import columns, keep
from seshat_engine.maps.steps.step import DecisionSubject, Step
from seshat_engine.maps.types import MAX_NAME_BYTES
from seshat_engine.plurals import join_names
from seshat_engine.profile.model import SENSITIVE, PiiClass, Profile, Reading

CLASSES: dict[PiiClass, str] = {
    "personal": "Identifies a person",
    "pseudonymous": "Stands for a person, such as a customer's id",
    "staff": "Names a member of staff",
    "company": "Names a company",
    "none": "Not personal",
}
HANDLINGS = {"drop": "Drop it", "hash": "Keep only a keyed hash", "keep": "Keep it in clear"}
HANDLED = {"drop": "dropped", "hash": "hashed", "keep": "kept"}


def class_of(column: Column) -> PiiClass:
    if column.is_flagged:
        return "pseudonymous" if column.pii_class == "pseudonymous" else "personal"
    return column.pii_class or "none"


def is_dropped_as_personal(column: Column) -> bool:
    return class_of(column) == "personal" and not column.is_kept


def handling_of(column: Column) -> str:
    return "drop" if not column.is_kept else "hash" if column.transform else "keep"


def flagged(profile: Profile, source_map: SourceMap) -> list[Column]:
    """The columns that the profile or the map calls personal or pseudonymous."""
    proposed = profile.sensitive_columns
    return [column for column in source_map.columns if column.is_flagged or column.source_name in proposed]


@Edit
def classify(profile: Profile, draft: SourceMap, names: Sequence[str], pii_class: PiiClass) -> None:
    """Set the columns' class of personal data. This neither keeps nor drops them."""
    if pii_class not in get_args(PiiClass):
        raise InputError(f"Choose one of these classes: {', '.join(CLASSES)}.")
    for column in [get_column(draft, name) for name in names]:
        column.pii, column.pii_class = pii_class in SENSITIVE, None if pii_class == "none" else pii_class
        if not column.pii:
            _unhash(profile, draft, column)
        elif not column.is_kept:
            column.reason = column.reason or "Personal data (RC4)."


@Edit
def handle(
    profile: Profile,
    draft: SourceMap,
    names: Sequence[str],
    handling: str,
    reason: str = "",
    *,
    taken_names: Collection[str] = (),
) -> None:
    """Apply one of `HANDLINGS`. Dropping or hashing marks the column as personal if it was not."""
    if handling not in HANDLINGS:
        raise InputError("Personal data is dropped, hashed or kept.")
    chosen = [get_column(draft, name) for name in names]
    for column in chosen:
        column.pii = column.is_flagged or handling != "keep"
    if handling == "drop":
        keep.drop.on_draft(profile, draft, names, reason)
        return
    keep.keep.on_draft(profile, draft, names, reason, taken_names=taken_names)
    for column in chosen:
        (_hash if handling == "hash" else _unhash)(profile, draft, column)


@Edit
def refuse(profile: Profile, draft: SourceMap, name: str) -> None:
    """Apply governance's refusal: drop the column, and every rule that reads its values."""
    remove_rules(draft, name)
    if draft.column(name):
        handle.on_draft(profile, draft, [name], "drop", "Personal data, dropped on governance's ruling (RC4).")


@Edit
def hold(profile: Profile, draft: SourceMap, reasons: Mapping[str, str]) -> None:
    """Flag and drop the columns that were found to hold personal data, with every rule that reads their values."""
    for name in filter(draft.column, reasons):
        column, removed = get_column(draft, name), remove_rules(draft, name)
        if is_dropped_as_personal(column) and not removed:
            continue  # another reason alone must not reopen a signed map
        classify.on_draft(profile, draft, [name], "personal")
        handle.on_draft(profile, draft, [name], "drop", f"Personal data (RC4). {reasons[name]}")


def remove_rules(draft: SourceMap, name: str, *, blank_tests_too: bool = False) -> list[str]:
    """Remove each rule that reads the column's values, and return the names of those rules."""
    aliases, removed = rules.built_on(draft, [name]), []
    while lookup := next((one for one in draft.lookups if rules.LookupRule(one).reads_any(aliases)), None):
        removed += remove_lookup(draft, lookup.id)
    for rule in list(draft.row_filters):
        written = rules.FilterRule(rule)
        needed = {*written.values_read, *(one for one in written.inputs if blank_tests_too or one != name)}
        if not aliases.isdisjoint(needed):
            draft.row_filters.remove(rule)
            removed.append(f"Filter {rule.id}")
    for derived in draft.derivations:
        if rules.derived_rule(derived).reads_any(aliases):
            layout.take_out(draft, derived.name)
            draft.derived_columns.remove(derived)
            removed.append(derived.name)
    for other in draft.columns:
        if aliases & set(rules.term_columns(other.fill_from)):
            other.fill_from = None
            removed.append(f"The formula for {other.source_name}")
    return removed


def remove_lookup(draft: SourceMap, lookup_id: str) -> list[str]:
    """Remove a lookup, its taken columns and each rule that builds on those, and return the names of them all."""
    draft.lookups, removed = [one for one in draft.lookups if one.id != lookup_id], [f"The lookup {lookup_id}"]
    for dimension in [one for one in draft.gold_star.dimensions if one.lookup == lookup_id]:
        layout.dissolve(draft, dimension)
    for taken in draft.taken_through(lookup_id):
        removed.append(taken.name)
        if not draft.column(taken.name):  # or else rules mean the source's column of that name
            removed += remove_rules(draft, taken.name, blank_tests_too=True)
        layout.take_out(draft, taken.name)
        draft.derived_columns = [one for one in draft.derived_columns if one is not taken]
    return removed


def _hash(profile: Profile, draft: SourceMap, column: Column) -> None:
    if column.transform:
        return
    if users := keep.rules_that_need(draft, column.source_name):
        raise InputError(f"{column.source_name} is used by {join_names(users)}. Change that first.")
    columns.apply_reading(column, profile.by_name[column.source_name], Reading(proposed_type="text"))
    column.transform, column.fill_from = HMAC_SHA256, None
    columns.move_if_type_unfit(draft, column)
    _rename(draft, column, f"{(column.rename_to or '')[: MAX_NAME_BYTES - 5]}_hash")


def _unhash(profile: Profile, draft: SourceMap, column: Column) -> None:
    if column.transform:
        column.transform = None
        if stats := profile.by_name.get(column.source_name):
            columns.apply_reading(column, stats, columns.recommended_reading(stats))
        _rename(draft, column, (column.rename_to or "").removesuffix("_hash"))


def _rename(draft: SourceMap, column: Column, wanted: str) -> None:
    if column.rename_to:
        layout.rename(draft, column.rename_to, unique_name(wanted, draft.silver_names - {column.rename_to}))


def _subjects(profile: Profile, source_map: SourceMap) -> list[DecisionSubject]:
    sensitive, subjects = {column.source_name for column in flagged(profile, source_map)}, []
    for column in source_map.columns:
        name, stats = column.source_name, profile.by_name.get(column.source_name)
        decided = [class_of(column), stats and stats.pii, handling_of(column) if name in sensitive else None]
        is_exposed = name in sensitive and (column.is_kept or not column.is_flagged)
        subjects.append(DecisionSubject(3, name, fingerprint(decided), is_judgment=is_exposed))
    return subjects


def _effect(profile: Profile, source_map: SourceMap) -> str:
    personal, ids = ([c.name for c in profile.columns if c.pii == kind] for kind in ("personal", "pseudonymous"))
    sentences = [f"Here it drops {join_names(personal)}."] if personal else []
    sentences += [f"Keeping {join_names(ids)} needs governance's ruling."] if ids else []
    return " ".join(sentences) or "No column was proposed as personal. Flag any that you know to be."


def _summary(profile: Profile, source_map: SourceMap, outcome: Outcome | None) -> str:
    handlings = [handling_of(column) for column in flagged(profile, source_map)]
    return ", ".join(f"{handlings.count(key)} {HANDLED[key]}" for key in HANDLED if key in handlings) or "None found"


STEP = Step(
    number=3,
    slug="personal",
    title="Personal data",
    purpose="Say which columns identify people, and whether each is dropped, hashed or kept.",
    default="Personal data is dropped. Staff and company names are ordinary attributes.",
    effect=_effect,
    summary=_summary,
    subjects=_subjects,
)
