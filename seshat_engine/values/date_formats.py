"""What a `date_format` may say, and the pattern of the texts that fit it."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Literal

from seshat_engine import months
from seshat_engine.errors import InputError

TemporalType = Literal["date", "time", "timestamp", "timestamptz"]

_ISO_DATE = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
_ISO_TIME = "([01]?[0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6})?)?"
_ISO_ZONE = "(Z|[+-](0[0-9]|1[0-5])(:?[0-5][0-9])?)"
ISO_PATTERNS = {
    "date": _ISO_DATE,
    "time": _ISO_TIME,
    "timestamp": f"{_ISO_DATE}([T ]{_ISO_TIME})?",
    "timestamptz": f"{_ISO_DATE}[T ]{_ISO_TIME}{_ISO_ZONE}",
}
_DIRECTIVES = {
    "Y": "[0-9]{4}",
    "y": "[0-9]{2}",
    "m": "[0-9]{1,2}",
    "d": "[0-9]{1,2}",
    "H": "[0-9]{1,2}",
    "I": "[0-9]{1,2}",
    "M": "[0-9]{2}",
    "S": "[0-9]{2}",
    "f": "[0-9]{1,6}",
    "p": "[AaPp][Mm]",
    "b": months.LETTER + "{3,5}[.]?",
    "B": months.LETTER + "{3,10}",
    "a": "[A-Za-z]{3}",
    "A": "[A-Za-z]{6,9}",
    "z": "[+-][0-9]{2}(?::?[0-9]{2})?",
    "N": "[0-9]{1,9}",
    "Z": "[A-Z]{1,4}",
    "Q": "[A-Za-z]+/[A-Za-z0-9_/+-]+",
}
_TOKEN = re.compile("%(?:_|[0-9]{4})?.?|[^%]", re.DOTALL)
_FLAGGED = re.compile("%_[dmHI]|%[12][0-9]{3}y")  # padded with a space; two digits of a year from that one on
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
_EXACT = {"H": "[01]?[0-9]|2[0-3]", "I": "0?[1-9]|1[0-2]", "M": "[0-5][0-9]", "S": "[0-5][0-9]"} | {
    letter: "|".join("".join(f"[{one.upper()}{one}]" for one in word[:length]) for word in _WEEKDAYS)
    for letter, length in (("a", 3), ("A", None))
}
# With no separator after them, these need exactly two digits to be unambiguous.
_BEFORE_A_DIGIT = {"m": "[0-9]{2}", "d": "[0-9]{2}", "H": "[01][0-9]|2[0-3]", "I": "0[1-9]|1[0-2]"}
_STARTS_WITH_A_DIGIT = re.compile("%.*[YymdHIMSfN]|[0-9]")

OR, MOST_ALTERNATIVES = " or ", 4
USUAL_FIRST_YEAR = 1969  # for `%y`, 69 is 1969 and 68 is 2068
DAY_MICROSECONDS = 86_400_000_000
MICROSECONDS_OF_ERA = -62_135_596_800_000_000, 253_402_300_799_999_999  # the years 1 to 9999, counted from 1970
EXCEL_SERIAL, EPOCH_SECONDS, EPOCH_MILLISECONDS = "excel_serial", "epoch_seconds", "epoch_milliseconds"


@dataclass(frozen=True)
class TimeCount:
    """A moment written as a number of days, seconds or milliseconds."""

    words: str
    pattern: str
    unit: int  # in microseconds, as is the next
    precision: int = 1
    zero: date = date(1970, 1, 1)


_SERIAL_ZERO = date(1899, 12, 30)  # from day 61 on: spreadsheets count a 29 February 1900, which never was
_EPOCH_NUMBER = "-?[0-9]{1,15}([.][0-9]+)?"
TIME_COUNTS = {
    # A spreadsheet keeps a time to the millisecond. The comma of 45,365 is no decimal mark.
    EXCEL_SERIAL: TimeCount(
        "a spreadsheet's day numbers",
        "([0-9]{1,7}([.][0-9]+)?|([0-9]{4,7}|0),[0-9]+)",
        DAY_MICROSECONDS,
        1000,
        _SERIAL_ZERO,
    ),
    EPOCH_SECONDS: TimeCount("seconds since 1970 in UTC", _EPOCH_NUMBER, 1_000_000),
    EPOCH_MILLISECONDS: TimeCount("milliseconds since 1970 in UTC", _EPOCH_NUMBER, 1000),
}


def since_1970_sql(count: str, date_format: str, kind: str) -> str:
    """SQL that both engines read: the microseconds since 1970 for a count of them, or NULL if there is no such day."""
    if date_format != EXCEL_SERIAL:
        return f"CASE WHEN {count} BETWEEN {MICROSECONDS_OF_ERA[0]} AND {MICROSECONDS_OF_ERA[1]} THEN {count} END"
    days_to_1970, days_to_10000 = (date(1970, 1, 1) - _SERIAL_ZERO).days, (date.max - _SERIAL_ZERO).days + 1
    spans = [(0 if kind == "time" else 1, 60, days_to_1970 - 1), (61, days_to_10000, days_to_1970)]
    branches = (
        f"WHEN {count} >= {first * DAY_MICROSECONDS} AND {count} < {end * DAY_MICROSECONDS} "
        f"THEN {count} - {shift * DAY_MICROSECONDS}"
        for first, end, shift in spans
    )
    return f"CASE {' '.join(branches)} END"


def tokens(date_format: str) -> list[str]:
    """Its directives, and the characters between them."""
    return _TOKEN.findall(date_format)


def directives(date_format: str) -> list[str]:
    return [token for token in tokens(date_format) if token.startswith("%")]


def letters(date_format: str) -> list[str]:
    return [directive[-1] for directive in directives(date_format)]


def alternatives(date_format: str) -> list[str]:
    """The formats that `or` joins. Unless each is a whole format, the word is only text between two parts."""
    pieces = date_format.split(OR)
    is_list = any(all(not set(part).isdisjoint(letters(piece)) for piece in pieces) for part in ("Yy", "HI"))
    return pieces if is_list else [date_format]


def has_zone(date_format: str) -> bool:
    """Whether each value says where it was written."""
    is_epoch = date_format in (EPOCH_SECONDS, EPOCH_MILLISECONDS)
    return is_epoch or not set("zZQ").isdisjoint(letters(date_format))


def is_monthly(date_format: str) -> bool:
    return "d" not in letters(date_format) and not set("mbB").isdisjoint(letters(date_format))


def first_year(directive: str) -> int:
    """The first of the hundred years that a two-digit year may mean."""
    return int(directive[1:-1] or USUAL_FIRST_YEAR)


def year_sql(two_digits: str, directive: str) -> str:
    """SQL that both engines read."""
    first = first_year(directive)
    return f"{first} + ({two_digits}::integer + {-first % 100}) % 100"


def date_pattern(date_format: str) -> str:
    if date_format in TIME_COUNTS:
        return TIME_COUNTS[date_format].pattern
    if len(pieces := alternatives(date_format)) > 1:
        return f"(?:{'|'.join(map(date_pattern, pieces))})"
    return "".join(_padding(token) + _token_pattern(token) for token in tokens(date_format))


def capturing_pattern(date_format: str) -> str:
    """The pattern of one format, with a group for each directive."""
    pattern, parts = "", tokens(date_format)
    for token, following in zip(parts, [*parts[1:], ""], strict=True):
        if token.startswith("%"):
            exact = _EXACT | _BEFORE_A_DIGIT if _STARTS_WITH_A_DIGIT.fullmatch(following) else _EXACT
            pattern += f"{_padding(token)}({exact.get(token[-1]) or _token_pattern(token)})"
        else:
            pattern += _token_pattern(token)
    return pattern


def _padding(token: str) -> str:
    return " ?" if token.startswith("%_") else ""


def _token_pattern(token: str) -> str:
    if not token.startswith("%"):
        return token if token.isalnum() or not token.isascii() else re.escape(token)
    if token[1:] in _DIRECTIVES or _FLAGGED.fullmatch(token):
        return _DIRECTIVES[token[-1]]
    raise InputError(
        f"A date format may use only {' '.join(f'%{key}' for key in _DIRECTIVES)} %_d %_m %_H %_I and a year such as "
        f"%1930y, or be one of {', '.join(TIME_COUNTS)}."
    )
