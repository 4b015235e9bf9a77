"""Questions about one column's values: how to read them, and what a missing one means."""

from collections.abc import Collection, Iterator
from functools import partial

from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps import rules
from seshat_engine.maps.document import Column, SourceMap, Term
from seshat_engine.maps.profile_facts import blank_rows, identity_fact, missing_fact
from seshat_engine.maps.questions.model import Option, RaisedQuestion
from seshat_engine.maps.star import layout
from seshat_engine.maps.steps import columns, derive
from seshat_engine.maps.types import is_number_type
from seshat_engine.profile.model import ColumnProfile, Profile, Reading
from seshat_engine.values import PLAIN_NUMBER


def questions(
    profile: Profile, source_map: SourceMap, hidden: Collection[str], taken: Collection[str]
) -> Iterator[RaisedQuestion]:
    places = layout.places(source_map)
    for column in source_map.kept:
        if (stats := profile.by_name.get(column.source_name)) is None:
            continue
        if stats.ambiguous and not column.transform:
            yield _format_question(profile, column, stats, taken)
        if column.fill_from:
            yield _identity_question(profile, stats, column.fill_from)
        policy, text = column.missing_rule
        shown = "a fixed text" if stats.name in hidden else f"“{text}”"
        is_attribute = places.get(column.rename_to or "", "").startswith("dim:") and column.silver_type == "text"
        if policy == "fill":
            yield _fill_question(profile, column, stats, shown)
        elif policy == "sentinel" or (
            (blank_rows(stats) or column.null_tokens) and (is_attribute or column.silver_type == "boolean")
        ):
            yield _missing_question(profile, column, stats, shown if policy == "sentinel" else None, is_attribute)


def describe_reading(reading: Reading) -> str:
    if pattern := reading.date_format:
        if "%d" in pattern and "%m" in pattern:
            return f"{'day' if pattern.index('%d') < pattern.index('%m') else 'month'} first ({pattern})"
        return f"{reading.proposed_type} ({pattern})"
    if is_number_type(reading.proposed_type):
        is_comma = (reading.number_format or PLAIN_NUMBER).decimal == ","
        return f"a number whose decimal mark is the {'comma' if is_comma else 'point'}"
    return reading.proposed_type


def _format_question(profile: Profile, column: Column, stats: ColumnProfile, taken: Collection[str]) -> RaisedQuestion:
    silver_type = column.silver_type or "text"
    now = describe_reading(
        Reading(proposed_type=silver_type, date_format=column.date_format, number_format=column.number_format)
    )
    choose = partial(columns.choose_reading, profile, name=stats.name, taken_names=taken)
    return RaisedQuestion(
        key=f"format:{stats.name}",
        kind="format",
        owner="data_owner",
        step=4,
        text=f"How is {stats.name} written?",
        why="More than one reading fits every row, and they give different values. The data cannot settle it.",
        default="It stays text until someone who knows the source chooses.",
        default_source="RC7",
        current=f"{stats.name} is read as {now}.",
        fingerprint=fingerprint(now),
        column=stats.name,
        options=tuple(
            Option(f"reading:{n}", f"Read it as {describe_reading(reading)}", partial(choose, reading=reading))
            for n, reading in enumerate(stats.readings, 1)
            if describe_reading(reading) != now
        ),
    )


def _missing_question(
    profile: Profile, column: Column, stats: ColumnProfile, sentinel: str | None, is_attribute: bool
) -> RaisedQuestion:
    name, change = stats.name, partial(columns.set_missing, profile, names=[stats.name])
    options = []
    if sentinel:
        options.append(Option("null", "Unknown: store NULL", partial(change, policy="null")))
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
        current=f"A missing {name} {f'becomes {sentinel}' if sentinel else 'stays NULL'}.",
        fingerprint=fingerprint([column.missing_rule, sorted(column.null_tokens)]),
        column=name,
        options=tuple(options),
        settled_by=(4, name),
    )


def _fill_question(profile: Profile, column: Column, stats: ColumnProfile, shown: str) -> RaisedQuestion:
    name = stats.name
    unknown = partial(columns.set_missing, profile, names=[name], policy="null")
    return RaisedQuestion(
        key=f"fill:{name}",
        kind="fill",
        owner="data_owner",
        step=4,
        text=f"Does a missing {name} really mean {shown}?",
        why=f"{missing_fact(profile, stats)} Once filled, they cannot be told from recorded values.",
        default="Unknown: store NULL.",
        default_source="RC6",
        current=f"A missing {name} is stored as {shown}.",
        fingerprint=fingerprint([column.missing_rule, sorted(column.null_tokens)]),
        column=name,
        options=(Option("null", "Unknown: store NULL", unknown),),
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
        current=f"A missing {name} is computed as {rules.describe_term(term)}.",
        fingerprint=fingerprint([term.to_plain(), identity and identity.rows_holding == identity.rows_tested]),
        column=name,
        options=(Option("null", "Leave it NULL", partial(derive.fill_from, profile, name=name, term=None)),),
    )
