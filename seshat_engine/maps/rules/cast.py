"""The cast of a column's text to its silver type."""

from dataclasses import dataclass

import pytz  # type: ignore[import-untyped]

from seshat_engine.errors import InputError
from seshat_engine.maps.blockers import quoted
from seshat_engine.maps.document import Column, DerivedColumn
from seshat_engine.maps.rules.base import Style
from seshat_engine.maps.rules.scope import Unrunnable
from seshat_engine.maps.rules.value_lists import distinct_texts
from seshat_engine.maps.types import TEXT, SilverType
from seshat_engine.record import repr_without_unused
from seshat_engine.values import FALSE_TEXTS, PLAIN_NUMBER, TRUE_TEXTS, NumberFormat, date_formats, date_pattern

_DIRECTIVE_MEANS = {"y": "Y", "b": "m", "B": "m", "I": "H", "N": "f", "Z": "z", "Q": "z"}


@dataclass(frozen=True)
class Cast:
    type: SilverType = TEXT
    number_format: NumberFormat = PLAIN_NUMBER
    date_format: str | None = None
    time_zone: str | None = None
    true_values: tuple[str, ...] = ()
    false_values: tuple[str, ...] = ()
    rounds: bool = False

    def __repr__(self) -> str:
        return repr_without_unused(self, "rounds")


def resolve_cast(column: Column | DerivedColumn, silver_type: SilverType) -> Cast:
    if silver_type.is_number:
        spelling = column.number_format or PLAIN_NUMBER
        if spelling.decimal == spelling.thousands or "" in (spelling.symbol, *spelling.other_symbols):
            raise Unrunnable("give its number_format two different marks, and a symbol that is not empty")
        return Cast(silver_type, number_format=spelling, rounds=column.round)
    if silver_type.kind == "boolean":
        true, false = distinct_texts(column.true_values), distinct_texts(column.false_values)
        if {text.lower() for text in (*true, *TRUE_TEXTS)} & {text.lower() for text in (*false, *FALSE_TEXTS)}:
            raise Unrunnable("a text is listed as both true and false. Take it off one list")
        return Cast(silver_type, true_values=true, false_values=false)
    if silver_type.kind in ("date", "time", "timestamp", "timestamptz"):
        return _temporal_cast(column, silver_type)
    assert silver_type.kind == "text", "every silver type needs its cast"
    return Cast()


def _temporal_cast(column: Column | DerivedColumn, silver_type: SilverType) -> Cast:
    zone = column.time_zone if silver_type.kind == "timestamptz" else None
    if zone is not None and zone not in pytz.all_timezones_set:
        raise Unrunnable(f"{quoted(zone)} is not a time zone. Use a name such as Africa/Cairo or UTC")
    if column.date_format is not None:
        _check_date_format(column.date_format, silver_type, zone)
    return Cast(silver_type, date_format=column.date_format, time_zone=zone)


def _check_date_format(date_format: str, silver_type: SilverType, zone: str | None) -> None:
    try:
        date_pattern(date_format)
    except InputError as error:
        raise Unrunnable(str(error).replace("A ", "a ", 1).removesuffix(".")) from None
    formats = date_formats.alternatives(date_format)
    if len(formats) > date_formats.MOST_ALTERNATIVES:
        raise Unrunnable(f"its date_format joins more than {date_formats.MOST_ALTERNATIVES} formats. Leave some out")
    for one in formats:
        if one not in date_formats.TIME_COUNTS:
            _check_parts(one, silver_type)
        if silver_type.kind == "timestamptz" and not date_formats.has_zone(one) and zone is None:
            raise Unrunnable("its date_format has no offset. Give the column a time_zone")


def _check_parts(date_format: str, silver_type: SilverType) -> None:
    written = date_formats.letters(date_format)
    parts = [_DIRECTIVE_MEANS.get(letter, letter) for letter in written]
    if len(date_format) > 64 or len(parts) != len(set(parts)):
        raise Unrunnable("its date_format names a part twice or is over 64 characters long. Shorten it")
    if ("Y" if silver_type.has_day else "H") not in parts:
        raise Unrunnable(f"its date_format has no {'year' if silver_type.has_day else 'hour'}. Add one")
    if ("I" in written) != ("p" in written):
        raise Unrunnable("%I and %p go together in a date_format. Use both, or %H")
    if "z" in parts and silver_type.kind != "timestamptz":
        raise Unrunnable("its date_format has an offset, which only a timestamptz can hold. Change the type")


def describe_date_format(date_format: str, style: Style) -> str:
    """The format, and in words what a reviewer could not tell from it."""
    notes = [count.words] if (count := date_formats.TIME_COUNTS.get(date_format)) else []
    for directive in dict.fromkeys(date_formats.directives(date_format)):
        if directive == "%N":
            notes.append("cut to microseconds")
        elif directive[-1] == "y" and directive[1:-1].isdecimal():
            first = date_formats.first_year(directive)
            notes.append(f"years {first} to {first + 99}")
    return style.name(date_format) + (f" ({', '.join(notes)})" if notes else "")


def names_a_value(cast: Cast) -> bool:
    """Whether the cast holds free text, with which a count of failures could confirm a guess at a masked value."""
    formats = [] if cast.date_format in date_formats.TIME_COUNTS else date_formats.alternatives(cast.date_format or "")
    between_parts = ("".join(one for one in date_formats.tokens(each) if one[0] != "%") for each in formats)
    literals = "".join(one.replace("T", "", 1) for one in between_parts)
    free_text = literals + "".join(cast.number_format.symbols)
    return bool(cast.true_values or cast.false_values) or any(map(str.isalnum, free_text))
