"""Step 5: the rows that do not reach silver."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from seshat_engine.errors import InputError
from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps import profile_facts, row_versions, rules
from seshat_engine.maps.document import MEASURE, Condition, DerivedColumn, KeepLatest, RowFilter, SourceMap
from seshat_engine.maps.editing import Edit, get_typed
from seshat_engine.maps.outcome import Outcome
from seshat_engine.maps.soundness import require_runs
from seshat_engine.maps.star import layout
from seshat_engine.maps.steps import columns
from seshat_engine.maps.steps.step import NOT_MEASURED, DecisionSubject, Step
from seshat_engine.plurals import counted
from seshat_engine.profile.model import ColumnProfile, Profile

LOOKUPS = "lookups"  # the name of the step's decision on them


@dataclass(frozen=True)
class FilterOffer:
    key: str  # such as `blank:Item`
    label: str
    fact: str
    reason: str  # for the map. It has no count, since the ledger gives that for each delivery.
    rows: int
    conditions: tuple[Condition, ...] = ()  # none for duplicates
    is_needed: bool = False  # the map is blocked while these rows stay

    @property
    def rule(self) -> RowFilter:
        return RowFilter(id="", drop_when=list(self.conditions), drop_duplicates=not self.conditions)


def offers(profile: Profile, source_map: SourceMap) -> list[FilterOffer]:
    """Filters that the profile suggests and the map lacks: the needed ones first, then those on measures."""
    places, found = layout.places(source_map), []
    if rows := profile.duplicate_rows:
        fact = f"{profile_facts.of_rows(profile, rows)} repeat an earlier row in every column."
        reason = "These rows repeat an earlier row in every column."
        found.append(FilterOffer("duplicates", "Drop exact duplicates", fact, reason, rows))
    for column in sorted(source_map.kept, key=lambda column: places.get(column.rename_to or "") != MEASURE):
        if column.source_name in profile.by_name:
            name = column.rename_to or ""
            is_required = name in source_map.meta.primary_key or places.get(name) == layout.CALENDAR
            is_needed = is_required and column.missing_rule[0] == "null"
            found += _offers_for(profile, profile.by_name[column.source_name], is_needed, column.null_tokens)
    present = list(map(_signature, source_map.row_filters))
    lacking = [offer for offer in found if _signature(offer.rule) not in present]
    return sorted(lacking, key=lambda offer: not offer.is_needed)


def condition(column: str, test: str, values: Sequence[str] = (), *, negate: bool = False) -> Condition:
    """A condition from a form's fields."""
    texts = columns.unique_texts(values)
    if test not in rules.TESTS:
        raise InputError(f"Choose one of these tests: {', '.join(rules.TESTS)}.")
    if test == "blank":
        return Condition(column=column, test=test, negate=negate)
    if not texts or (test != "one_of" and len(texts) > 1):
        raise InputError(f"Give {'at least ' if test == 'one_of' else ''}one value to compare {column} with.")
    if test == "one_of":
        return Condition(column=column, test=test, values=texts, negate=negate)
    return Condition(column=column, test=test, value=texts[0], negate=negate)


def checked_conditions(
    profile: Profile, draft: SourceMap, conditions: Sequence[Condition], masked: Collection[str]
) -> list[Condition]:
    if not conditions:
        raise InputError("Give at least one condition.")
    hidden = rules.built_on(draft, masked)
    for test in conditions:
        is_derived = isinstance(draft.named(test.column), DerivedColumn)
        if not is_derived:
            profile_facts.column_stats(profile, test.column)
        condition(test.column, test.test, test.values or [test.value or ""])
        if is_derived and test.column in hidden:
            raise InputError(f"{test.column} is made from a column that awaits governance, so no rule can read it yet.")
        if test.test != "blank" and test.column in masked:
            raise InputError(f"Until governance rules on {test.column}, a rule can only test whether it is blank.")
        if test.test in rules.COMPARISONS:
            columns.check_constant(get_typed(draft, test.column), test.value)
    return [test.model_copy(deep=True) for test in conditions]


@Edit
def add_filter(
    profile: Profile, draft: SourceMap, conditions: Sequence[Condition], reason: str, *, masked: Collection[str] = ()
) -> None:
    """Drop the rows where all of the conditions hold."""
    if not conditions:
        raise InputError("Give at least one condition.")
    add_rule.on_draft(profile, draft, RowFilter(id="", drop_when=list(conditions)), reason, masked=masked)


@Edit
def add_rule(profile: Profile, draft: SourceMap, rule: RowFilter, reason: str, *, masked: Collection[str] = ()) -> None:
    """Add a filter of any kind, under the next free id."""
    added = rule.model_copy(deep=True)
    if added.drop_when:
        checked_conditions(profile, draft, added.drop_when, masked)
    append_rule(draft, added, reason)
    require_runs(draft, profile.by_name, rules.FilterRule(added).subject, masked)


@Edit
def change_latest(
    profile: Profile, draft: SourceMap, filter_id: str, latest: KeepLatest, reason: str, *, masked: Collection[str] = ()
) -> None:
    rule = _get_filter(draft, filter_id)
    rule.reason = _checked_reason(reason) if reason or rule.reason else None
    if rule.keep_latest != latest:
        rule.keep_latest = latest
        require_runs(draft, profile.by_name, rules.FilterRule(rule).subject, masked)


@Edit
def take_offer(profile: Profile, draft: SourceMap, key: str, reason: str = "") -> None:
    offer = next((offer for offer in offers(profile, draft) if offer.key == key), None)
    if offer is None:
        raise InputError("That filter is no longer on offer. The map may have it already.")
    append_rule(draft, offer.rule, reason.strip() or offer.reason)


@Edit
def change_filter(
    profile: Profile,
    draft: SourceMap,
    filter_id: str,
    conditions: Sequence[Condition],
    reason: str | None,
    *,
    masked: Collection[str] = (),
) -> None:
    rule = _get_filter(draft, filter_id)
    if reason is not None:
        rule.reason = _checked_reason(reason)
    if list(conditions) != rule.drop_when and (conditions or not rule.drop_duplicates):
        rule.drop_when = checked_conditions(profile, draft, conditions, masked)
        require_runs(draft, profile.by_name, rules.FilterRule(rule).subject, masked)


@Edit
def remove_filter(profile: Profile, draft: SourceMap, filter_id: str) -> None:
    draft.row_filters.remove(_get_filter(draft, filter_id))


def _offers_for(profile: Profile, stats: ColumnProfile, is_needed: bool, null_tokens: list[str]) -> list[FilterOffer]:
    name, offered = stats.name, []
    if rows := profile_facts.blank_rows(stats):
        fact = f"{name} is blank in {profile_facts.of_rows(profile, rows)}."
        tests, reason = (condition(name, "blank"),), f"{name} is blank in these rows."
        offered.append(
            FilterOffer(f"blank:{name}", f"Drop rows with a blank {name}", fact, reason, rows, tests, is_needed)
        )
    if rows := sum(stats.placeholders.values()):
        label = f"Drop rows where {name} is {' or '.join(sorted(stats.placeholders))}"
        fact = f"{name} holds a placeholder in {profile_facts.of_rows(profile, rows)}."
        tests = (condition(name, "one_of", sorted(stats.placeholders)),)
        reason = f"{name} holds only a placeholder in these rows."
        offered.append(
            FilterOffer(f"placeholder:{name}", label, fact, reason, rows, tests, is_needed and bool(null_tokens))
        )
    return offered


def _signature(rule: RowFilter) -> tuple[object, ...]:
    tests = {(t.column, t.test, t.value, frozenset(t.values), t.negate) for t in rule.drop_when}
    return rule.drop_duplicates, rule.keep_latest, tests


def append_filter(draft: SourceMap, reason: str, conditions: list[Condition]) -> None:
    append_rule(draft, RowFilter(id="", drop_when=conditions), reason)


def append_rule(draft: SourceMap, rule: RowFilter, reason: str) -> None:
    if same := next((one for one in draft.row_filters if _signature(one) == _signature(rule)), None):
        raise InputError(f"Filter {same.id} already drops those rows.")
    numbers = [int(one.id[1:]) for one in draft.row_filters if one.id[1:].isdecimal()]
    rule.id, rule.reason = f"F{max(numbers, default=0) + 1}", _checked_reason(reason)
    draft.row_filters.append(rule)


def _checked_reason(reason: str) -> str:
    if not reason.strip():
        raise InputError("Say why these rows are dropped.")
    return reason.strip()


def _get_filter(draft: SourceMap, filter_id: str) -> RowFilter:
    if (rule := next((rule for rule in draft.row_filters if rule.id == filter_id), None)) is None:
        raise InputError(f"The map has no filter {filter_id}.")
    return rule


def _subjects(profile: Profile, source_map: SourceMap) -> list[DecisionSubject]:
    tested = sorted({test.column for rule in source_map.row_filters for test in rule.drop_when})
    evidence = [name in profile.by_name and bool(profile_facts.unknown_rows(profile.by_name[name])) for name in tested]
    urgent = [offer.key for offer in offers(profile, source_map) if offer.is_needed or not offer.conditions]
    decided = [[rule.to_plain() for rule in source_map.row_filters], evidence, urgent]
    is_judgment = bool(source_map.row_filters or urgent or row_versions.likely_latest(profile))
    return [*_lookup_subjects(source_map), DecisionSubject(5, "", fingerprint(decided), is_judgment)]


def _lookup_subjects(source_map: SourceMap) -> list[DecisionSubject]:
    """What becomes of unmatched rows is left out: that is the data owner's question."""
    joins = [
        [rules.LookupRule(one).fingerprint(()), [[c.name, c.take, c.type] for c in source_map.taken_through(one.id)]]
        for one in source_map.lookups
    ]
    return [DecisionSubject(5, LOOKUPS, fingerprint(joins), is_judgment=True)] if joins else []


def _effect(profile: Profile, source_map: SourceMap) -> str:
    if profile.row_count is None:
        return NOT_MEASURED
    keeps = "would keep" if source_map.row_filters or source_map.lookups else "keeps"
    versions = "".join(f" {row_versions.fact(latest)}" for latest in row_versions.likely_latest(profile)[:1])
    return f"Here it {keeps} all {counted(profile.row_count, 'row')}.{versions}"


def _summary(profile: Profile, source_map: SourceMap, outcome: Outcome | None) -> str:
    if not source_map.row_filters and not any(one.unmatched == "drop" for one in source_map.lookups):
        rows = "All rows kept"
    elif outcome is None:
        rows = counted(len(source_map.row_filters), "filter")
    else:
        rows = f"{counted(outcome.dropped_rows, 'row')} dropped"
    return f"{counted(len(source_map.lookups), 'lookup')}, {rows.lower()}" if source_map.lookups else rows


STEP = Step(
    number=5,
    slug="filters",
    title="Lookups and filters",
    purpose="Take columns from other tables. Drop the rows that do not belong in silver, and see the money on them.",
    default="Every row is kept.",
    effect=_effect,
    summary=_summary,
    subjects=_subjects,
)
