"""Step 6: the edits that mend a column's values, and that add, change or remove a derived column."""

from collections.abc import Collection, Mapping, Sequence
from typing import Literal

from seshat_engine.errors import InputError
from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps import formulas, origins, rules
from seshat_engine.maps.document import MEASURE, RETURN_FLAG, Column, Condition, DerivedColumn, Remap, SourceMap, Term
from seshat_engine.maps.editing import Edit, get_kept, get_typed
from seshat_engine.maps.naming import checked_name
from seshat_engine.maps.outcome import Outcome
from seshat_engine.maps.profile_facts import column_stats
from seshat_engine.maps.soundness import require_runs
from seshat_engine.maps.star import layout
from seshat_engine.maps.star.edits import derived_place, set_money
from seshat_engine.maps.steps import columns, filters, personal
from seshat_engine.maps.steps.derive_offers import amount_offer, fill_offers
from seshat_engine.maps.steps.step import NOT_MEASURED, DecisionSubject, Step
from seshat_engine.maps.types import is_day_type, is_number_type
from seshat_engine.plurals import counted, join_names
from seshat_engine.profile.model import Profile
from seshat_engine.values import clean

UNMAPPED = "UNMAPPED"


@Edit
def flag_returns(
    profile: Profile, draft: SourceMap, conditions: Sequence[Condition], *, masked: Collection[str] = ()
) -> None:
    """Set `is_return`, in place of any earlier rule for it."""
    add_flag.on_draft(profile, draft, RETURN_FLAG, conditions, replacing=RETURN_FLAG, masked=masked)


@Edit
def add_flag(
    profile: Profile,
    draft: SourceMap,
    name: str,
    conditions: Sequence[Condition],
    *,
    replacing: str = "",
    masked: Collection[str] = (),
) -> None:
    earlier, derived = draft.derived_named(replacing), DerivedColumn(name=name, type="boolean", when=[*conditions])
    if not (earlier and conditions and earlier.when == derived.when):
        derived.when = filters.checked_conditions(profile, draft, conditions, masked)
        inputs = list(dict.fromkeys(get_typed(draft, test.column).name_in_rules for test in conditions))
        derived.inputs = inputs if len(inputs) > 1 else []
        origins.set_origin(draft, derived)
    if name.strip() == RETURN_FLAG and not (earlier and (earlier.name, earlier.when) == (RETURN_FLAG, derived.when)):
        _check_no_amount(profile, draft, conditions)
    is_changed = not earlier or earlier.when != derived.when
    entry = _put(draft, derived, derived_place(draft, None), earlier)
    if is_changed:
        _require_runs(profile, draft, entry, masked)


@Edit
def remap(
    profile: Profile, draft: SourceMap, name: str, pairs: Mapping[str, str], *, masked: Collection[str] = ()
) -> None:
    """Replace wrong values in the column itself, adding to its earlier remaps. Mapping a value to itself undoes one."""
    column, wanted = _get_unmasked(draft, name, masked), _checked_pairs(pairs)
    entries = {entry.old: entry for entry in column.value_map}
    for old, new in wanted.items():
        entries.setdefault(old, Remap(old=old, new=new)).new = new
    column.value_map = [entry for entry in entries.values() if entry.old != entry.new]


@Edit
def set_letter_case(profile: Profile, draft: SourceMap, name: str, case: Literal["upper", "lower"] | None) -> None:
    column = get_kept(draft, name)
    if case not in ("upper", "lower", None) or (case and column.silver_type != "text"):
        raise InputError("Letter case is upper or lower, and only text has one.")
    column.letter_case = case


@Edit
def add_rollup(
    profile: Profile,
    draft: SourceMap,
    name: str,
    source: str,
    pairs: Mapping[str, str],
    mapping_source: str,
    *,
    replacing: str = "",
    masked: Collection[str] = (),
) -> None:
    """Group a column's values by the analyst's table."""
    if not mapping_source.strip():
        raise InputError("Say where the table comes from, such as who keeps it.")
    earlier = draft.derived_named(replacing)
    has_its_source = earlier is not None and rules.derived_rule(earlier).read == source
    # An imported rollup may group a column that is dropped.
    column = None if has_its_source and source not in masked else _get_readable(draft, source, masked)
    derived = DerivedColumn(name=name, type="text", derived_from=source, unmapped_default=UNMAPPED)
    derived.value_map = [Remap(old=old, new=new) for old, new in _checked_pairs(pairs).items()]
    if isinstance(draft.named(source), DerivedColumn):
        origins.set_origin(draft, derived)
    if earlier:
        derived.type, derived.unmapped_default = earlier.type, earlier.unmapped_default
        if has_its_source:
            derived.value_map = _keeping_blanks(earlier.value_map, derived.value_map)
        else:  # its place went with the column that it grouped
            earlier.value_map = []
            layout.take_out(draft, earlier.name)
            layout.put(draft, earlier.name, derived_place(draft, column))
    entry = _put(draft, derived, derived_place(draft, column), earlier)
    entry.mapping_source = mapping_source.strip()
    if entry.reads:
        _require_runs(profile, draft, entry, masked)


@Edit
def add_formula(
    profile: Profile,
    draft: SourceMap,
    name: str,
    formula: str,
    silver_type: str,
    *,
    replacing: str = "",
    masked: Collection[str] = (),
) -> None:
    """Arithmetic over numbers, typed with their silver names: `quantity * unit_price`."""
    earlier = draft.derived_named(replacing)
    term = earlier.formula if earlier else None
    if term is None or formula != formulas.as_typed(term, draft):
        term = formulas.parse(formula, draft)
    inputs = _checked_numbers(draft, term, masked)
    if not is_number_type(checked_type := columns.checked_type(silver_type)):
        raise InputError("Arithmetic gives a number. Choose a type such as numeric(18,2).")
    derived = DerivedColumn(name=name, type=checked_type, inputs=inputs, formula=term)
    origins.set_origin(draft, derived)
    entry = _put(draft, derived, MEASURE if draft.gold_star.fact else derived_place(draft, None), earlier)
    if entry.type != silver_type:
        entry.type = checked_type
    if not all(map(draft.column, inputs)):
        _require_runs(profile, draft, entry, masked)


@Edit
def add_amount(profile: Profile, draft: SourceMap, *, masked: Collection[str] = ()) -> None:
    if (offer := amount_offer(profile, draft)) is None:
        raise InputError("No amount is on offer now. The map may have it already.")
    add_formula.on_draft(profile, draft, offer.name, offer.formula, offer.silver_type, masked=masked)
    set_money.on_draft(profile, draft, offer.name, True)


@Edit
def fill_from(
    profile: Profile, draft: SourceMap, name: str, term: Term | None, *, masked: Collection[str] = ()
) -> None:
    """Compute a number where it is missing, by an offer's term or a parsed formula. None stops it."""
    column = get_kept(draft, name)
    if term and (name in _checked_numbers(draft, term, masked) or not is_number_type(column.silver_type)):
        raise InputError("Only a number can be computed, and only from other columns.")
    if term and column.fill_from not in (None, term):
        raise InputError(f"{name} has a formula for its missing values already. Remove that one first.")
    column.fill_from = term and term.model_copy(deep=True)
    if term:
        require_runs(draft, profile.by_name, rules.FillRule(column, term).subject, masked)


@Edit
def add_derived(
    profile: Profile, draft: SourceMap, derived: DerivedColumn, *, replacing: str = "", masked: Collection[str] = ()
) -> None:
    """Add a derived column of any kind, or put its name and rule in place of an earlier one's."""
    if derived.when:
        add_flag.on_draft(profile, draft, derived.name, derived.when, replacing=replacing, masked=masked)
        return
    derived, earlier = derived.model_copy(deep=True), draft.derived_named(replacing)
    if derived.lookup:
        raise InputError("It is taken from another table. Add its lookup in step 5, and take it there.")
    rule, derived.gold_placement = rules.derived_rule(derived), None
    if not rule.named or isinstance(rule, rules.UnclearRule | rules.RowNumberRule):
        raise InputError("It is given only in prose, so it cannot be tried.")
    for name in rule.needs_kept:
        get_typed(draft, name)
    derived.type = derived.type and columns.checked_type(derived.type)
    origins.set_origin(draft, derived)
    if earlier and rules.derived_rule(earlier).named == rule.named:
        derived.derived_from, derived.reads = earlier.derived_from, earlier.reads
    is_measure = (derived.formula or derived.allocate) and draft.gold_star.fact
    sources = {name for name in origins.made_from(draft, rule.named) if draft.column(name)}
    beside = draft.column(min(sources)) if len(sources) == 1 else None
    entry = _put(draft, derived, MEASURE if is_measure else derived_place(draft, beside), earlier)
    entry.type = derived.type
    _require_runs(profile, draft, entry, masked)
    place = layout.places(draft)[entry.name]
    suits = {MEASURE: is_number_type, layout.CALENDAR: is_day_type}.get(place)
    if suits and not suits(entry.type):
        layout.take_out(draft, entry.name)
        layout.put(draft, entry.name, derived_place(draft, None))


@Edit
def remove_derived(profile: Profile, draft: SourceMap, name: str) -> None:
    if readers := readers_of(draft, name):
        raise InputError(f"{name} is used by {join_names(readers)}. Change that first.")
    remove_with_readers.on_draft(profile, draft, name)


@Edit
def remove_with_readers(profile: Profile, draft: SourceMap, name: str) -> None:
    """Remove a derived column, and every rule that builds on it."""
    derived = draft.derived_named(name)
    if derived is None:
        raise InputError(f"The map derives no column named {name}.")
    if draft.is_row_number(derived) or name in draft.meta.primary_key:
        raise InputError(f"{name} belongs to the key. Change it in step 2.")
    if readers_of(draft, name):
        personal.remove_rules(draft, name, blank_tests_too=True)
    layout.take_out(draft, name)
    draft.derived_columns = [one for one in draft.derived_columns if one is not derived]


def readers_of(draft: SourceMap, name: str) -> list[str]:
    """The rules that name a derived column."""
    if draft.column(name):
        return []
    filtering = [one.id for one in draft.row_filters if name in rules.FilterRule(one).inputs]
    deriving = [one.name for one in draft.derivations if name in rules.derived_rule(one).inputs and one.name != name]
    filling = [one.source_name for one in draft.kept if name in rules.term_columns(one.fill_from)]
    matching = [f"the lookup {one.id}" for one in draft.lookups if name in rules.LookupRule(one).inputs]
    return [*matching, *filtering, *deriving, *filling]


def _require_runs(profile: Profile, draft: SourceMap, derived: DerivedColumn, masked: Collection[str]) -> None:
    require_runs(draft, profile.by_name, rules.derived_rule(derived).subject, masked)


def _check_no_amount(profile: Profile, draft: SourceMap, conditions: Sequence[Condition]) -> None:
    places = layout.places(draft)
    for test in conditions:
        column = get_typed(draft, test.column)
        is_amount = isinstance(column, Column) and column_stats(profile, test.column).role in ("money", "quantity")
        if is_amount or places.get(column.silver_name) == MEASURE:
            raise InputError(f"{test.column} is an amount. Flag returns from the column that states the kind of sale.")


def _put(draft: SourceMap, derived: DerivedColumn, place: str, earlier: DerivedColumn | None = None) -> DerivedColumn:
    """Adds the column, or gives its name and rule to `earlier`, which keeps its place, its money flag and the rest."""
    if (name := derived.name.strip()) != (earlier and earlier.name):
        if draft.derived_named(name):
            raise InputError(f"The map already derives {name}. Choose another name, or use Change beside that rule.")
        checked_name(name, draft.taken_silver_names)
        if earlier and draft.column(name) and readers_of(draft, earlier.name):
            raise InputError(f"The rules that use {earlier.name} would read the source's {name}. Choose another name.")
    if earlier is None:
        derived.name, derived.rule = name, rules.derived_rule(derived).note
        draft.derived_columns.append(derived)
        layout.put(draft, name, place)
        return derived
    if name != earlier.name:
        rules.derived_rule(derived).rename_inputs({} if draft.column(earlier.name) else {earlier.name: name})
        layout.rename(draft, earlier.name, name)
    if derived.what_runs != earlier.what_runs:
        for key in (*earlier.what_runs, *derived.what_runs, "type", "derived_from", "inputs"):
            setattr(earlier, key, getattr(derived, key))
        earlier.rule = rules.derived_rule(earlier).note
    return earlier


def _keeping_blanks(earlier: list[Remap], table: list[Remap]) -> list[Remap]:
    """A typed table cannot make a value missing, so the imported lines that do stay, unless it lists their value."""
    if table == [Remap(old=clean(line.old) or "", new=new) for line in earlier if (new := clean(line.new))]:
        return earlier
    listed = {line.old for line in table}
    return table + [line for line in earlier if not clean(line.new) and clean(line.old) not in listed]


def _get_unmasked(draft: SourceMap, name: str, masked: Collection[str]) -> Column:
    if name in masked:
        raise InputError(f"Until governance rules on {name}, a rule can only test whether it is blank.")
    return get_kept(draft, name)


def _get_readable(draft: SourceMap, name: str, masked: Collection[str]) -> Column | DerivedColumn:
    if not isinstance(found := draft.named(name), DerivedColumn):
        return _get_unmasked(draft, name, masked)
    if name in rules.built_on(draft, masked):
        raise InputError(f"{name} is made from a column that awaits governance, so no rule can read it yet.")
    return found


def _checked_pairs(pairs: Mapping[str, str]) -> dict[str, str]:
    cleaned = {clean(old) or "": clean(new) or "" for old, new in pairs.items()}
    if not cleaned or not all(old and new for old, new in cleaned.items()):
        raise InputError("Give each value and what it becomes. Missing values are settled in step 4.")
    return cleaned


def _checked_numbers(draft: SourceMap, term: Term, masked: Collection[str]) -> list[str]:
    names = list(dict.fromkeys(rules.term_columns(term)))
    if not names:
        raise InputError("A formula needs at least one column.")
    if others := [name for name in names if not is_number_type(_get_readable(draft, name, masked).silver_type)]:
        raise InputError(f"Arithmetic needs numbers. Change the type of {join_names(others)} in step 4 first.")
    return names


def changed_in_place(source_map: SourceMap) -> list[Column]:
    return [column for column in source_map.kept if column.value_map or column.letter_case or column.fill_from]


def _computed(source_map: SourceMap) -> list[DerivedColumn]:
    """Taken columns are decided with their lookup, in step 5."""
    return [derived for derived in source_map.derivations if not source_map.lookup_named(derived.lookup)]


def _subjects(profile: Profile, source_map: SourceMap) -> list[DecisionSubject]:
    derived = [one.to_plain() for one in _computed(source_map)]
    in_place = [
        column.model_dump(mode="json", include={"source_name", "value_map", "letter_case", "fill_from"})
        for column in changed_in_place(source_map)
    ]
    candidates = sorted([candidate.column, candidate.test] for candidate in profile.returns_candidates)
    is_judgment = bool(derived or in_place or candidates)
    return [DecisionSubject(6, "", fingerprint([derived, in_place, candidates]), is_judgment)]


def _effect(profile: Profile, source_map: SourceMap) -> str:
    if not profile.is_measured:
        return NOT_MEASURED
    marked = join_names(dict.fromkeys(candidate.column for candidate in profile.returns_candidates))
    sentences = [f"{marked} may mark returns; a person chooses." if marked else "No column seems to mark returns."]
    if fills := fill_offers(profile, source_map):
        sentences.append(f"Gaps in {join_names(offer.column for offer in fills)} could be computed.")
    return " ".join(sentences)


def _summary(profile: Profile, source_map: SourceMap, outcome: Outcome | None) -> str:
    names = [derived.name for derived in _computed(source_map)]
    changed = len(changed_in_place(source_map))
    parts = [join_names(names, limit=2), f"{counted(changed, 'column')} mended" if changed else ""]
    return ", ".join(filter(None, parts)) or "Nothing derived"


STEP = Step(
    number=6,
    slug="derive",
    title="Derive",
    purpose="Flag returns, mend wrong values, and add groupings and computed columns.",
    default="Returns come from the column that states them, never from a sign. Groupings come only from your table.",
    effect=_effect,
    summary=_summary,
    subjects=_subjects,
)
