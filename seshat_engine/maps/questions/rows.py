"""Questions about whole rows: the grain, repeats and returns."""

from collections.abc import Collection, Iterator
from functools import partial

from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps import profile_facts, rules
from seshat_engine.maps.document import MEASURE, RETURN_FLAG, RowFilter, SourceMap
from seshat_engine.maps.editing import Edit
from seshat_engine.maps.questions import concerns, restoring
from seshat_engine.maps.questions.model import Option, RaisedQuestion
from seshat_engine.maps.steps import derive, derive_offers, filters, grain
from seshat_engine.plurals import join_names
from seshat_engine.profile.model import Profile


def questions(profile: Profile, source_map: SourceMap, hidden: Collection[str]) -> Iterator[RaisedQuestion]:
    state = grain.key_state(profile, source_map)
    yield _grain_question(source_map, state)
    hides_twins = profile.alike_rows and not set(state.columns).isdisjoint(profile.bookkeeping_columns)
    drops_copies = any(rule.drop_duplicates or rule.keep_latest for rule in source_map.row_filters)
    if state.status == "repeats" or hides_twins or source_map.generated("occurrence") or drops_copies:
        yield _repeats_question(profile, source_map, state, hidden)
    yield from _returns_question(profile, source_map, hidden)


def _grain_question(source_map: SourceMap, state: grain.KeyState) -> RaisedQuestion:
    key = f"The key is {join_names(state.columns)}." if state.columns else "No key is chosen."
    return RaisedQuestion(
        key="grain",
        kind="grain",
        owner="analyst",
        step=2,
        text="What is one row of this table?",
        why="Every count and total is wrong if rows are taken for something that they are not.",
        default="The finest grain, with a key proved on all rows.",
        default_source="RC1",
        current=f"Grain: {(source_map.meta.grain or 'not stated').rstrip('.')}. {key}",
        fingerprint=fingerprint([state.columns, state.status, source_map.meta.grain]),
        settled_by=(2, ""),
        concerns=concerns.key,
    )


def _repeats_question(
    profile: Profile, source_map: SourceMap, state: grain.KeyState, hidden: Collection[str]
) -> RaisedQuestion:
    dropping = concerns.filters_of_repeats(source_map, profile.row_counters)
    is_numbered = source_map.generated("occurrence") is not None
    needs_numbers = is_numbered or bool(state.columns and source_map.gold_star.fact and state.status != "proved")
    options = []
    if dropping or needs_numbers != is_numbered:
        label = f"They are separate events: keep them{' and number them' if needs_numbers else ''}"
        options.append(Option("number", label, partial(_keep_repeats, profile, numbered=needs_numbers)))
    if profile.duplicate_rows and not any(one.drop_duplicates for one in dropping):
        options.append(
            Option("drop_duplicates", "Exact copies were loaded twice: drop them", partial(_drop_copies, profile))
        )
    parts = [_describe_dropping(one, hidden) for one in dropping]
    if is_numbered:
        parts.append("Rows that share a key are kept and numbered, so the key cannot detect a double load.")
    facts = [state.columns, is_numbered, bool(dropping), bool(profile.duplicate_rows)]
    if _looks_loaded_twice(profile):
        facts.append("loaded twice")  # an answer about a few repeats does not cover these
    return RaisedQuestion(
        key="repeats",
        kind="occurrence" if is_numbered else "repeats",
        owner="data_owner",
        step=2,
        text="Are the rows that repeat separate events, or the same one loaded again?",
        why=f"{state.fact} Keeping a double load overstates totals, and dropping real rows understates them.",
        default="No row is dropped or numbered until the data owner says which.",
        default_source="RC2",
        current=" ".join(parts) or "Repeated rows are kept as they are, and must not share a key after the filters.",
        fingerprint=fingerprint(facts),
        options=tuple(options),
        concerns=partial(concerns.repeats, counters=profile.row_counters),
        restore=partial(restoring.repeats, profile, earlier=source_map),
    )


def _looks_loaded_twice(profile: Profile) -> bool:
    # A profile stored by 0.1.0 is not judged, so that the answers given on it stand.
    copies = max(profile.duplicate_rows or 0, profile.alike_rows) if profile.repeated_amounts is not None else 0
    return 3 * copies > (profile.row_count or 0)


def _describe_dropping(rule: RowFilter, hidden: Collection[str]) -> str:
    if rule.keep_latest:
        return f"A row is dropped when {rules.FilterRule(rule).describe()}."
    tests = " and ".join(rules.describe_condition(one, rules.Style(masked=hidden)) for one in rule.drop_when)
    dropped = "Exact copies of a row" if rule.drop_duplicates else "Rows"
    return f"{dropped} are dropped where {tests}." if tests else f"{dropped} are dropped."


@Edit
def _keep_repeats(profile: Profile, draft: SourceMap, *, numbered: bool) -> None:
    dropping = concerns.filters_of_repeats(draft, profile.row_counters)
    draft.row_filters = [rule for rule in draft.row_filters if rule not in dropping]
    grain.set_occurrence.on_draft(profile, draft, numbered)


@Edit
def _drop_copies(profile: Profile, draft: SourceMap) -> None:
    """Drops every exact copy. If no other rows share the key, numbering them would only hide the next double load."""
    key = {column.source_name for column in draft.key_columns}
    only_copies = profile.duplicate_rows in [one.surplus_rows for one in profile.near_keys if set(one.columns) == key]
    _keep_repeats.on_draft(profile, draft, numbered=draft.generated("occurrence") is not None and not only_copies)
    filters.take_offer.on_draft(profile, draft, "duplicates")


def _returns_question(profile: Profile, source_map: SourceMap, hidden: Collection[str]) -> Iterator[RaisedQuestion]:
    flag, kept = source_map.derived_named(RETURN_FLAG), {c.source_name: c for c in source_map.kept}
    offers = [offer for offer in derive_offers.returns_offers(profile) if offer.condition.column not in hidden]
    negative = [
        stats
        for stats in profile.columns
        if stats.negative_rows and stats.name in kept and kept[stats.name].gold_placement == MEASURE
    ]
    # A loss makes profit negative without any return, so the sign only counts where every amount has it.
    amounts = sum(column.gold_placement == MEASURE for column in kept.values())
    is_signed = any(stats.role == "quantity" for stats in negative) or 0 < amounts == len(negative)
    if not (flag or offers or is_signed):
        return
    options = [
        Option(
            f"flag:{n}",
            f"A return is a row where {one.label}",
            partial(derive.flag_returns, profile, conditions=[one.condition]),
        )
        for n, one in enumerate(offers, 1)
        if one.condition.column in kept and not (flag and flag.when == [one.condition])
    ]
    if flag and flag.name not in source_map.meta.primary_key:
        options.append(
            Option("none", "No column marks returns", partial(derive.remove_with_readers, profile, name=flag.name))
        )
    evidence = [f"{offer.label}: {offer.fact}" for offer in offers[:2]] or [
        f"{stats.name} is negative in {profile_facts.of_rows(profile, stats.negative_rows)}." for stats in negative[:2]
    ]
    yield RaisedQuestion(
        key="returns",
        kind="returns",
        owner="data_owner",
        step=6,
        text="Which column says that a row is a return?",
        why=" ".join([*evidence, "A sign alone also catches corrections and write-offs."]),
        default="Keep returns, and flag them from the column that states the kind of transaction.",
        default_source="RC8",
        current=f"is_return is {rules.derived_rule(flag).describe(rules.masking(source_map, hidden))}."
        if flag
        else "No row is flagged as a return.",
        fingerprint=fingerprint(
            [flag and [test.to_plain() for test in flag.when], sorted(offer.condition.column for offer in offers)]
        ),
        column=next(iter(rules.derived_rule(flag).inputs), None) if flag else None,
        options=tuple(options),
        concerns=partial(concerns.derived_column, name=RETURN_FLAG),
        restore=partial(restoring.derived_column, profile, earlier=source_map, name=RETURN_FLAG),
    )
