"""Questions about whole rows: the grain, repeats and returns."""

from collections.abc import Collection, Iterator
from functools import partial

from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps import profile_facts, rules
from seshat_engine.maps.document import MEASURE, RETURN_FLAG, SourceMap
from seshat_engine.maps.questions.model import Option, RaisedQuestion
from seshat_engine.maps.steps import derive, filters, grain
from seshat_engine.plurals import join_names
from seshat_engine.profile.model import Profile


def questions(profile: Profile, source_map: SourceMap, hidden: Collection[str]) -> Iterator[RaisedQuestion]:
    state = grain.key_state(profile, source_map)
    yield _grain_question(source_map, state)
    drops_duplicates = any(rule.drop_duplicates for rule in source_map.row_filters)
    is_numbered = source_map.generated("occurrence") is not None
    if state.status == "repeats" or is_numbered or drops_duplicates:
        yield _repeats_question(profile, state, is_numbered=is_numbered, drops_duplicates=drops_duplicates)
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
    )


def _repeats_question(
    profile: Profile, state: grain.KeyState, *, is_numbered: bool, drops_duplicates: bool
) -> RaisedQuestion:
    options = []
    if not is_numbered and state.columns:
        numbered = partial(grain.set_occurrence, profile, wanted=True)
        options.append(Option("number", "They are separate events: keep them and number them", numbered))
    if profile.duplicate_rows and not drops_duplicates:
        dropped = partial(filters.take_offer, profile, key="duplicates")
        options.append(Option("drop_duplicates", "Exact copies were loaded twice: drop them", dropped))
    parts = ["Exact copies of a row are dropped."] if drops_duplicates else []
    if is_numbered:
        parts.append("Rows that share a key are kept and numbered, so the key cannot detect a double load.")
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
        fingerprint=fingerprint([state.columns, is_numbered, drops_duplicates, bool(profile.duplicate_rows)]),
        options=tuple(options),
    )


def _returns_question(profile: Profile, source_map: SourceMap, hidden: Collection[str]) -> Iterator[RaisedQuestion]:
    flag, kept = source_map.derived_named(RETURN_FLAG), {c.source_name: c for c in source_map.kept}
    offers = [offer for offer in derive.returns_offers(profile) if offer.condition.column not in hidden]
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
            Option("none", "No column marks returns", partial(derive.remove_derived, profile, name=flag.name))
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
        current=f"is_return is {rules.derived_rule(flag).describe(rules.Style(masked=hidden))}."
        if flag
        else "No row is flagged as a return.",
        fingerprint=fingerprint(
            [flag and [test.to_plain() for test in flag.when], sorted(offer.condition.column for offer in offers)]
        ),
        column=next(iter(rules.derived_rule(flag).inputs), None) if flag else None,
        options=tuple(options),
    )
