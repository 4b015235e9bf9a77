"""Questions about one column's values: how to read them, and what a missing one means."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial

from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps import rules
from seshat_engine.maps.document import Column, SourceMap, Term
from seshat_engine.maps.editing import Edit
from seshat_engine.maps.profile_facts import blank_rows, identity_fact, missing_fact
from seshat_engine.maps.questions import concerns, restoring
from seshat_engine.maps.questions.model import Option, RaisedQuestion
from seshat_engine.maps.star import layout
from seshat_engine.maps.steps import columns, derive
from seshat_engine.maps.types import is_number_type
from seshat_engine.profile.doubts import DOUBTS
from seshat_engine.profile.model import ColumnProfile, Doubt, Profile, Reading
from seshat_engine.values import PLAIN_NUMBER, date_formats


def questions(
    profile: Profile, source_map: SourceMap, hidden: Collection[str], taken: Collection[str]
) -> Iterator[RaisedQuestion]:
    places = layout.places(source_map)
    for column in source_map.kept:
        if (stats := profile.by_name.get(column.source_name)) is None:
            continue
        if stats.ambiguous and not column.transform:
            yield _format_question(profile, source_map, column, stats, taken)
        for question in _on_missing_values(profile, column, stats, places.get(column.rename_to or "", ""), hidden):
            yield replace(
                question,
                concerns=partial(concerns.computed_values, name=stats.name),
                restore=partial(restoring.missing_values, profile, earlier=source_map, name=stats.name),
                describe=partial(_describe_missing, name=stats.name, hidden=hidden),
            )


def _on_missing_values(
    profile: Profile, column: Column, stats: ColumnProfile, place: str, hidden: Collection[str]
) -> Iterator[RaisedQuestion]:
    if column.fill_from:
        yield _identity_question(profile, stats, column.fill_from)
    policy, is_attribute = column.missing_rule[0], place.startswith("dim:") and column.silver_type == "text"
    if policy == "fill":
        yield _fill_question(profile, column, stats, hidden)
    elif policy == "sentinel" or (
        (blank_rows(stats) or column.null_tokens) and (is_attribute or column.silver_type == "boolean")
    ):
        yield _missing_question(profile, column, stats, hidden, is_attribute)


def describe_reading(reading: Reading, doubt: Doubt | None = None) -> str:
    """Answers are stored under these words as they are with no `doubt`."""
    if pattern := reading.date_format:
        directives = {one[-1]: one for one in date_formats.directives(pattern)}
        words = f"{reading.proposed_type} ({pattern})"
        if "d" in directives and "m" in directives:
            is_day_first = pattern.index(directives["d"]) < pattern.index(directives["m"])
            words = f"{'day' if is_day_first else 'month'} first ({pattern})"
        if doubt == "century" and "y" in directives:
            first = date_formats.first_year(directives["y"])
            words += f", in the years {first} to {first + 99}"
        return words + (f", in {reading.time_zone}" if "Z" in directives and reading.time_zone else "")
    if is_number_type(reading.proposed_type):
        spelling = reading.number_format or PLAIN_NUMBER
        words = f"a number whose decimal mark is the {'comma' if spelling.decimal == ',' else 'point'}"
        words += f", negative where it says {spelling.negative}" if spelling.negative else ""
        return words + (", all in one currency" if spelling.other_symbols else "")
    return reading.proposed_type


def _format_question(
    profile: Profile, source_map: SourceMap, column: Column, stats: ColumnProfile, taken: Collection[str]
) -> RaisedQuestion:
    formats = {part: getattr(column, part) for part in ("date_format", "time_zone", "number_format")}
    now, describe = (
        Reading(proposed_type=column.silver_type or "text", **formats),
        partial(describe_reading, doubt=stats.doubt),
    )
    text, why = f"How is {stats.name} written?", "More than one reading fits every row, and they give different values."
    if stats.doubt:
        words = DOUBTS[stats.doubt]
        text, why = words.question.format(stats.name), f"{stats.name} {words.fact}. {words.risk}"
    choose = partial(columns.choose_reading, profile, name=stats.name, taken_names=taken)
    return RaisedQuestion(
        key=f"format:{stats.name}",
        kind="format",
        owner="data_owner",
        step=4,
        text=text,
        why=f"{why} The data cannot settle it.",
        default="It stays text until someone who knows the source chooses.",
        default_source="RC7",
        current=f"{stats.name} is read as {describe(now)}.",
        fingerprint=fingerprint(describe_reading(now)),
        column=stats.name,
        options=tuple(
            Option(f"reading:{n}", f"Read it as {describe(reading)}", partial(choose, reading=reading))
            for n, reading in enumerate(stats.readings, 1)
            if describe(reading) != describe(now)
        ),
        concerns=partial(concerns.spelling, name=stats.name),
        restore=partial(restoring.spelling, profile, earlier=source_map, name=stats.name),
    )


def _missing_question(
    profile: Profile, column: Column, stats: ColumnProfile, hidden: Collection[str], is_attribute: bool
) -> RaisedQuestion:
    name, change = stats.name, partial(columns.set_missing, profile, names=[stats.name])
    options = []
    if column.missing_rule[0] == "sentinel":
        options.append(Option("null", "Unknown: store NULL", partial(_leave_null, profile, name=name)))
    elif not is_attribute:
        options.append(Option("false", "No: store false", partial(change, policy="fill", text="false")))
    elif "UNKNOWN" not in stats.placeholders or "UNKNOWN" in column.null_tokens:
        options.append(Option("sentinel", "Group as UNKNOWN", partial(change, policy="sentinel", text="UNKNOWN")))
    return RaisedQuestion(
        key=f"missing:{name}",
        kind="missing",
        owner="analyst",
        step=4,
        text=f"What does a missing {name} mean?",
        why=f"{missing_fact(profile, stats)} The answer decides how those rows are grouped.",
        default="Unknown: store NULL.",
        default_source="RC6",
        current=_describe_policy(column, hidden),
        fingerprint=fingerprint([column.missing_rule, sorted(column.null_tokens)]),
        column=name,
        options=tuple(options),
        settled_by=(4, name),
    )


def _fill_question(profile: Profile, column: Column, stats: ColumnProfile, hidden: Collection[str]) -> RaisedQuestion:
    name = stats.name
    return RaisedQuestion(
        key=f"fill:{name}",
        kind="fill",
        owner="data_owner",
        step=4,
        text=f"Does a missing {name} really mean {_constant(column, hidden)}?",
        why=f"{missing_fact(profile, stats)} Once filled, they cannot be told from recorded values.",
        default="Unknown: store NULL.",
        default_source="RC6",
        current=_describe_policy(column, hidden),
        fingerprint=fingerprint([column.missing_rule, sorted(column.null_tokens)]),
        column=name,
        options=(Option("null", "Unknown: store NULL", partial(_leave_null, profile, name=name)),),
    )


def _identity_question(profile: Profile, stats: ColumnProfile, term: Term) -> RaisedQuestion:
    name, used = stats.name, {stats.name, *rules.term_columns(term)}
    identity = next((one for one in profile.identities if set(one.columns) == used), None)
    proof = identity_fact(identity) if identity else "The profile found no identity among these columns."
    return RaisedQuestion(
        key=f"identity:{name}",
        kind="identity",
        owner="data_owner",
        step=6,
        text=f"May a missing {name} be computed from other columns?",
        why=f"{missing_fact(profile, stats)} {proof} Computed values enter the totals.",
        default="Unknown: store NULL.",
        default_source="RC6",
        current=_describe_computing(name, term),
        fingerprint=fingerprint([term.to_plain(), identity and identity.rows_holding == identity.rows_tested]),
        column=name,
        options=(Option("null", "Leave it NULL", partial(_leave_null, profile, name=name)),),
    )


@Edit
def _leave_null(profile: Profile, draft: SourceMap, name: str) -> None:
    """A column may be both computed and filled, and either would replace its NULLs."""
    derive.fill_from.on_draft(profile, draft, name, None)
    columns.set_missing.on_draft(profile, draft, [name], "null")


def _describe_missing(source_map: SourceMap, name: str, hidden: Collection[str]) -> str:
    column = source_map.column(name)
    if column is None or not column.is_kept:
        return ""
    return _describe_computing(name, column.fill_from) if column.fill_from else _describe_policy(column, hidden)


def _describe_computing(name: str, term: Term) -> str:
    return f"A missing {name} is computed as {rules.describe_term(term)}."


def _describe_policy(column: Column, hidden: Collection[str]) -> str:
    constant = _constant(column, hidden)
    outcomes = {"null": "stays NULL", "sentinel": f"becomes {constant}", "fill": f"is stored as {constant}"}
    return f"A missing {column.source_name} {outcomes[column.missing_rule[0]]}."


def _constant(column: Column, hidden: Collection[str]) -> str:
    return "a fixed text" if column.source_name in hidden else f"“{column.missing_rule[1]}”"
