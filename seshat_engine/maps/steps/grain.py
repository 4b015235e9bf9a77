"""Step 2: what one row is, and the key that proves it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from seshat_engine.errors import InputError
from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps import profile_facts, rules
from seshat_engine.maps.document import DEGENERATE, DROPPED, DerivedColumn, SourceMap
from seshat_engine.maps.editing import Edit, get_column
from seshat_engine.maps.naming import checked_name, entity_of, snake_case, unique_name
from seshat_engine.maps.outcome import Outcome
from seshat_engine.maps.star import layout
from seshat_engine.maps.steps import keep
from seshat_engine.maps.steps.step import NOT_MEASURED, DecisionSubject, Step
from seshat_engine.plurals import counted, join_names
from seshat_engine.profile.model import Profile

Status = Literal["none", "dropped", "numbered", "proved", "repeats", "untested"]


@dataclass(frozen=True)
class KeyOffer:
    columns: list[str]  # source names
    is_unique: bool
    fact: str
    caution: str = ""  # why it would make a poor key


@dataclass(frozen=True)
class KeyState:
    """The map's key, judged by the profile. The dry run's check overrides this, since it uses the cleaned rows."""

    columns: list[str]  # source names
    status: Status
    fact: str
    dropped: list[str]
    has_surrogate: bool


def offers(profile: Profile) -> list[KeyOffer]:
    """The keys and near keys that the profile found, the best first."""
    found = [(key, True) for key in profile.keys] + [(near.columns, False) for near in profile.near_keys]
    offered = [KeyOffer(list(key), unique, _key_fact(profile, key), _caution(profile, key)) for key, unique in found]
    return sorted(offered, key=lambda offer: (bool(offer.caution), not offer.is_unique))


def recommendation(profile: Profile) -> KeyOffer | None:
    return next((offer for offer in offers(profile) if not offer.caution), None)


def key_state(profile: Profile, source_map: SourceMap) -> KeyState:
    parts = source_map.key_columns
    names = [column.source_name for column in parts]
    known = {column.rename_to for column in parts} | {derived.name for derived in source_map.derived_columns}
    dropped = [column.source_name for column in parts if not column.is_kept]
    dropped += [name for name in source_map.meta.primary_key if name not in known]
    occurrence = source_map.generated("occurrence")
    status: Status = "untested"
    fact = _key_fact(profile, names)
    if not source_map.meta.primary_key:
        status, fact = "none", "No key is chosen."
    elif dropped:
        status, fact = "dropped", f"The key needs {join_names(dropped)}, which the map does not keep."
    elif occurrence and occurrence.name in source_map.meta.primary_key:
        status = "numbered"
    elif profile_facts.proves_key(profile, names):
        status = "proved"
    elif _is_known_to_repeat(profile, names):
        status = "repeats"
    return KeyState(names, status, fact, dropped, source_map.generated("surrogate") is not None)


def grain_sentence(key: Sequence[str]) -> str:
    names = [snake_case(name) for name in key]
    if len(names) == 1 and entity_of(names[0]) not in (names[0], "row"):
        return f"one row = one {entity_of(names[0]).replace('_', ' ')}"
    return f"one row for each {join_names(key, limit=len(key))}"


@Edit
def set_key(
    profile: Profile, draft: SourceMap, names: Sequence[str], grain: str = "", *, taken_names: Collection[str] = ()
) -> None:
    """Choose the natural key by source names, restoring dropped parts. An occurrence number has to be chosen anew."""
    if not names or len(set(names)) < len(names):
        raise InputError("Choose each column of the key once, and at least one.")
    parts, before = [get_column(draft, name) for name in names], [c.source_name for c in draft.key_columns]
    if personal := [part.source_name for part in parts if not part.is_kept and part.is_flagged]:
        raise InputError(f"{join_names(personal)} is dropped as personal data. Keep or hash it in step 3 first.")
    is_generated = draft.meta.grain in (None, "", _generated_grain(draft))
    had_surrogate = draft.generated("surrogate") is not None
    if before != list(names):
        clear_key.on_draft(profile, draft)
    keep.keep.on_draft(profile, draft, names, taken_names=taken_names)
    occurrence = draft.generated("occurrence")
    _write_key(draft, [part.rename_to or "" for part in parts] + ([occurrence.name] if occurrence else []))
    if had_surrogate or _key_has_money(draft):
        use_surrogate.on_draft(profile, draft, True)
    if grain.strip() or is_generated:
        set_grain.on_draft(profile, draft, grain.strip() or _generated_grain(draft))


@Edit
def clear_key(profile: Profile, draft: SourceMap) -> None:
    set_occurrence.on_draft(profile, draft, False)
    _remove_surrogate(draft)
    _write_key(draft, [])
    for column in draft.columns:
        column.rename_to = column.rename_to if column.is_kept else None


@Edit
def set_grain(profile: Profile, draft: SourceMap, grain: str) -> None:
    if not grain.strip():
        raise InputError("Say what one row is, such as: one row = one receipt line.")
    draft.meta.grain = " ".join(grain.split())
    if draft.gold_star.fact:
        draft.gold_star.fact.grain = draft.meta.grain


@Edit
def use_surrogate(profile: Profile, draft: SourceMap, wanted: bool) -> None:
    """Add or remove the surrogate key. With one, natural key columns that were on the fact stay in silver only."""
    fact, parts = draft.gold_star.fact, [column.source_name for column in draft.key_columns]
    if wanted == (draft.generated("surrogate") is not None):
        return
    if not wanted:
        if _key_has_money(draft):
            raise InputError("The key holds a money measure, which cannot identify a fact. Keep the surrogate.")
        _remove_surrogate(draft)
        return
    if fact is None or not parts:
        raise InputError("A surrogate numbers a fact's rows in the order of its natural key. Choose that key first.")
    _add_row_number(draft, checked_name(fact.surrogate_name, draft.silver_names), "surrogate", parts)
    _move_key(draft, DEGENERATE, DROPPED)
    _write_key(draft, draft.meta.primary_key)


@Edit
def set_occurrence(profile: Profile, draft: SourceMap, wanted: bool) -> None:
    """Complete a key that repeats by numbering the rows that share it."""
    occurrence, key = draft.generated("occurrence"), draft.meta.primary_key
    is_generated = draft.meta.grain == _generated_grain(draft)
    if occurrence and not wanted:
        layout.take_out(draft, occurrence.name)
        draft.derived_columns.remove(occurrence)
        _write_key(draft, [name for name in key if name != occurrence.name])
    elif wanted and not occurrence:
        if draft.gold_star.fact is None:
            raise InputError("Only a fact's rows can be numbered. Give the table a fact in step 4 first.")
        if not (parts := [column.source_name for column in draft.key_columns]):
            raise InputError("Choose the columns that come nearest to a key first; the number counts within them.")
        name = unique_name("occurrence_no", draft.silver_names)
        _add_row_number(draft, name, "occurrence", parts)
        layout.put(draft, name, DROPPED if draft.generated("surrogate") else DEGENERATE)
        _write_key(draft, [*key, name])
    if is_generated:
        set_grain.on_draft(profile, draft, _generated_grain(draft))


def _generated_grain(draft: SourceMap) -> str:
    """The generated grain sentence, which is updated with the key until a person writes their own."""
    key = [column.source_name for column in draft.key_columns]
    if draft.generated("occurrence"):
        return f"one row for each occurrence of {join_names(key, limit=len(key))}"
    return grain_sentence(key)


def _add_row_number(draft: SourceMap, name: str, kind: Literal["surrogate", "occurrence"], parts: list[str]) -> None:
    silver_type = {"surrogate": "bigint", "occurrence": "integer"}[kind]
    derived = DerivedColumn(name=name, type=silver_type, derived_from=parts[0], inputs=parts, generate=kind)
    derived.rule = rules.derived_rule(derived).note
    draft.derived_columns.append(derived)


def _key_has_money(draft: SourceMap) -> bool:
    fact = draft.gold_star.fact
    return bool(fact and set(fact.additive_money_measures) & set(draft.meta.primary_key))


def _remove_surrogate(draft: SourceMap) -> None:
    if surrogate := draft.generated("surrogate"):
        layout.take_out(draft, surrogate.name)
        draft.derived_columns.remove(surrogate)
        _write_key(draft, draft.meta.primary_key)


def _move_key(draft: SourceMap, old_place: str, new_place: str) -> None:
    places, dropped = layout.places(draft), {column.rename_to for column in draft.columns if not column.is_kept}
    for name in draft.meta.primary_key:
        if places.get(name) == old_place and name not in dropped:
            layout.take_out(draft, name)
            layout.put(draft, name, new_place)


def _write_key(draft: SourceMap, key: list[str]) -> None:
    star, surrogate = draft.gold_star, draft.generated("surrogate")
    draft.meta.primary_key = list(key)
    if star.fact:
        star.fact.business_key = surrogate.name if surrogate else list(key)
        if not surrogate:
            _move_key(draft, DROPPED, DEGENERATE)
    elif len(star.dimensions) == 1 and set(key) <= set((only := star.dimensions[0]).attributes):
        only.attributes = [*key, *(name for name in only.attributes if name not in key)]
        only.natural_key = list(key) if len(key) > 1 else []


def _is_known_to_repeat(profile: Profile, key: Sequence[str]) -> bool:
    has_twins = profile.duplicate_rows or (profile.alike_rows and set(key).isdisjoint(profile.bookkeeping_columns))
    return bool(has_twins) or any(set(near.columns) >= set(key) for near in profile.near_keys)


def _key_fact(profile: Profile, key: Sequence[str]) -> str:
    names, alike = join_names(key), ""
    if profile.alike_rows > (profile.duplicate_rows or 0):
        rows = profile_facts.of_rows(profile, profile.alike_rows)
        alike = f" {rows} repeat an earlier row in all but {join_names(profile.bookkeeping_columns)}."
    if profile_facts.proves_key(profile, key):
        return f"{names}: unique and never blank in {counted(profile.row_count or 0, 'row')}.{alike}"
    if near := next((near for near in profile.near_keys if set(near.columns) == set(key)), None):
        blank = f", and {near.missing:,} have a blank part" if near.missing else ""
        return f"{names}: {profile_facts.of_rows(profile, near.surplus_rows)} repeat an earlier key{blank}.{alike}"
    if profile.duplicate_rows:
        return f"{profile_facts.of_rows(profile, profile.duplicate_rows)} repeat an earlier row in every column."
    return f"The profile has not proved {names}; the dry run tries it on all rows."


def _caution(profile: Profile, key: Sequence[str]) -> str:
    for stats in (profile.by_name[name] for name in key):
        if stats.pii == "personal":
            return f"{stats.name} is personal data."
        if stats.role in ("money", "quantity", "rate"):
            return f"{stats.name} is an amount, so this may be unique by accident."
        if stats.name in profile.row_counters:
            return f"{stats.name} only counts the rows, so it would hide a double load."
        if stats.role == "loader":
            return f"{stats.name} comes from the loader, so it would hide a double load."
    return ""


def _subjects(profile: Profile, source_map: SourceMap) -> list[DecisionSubject]:
    state = key_state(profile, source_map)
    decided = [state.columns, state.status, state.has_surrogate, source_map.meta.grain]
    return [DecisionSubject(2, "", fingerprint(decided), is_judgment=True)]


def _effect(profile: Profile, source_map: SourceMap) -> str:
    if not profile.is_measured:
        return NOT_MEASURED
    offer = recommendation(profile)
    if offer is None:
        return "The profile found no sound key. Choose columns, and the dry run tries them on all rows."
    return f"Here that is {offer.fact}" if offer.is_unique else f"No sound key was found. The nearest is {offer.fact}"


def _summary(profile: Profile, source_map: SourceMap, outcome: Outcome | None) -> str:
    state = key_state(profile, source_map)
    if state.status in ("none", "dropped"):
        return "No key yet" if state.status == "none" else "Part of the key is dropped"
    if outcome and outcome.key and not outcome.key.is_unique:
        return "The key repeats" if outcome.key.surplus_rows else "The key has blanks"
    return " + ".join([*state.columns, "occurrence"] if state.status == "numbered" else state.columns)


STEP = Step(
    number=2,
    slug="grain",
    title="Grain and key",
    purpose="Say what one row is, and choose the columns that tell every row from every other.",
    default="The finest grain, with a natural key proved on all rows before and after cleaning.",
    effect=_effect,
    summary=_summary,
    subjects=_subjects,
)
