"""Step 4: each kept column's name, type and missing values. Its place in gold is edited in `star.edits`."""

import re
from collections.abc import Collection, Sequence
from typing import Literal
from zoneinfo import available_timezones

from seshat_engine.errors import InputError
from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps.document import DEGENERATE, MEASURE, Column, DerivedColumn, SourceMap
from seshat_engine.maps.editing import Edit, get_kept
from seshat_engine.maps.naming import bare, checked_name, snake_case, unique_name
from seshat_engine.maps.outcome import Outcome
from seshat_engine.maps.profile_facts import blank_rows, column_stats, of_rows, shape_fact, type_family, unknown_rows
from seshat_engine.maps.star import layout
from seshat_engine.maps.star.fan_out import fan_outs, lossless_remedies
from seshat_engine.maps.star.proposal import StarPlanner
from seshat_engine.maps.steps.step import NOT_MEASURED, DecisionSubject, Step
from seshat_engine.maps.types import (
    TEXT,
    TYPE_NAMES,
    MissingPolicy,
    is_day_type,
    is_number_type,
    parse_constant,
    parse_type,
)
from seshat_engine.plurals import counted, join_names
from seshat_engine.profile.doubts import DOUBTS
from seshat_engine.profile.model import ColumnProfile, Profile, Reading
from seshat_engine.values import PLAIN_NUMBER, NumberFormat, clean, date_formats, date_pattern
from seshat_engine.values.numbers import MOST_SYMBOLS

_OFTEN_REAL = ("none", "na")  # no discount, North America
_DECIDED_ELSEWHERE = {
    *("reason", "decision", "pii", "pii_class", "deviation_ref", "transform"),
    *("value_map", "letter_case", "fill_from"),
}


def keep_with_defaults(column: Column, stats: ColumnProfile, taken: set[str]) -> None:
    """Keep the column, with its recommended name and type. Adds that name to `taken`."""
    column.decision, column.missing_policy = "keep", "null"
    column.rename_to = column.rename_to or unique_name(snake_case(stats.name), taken)
    taken.add(column.rename_to)
    is_text = recommended_reading(stats).proposed_type == "text"
    column.null_tokens = sorted(one for one in stats.placeholders if not (is_text and one.lower() in _OFTEN_REAL))
    column.repair_encoding = stats.mojibake_rows > 0
    column.plain_digits, column.unwrap_text = stats.plain_digits, stats.unwrap_text
    apply_reading(column, stats, recommended_reading(stats))


def recommended_reading(stats: ColumnProfile) -> Reading:
    """The profile's proposed type and format, or text if two readings fit, since choosing would be a guess."""
    if stats.ambiguous:
        return Reading(proposed_type="text")
    return Reading(**{part: getattr(stats, part) for part in Reading.model_fields if part != "sum"})


def type_fact(profile: Profile, stats: ColumnProfile) -> str:
    if not profile.is_measured:
        return shape_fact(profile, stats)
    if stats.doubt:
        return f"It {DOUBTS[stats.doubt].fact}, so it stays text until someone chooses."
    if stats.ambiguous:
        return "More than one reading fits every value, so it stays text until someone chooses."
    if stats.near_type:
        return f"{stats.near_type.proposed_type} fits all but {of_rows(profile, stats.misfit_rows)}."
    if stats.leading_zero_rows and stats.proposed_type == "text":
        return f"{of_rows(profile, stats.leading_zero_rows)} start with a zero, which a number would lose."
    fits = f"Every value{' but the placeholders' if stats.placeholders else ''} fits {stats.proposed_type}"
    if stats.round:
        return f"{fits} once a float's noise, as in 0.30000000000000004, is rounded off."
    if count := date_formats.TIME_COUNTS.get(stats.date_format or ""):
        return f"{fits}, read as {count.words}."
    if "%y" in (stats.date_format or ""):
        return f"{fits}. Its years have two digits, all below 30, and are read as 2000 and later."
    return f"{fits}."


def apply_reading(column: Column, stats: ColumnProfile, reading: Reading) -> None:
    kind = column.silver_type = reading.proposed_type
    is_temporal = is_day_type(kind) or kind == "time"
    column.date_format = reading.date_format if is_temporal else None
    has_format = is_number_type(kind) and reading.number_format != PLAIN_NUMBER
    column.number_format = reading.number_format if has_format else None
    column.round = (reading.round or column.round) and is_number_type(kind)
    column.true_values = list(stats.true_values) if kind == "boolean" else []
    column.false_values = list(stats.false_values) if kind == "boolean" else []
    column.time_zone = (reading.time_zone or column.time_zone) if kind == "timestamptz" else None


@Edit
def rename(profile: Profile, draft: SourceMap, name: str, silver_name: str) -> None:
    column = get_kept(draft, name)
    silver_name = checked_name(silver_name, draft.taken_silver_names - {column.rename_to})
    if sum(other.rename_to == column.rename_to for other in draft.columns) == 1 and column.rename_to:
        layout.rename(draft, column.rename_to, silver_name)
        return
    # An imported column with no name, or with another's, is not what the star's lists refer to.
    column.rename_to = silver_name
    StarPlanner(profile, draft).place([column] if name in profile.by_name else [], may_add_tables=False)


@Edit
def set_type(
    profile: Profile,
    draft: SourceMap,
    names: Sequence[str],
    silver_type: str,
    *,
    date_format: str | None = None,
    number_format: NumberFormat | None = None,
) -> None:
    """Set the type. An omitted format is the column's own or, if unambiguous, the measured one. `""` is ISO 8601."""
    silver_type = checked_type(silver_type)
    if date_format:
        date_pattern(date_format)
    if number_format and number_format.decimal == number_format.thousands:
        raise InputError("The decimal mark and the thousands mark must differ.")
    for name in names:
        column, stats = get_kept(draft, name), column_stats(profile, name)
        if column.transform and silver_type != "text":
            raise InputError(f"{name} is hashed, and a hash is text.")
        usual = recommended_reading(stats) if stats.ambiguous else stats.near_type or recommended_reading(stats)
        reading = Reading(
            proposed_type=silver_type,
            date_format=(column.date_format or usual.date_format) if date_format is None else date_format or None,
            number_format=number_format or column.number_format or usual.number_format,
            round=usual.round and not is_number_type(column.silver_type),
            time_zone=None if column.silver_type == silver_type else usual.time_zone,
        )
        boolean_texts = (column.true_values, column.false_values) if column.silver_type == silver_type else None
        apply_reading(column, stats, reading)
        column.true_values, column.false_values = boolean_texts or (column.true_values, column.false_values)
        move_if_type_unfit(draft, column)


@Edit
def choose_reading(
    profile: Profile, draft: SourceMap, name: str, reading: Reading, *, taken_names: Collection[str] = ()
) -> None:
    """Choose one of an ambiguous column's readings. If it was parked on the fact as text, it is placed afresh."""
    column = get_kept(draft, name)
    was_parked = column.silver_type == "text" and column.gold_placement == DEGENERATE
    date_format, number_format = reading.date_format or "", reading.number_format or PLAIN_NUMBER
    set_type.on_draft(
        profile, draft, [name], reading.proposed_type, date_format=date_format, number_format=number_format
    )
    column.round, column.time_zone = reading.round, reading.time_zone or column.time_zone
    if was_parked:
        layout.take_out(draft, column.rename_to or "")
        StarPlanner(profile, draft, taken_names).place([column])


@Edit
def set_missing(
    profile: Profile,
    draft: SourceMap,
    names: Sequence[str],
    policy: Literal["null", "sentinel", "fill"],
    text: str = "",
) -> None:
    """`null`, `sentinel` (a label for the unknown) or `fill` (the real value that a blank stands for)."""
    if policy not in ("null", "sentinel", "fill"):
        raise InputError("A missing value stays NULL, becomes a sentinel or is filled.")
    if policy != "null" and not clean(text):
        raise InputError(f"Give the text of the {policy}.")
    for name in names:
        column = get_kept(draft, name)
        if policy != "null":
            check_constant(column, text)
        if policy == "sentinel":
            _check_sentinel(draft, column, column_stats(profile, name), text.strip())
        column.missing_policy = str(MissingPolicy(policy, None if policy == "null" else clean(text)))


@Edit
def set_null_tokens(profile: Profile, draft: SourceMap, name: str, tokens: Sequence[str]) -> None:
    get_kept(draft, name).null_tokens = unique_texts(tokens)


@Edit
def set_boolean_texts(
    profile: Profile, draft: SourceMap, name: str, true_values: Sequence[str], false_values: Sequence[str]
) -> None:
    column = get_kept(draft, name)
    if column.silver_type != "boolean":
        raise InputError(f"{name} is not a boolean. Change its type first.")
    column.true_values, column.false_values = unique_texts(true_values), unique_texts(false_values)
    if {"true", *map(str.lower, column.true_values)} & {"false", *map(str.lower, column.false_values)}:
        raise InputError("A text cannot mean both true and false.")


@Edit
def set_time_zone(profile: Profile, draft: SourceMap, name: str, zone: str) -> None:
    column = get_kept(draft, name)
    if zone and column.silver_type != "timestamptz":
        raise InputError(f"Only a timestamptz has a time zone. Change the type of {name} first.")
    if zone and zone not in available_timezones():
        raise InputError("That is not a time zone. Use a name such as Africa/Cairo.")
    column.time_zone = zone or None


@Edit
def set_unit(profile: Profile, draft: SourceMap, names: Sequence[str], *, unit: str = "", currency: str = "") -> None:
    if currency and not re.fullmatch("[A-Za-z]{3}", currency.strip()):
        raise InputError("A currency is a three-letter code, such as EUR.")
    for column in [get_kept(draft, name) for name in names]:
        column.unit, column.currency = clean(unit), clean(currency.upper())


@Edit
def repair_encoding(profile: Profile, draft: SourceMap, name: str, repair: bool) -> None:
    get_kept(draft, name).repair_encoding = repair


@Edit
def set_respelling(profile: Profile, draft: SourceMap, name: str, *, plain_digits: bool, unwrap_text: bool) -> None:
    column = get_kept(draft, name)
    column.plain_digits, column.unwrap_text = plain_digits, unwrap_text


@Edit
def set_rounding(profile: Profile, draft: SourceMap, name: str, rounds: bool) -> None:
    column = get_kept(draft, name)
    if rounds and not is_number_type(column.silver_type):
        raise InputError(f"Only a number is rounded. Change the type of {name} first.")
    column.round = rounds


def move_if_type_unfit(draft: SourceMap, column: Column) -> None:
    """A measure that is no longer a number, or a calendar date that is no longer a date, moves onto the fact."""
    name = column.rename_to or ""
    place = layout.places(draft).get(name)
    fits = {MEASURE: is_number_type, layout.CALENDAR: is_day_type}.get(place or "")
    if fits and not fits(column.silver_type):
        layout.take_out(draft, name)
        layout.put(draft, name, DEGENERATE)


def unique_texts(texts: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(clean, texts))))


def symbols_text(spelling: NumberFormat) -> str:
    return " | ".join(filter(None, (spelling.symbol, *spelling.other_symbols)))


def symbols_in(text: str) -> dict[str, object]:
    """The keys of a number format for symbols typed with | between them."""
    symbols = unique_texts(text.split("|"))
    if len(symbols) > MOST_SYMBOLS:
        raise InputError(f"List {MOST_SYMBOLS} symbols at most.")
    return {"symbol": next(iter(symbols), None), "other_symbols": tuple(symbols[1:])}


def checked_type(silver_type: str) -> str:
    if (parsed := parse_type(silver_type)) is None:
        raise InputError(f"Use one of these types: {', '.join(TYPE_NAMES)}. A numeric has at most 38 digits.")
    return str(parsed)


def check_constant(column: Column | DerivedColumn, text: str | None) -> None:
    if parse_constant(text, parse_type(column.silver_type) or TEXT) is None:
        examples = "such as 12.5, 2026-01-31 or true"
        raise InputError(
            f"{column.name_in_rules} is {column.silver_type}. Write a value of that type plainly, {examples}."
        )


def _check_sentinel(draft: SourceMap, column: Column, stats: ColumnProfile, text: str) -> None:
    if not layout.places(draft).get(column.rename_to or "", "").startswith("dim:"):
        raise InputError(f"A sentinel is for a dimension's attributes. Place {stats.name} in one, or leave it NULL.")
    if text in stats.placeholders and text not in column.null_tokens:
        raise InputError(f"{stats.name} already holds {text}. Treat that text as missing, or choose another sentinel.")


def _evidence(stats: ColumnProfile | None) -> list[object]:
    if stats is None:
        return []
    formats: list[object] = [stats.date_format, stats.number_format and stats.number_format.to_plain(), stats.ambiguous]
    formats += stats.model_dump(include={"doubt", "round", "plain_digits", "unwrap_text"}).items()
    damage = [blank_rows(stats), stats.leading_zero_rows, stats.mojibake_rows]
    return [type_family(stats.proposed_type), formats, sorted(stats.placeholders), [bool(n) for n in damage]]


def _needs_judgment(column: Column, stats: ColumnProfile | None, place: str) -> bool:
    if stats is None:
        return True
    has_meaning = column.silver_type == "boolean" or place == layout.CALENDAR
    may_be_real = column.silver_type == "text" and bool(stats.placeholders)
    is_replaced = column.missing_rule[0] != "null"
    is_open = stats.ambiguous or stats.misfit_rows > 0
    return is_open or may_be_real or is_replaced or (has_meaning and unknown_rows(stats) > 0)


def _subjects(profile: Profile, source_map: SourceMap) -> list[DecisionSubject]:
    star, places = source_map.gold_star, layout.places(source_map)
    remedies = {one.column: [one.remedy] for one in fan_outs(profile, source_map)}
    money = set(star.fact.additive_money_measures if star.fact else ())
    keys = {name: bare(one.name) for one in star.dimensions for name in one.key_names}
    lossless, subjects = lossless_remedies(source_map), []
    for column in source_map.kept:
        name, silver, stats = column.source_name, column.rename_to or "", profile.by_name.get(column.source_name)
        choice = {key: value for key, value in column.to_plain().items() if key not in _DECIDED_ELSEWHERE}
        in_star, evidence = [places.get(silver), silver in money, keys.get(silver)], _evidence(stats)
        is_judgment = name in remedies or _needs_judgment(column, stats, places.get(silver, ""))
        decided, equivalent = fingerprint([choice, [*in_star, remedies.get(name)], evidence]), ""
        # Whether a city has two regions varies from month to month, and cannot matter while both are in the key.
        if silver in lossless and remedies.get(name) in (None, [lossless[silver]]):
            equivalent = fingerprint([choice, [*in_star, None if name in remedies else [lossless[silver]]], evidence])
        subjects.append(DecisionSubject(4, name, decided, is_judgment, equivalent))
    return subjects


def _effect(profile: Profile, source_map: SourceMap) -> str:
    if not profile.is_measured:
        return NOT_MEASURED
    found = [profile.by_name[c.source_name] for c in source_map.kept if c.source_name in profile.by_name]
    waiting = [one.name for one in found if one.ambiguous or one.misfit_rows]
    return f"Here {join_names(waiting)} would stay text." if waiting else "Here every value casts without loss."


def _summary(profile: Profile, source_map: SourceMap, outcome: Outcome | None) -> str:
    star = source_map.gold_star
    if star.fact is None:
        return "Only a dimension"
    dimensions = len(star.dimensions) + (1 if star.date_dimension else 0)
    return f"{counted(len(star.fact.measures), 'measure')}, {counted(dimensions, 'dimension')}"


STEP = Step(
    number=4,
    slug="columns",
    title="Columns",
    purpose="Give each kept column its silver name, its type, a rule for missing values and a place in the star.",
    default="Exact numbers for money, text for ids, NULL for what is unknown.",
    effect=_effect,
    summary=_summary,
    subjects=_subjects,
)
