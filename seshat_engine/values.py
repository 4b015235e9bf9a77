"""Defines which texts count as blank, a number, a date or a boolean.

Each function takes a DuckDB expression and gives one that is NULL where the text does not fit. A pattern decides
what fits, never an engine's own cast: DuckDB takes `1_000` and `0x1F`, PostgreSQL takes `today`. Patterns keep to
the syntax that both read alike.
"""

import re
from collections.abc import Sequence
from typing import Literal

from seshat_engine import months
from seshat_engine.duck import text
from seshat_engine.errors import InputError
from seshat_engine.record import Record

WHITESPACE = " \t\r\n\u00a0"
TRUE_TEXTS, FALSE_TEXTS = ("true",), ("false",)

_SPACES = " \u00a0\u202f"
_EXPONENT = "([eE][+-][0-9]{1,3})?"  # signed, so that a code such as 12E3 stays a code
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
}

TemporalType = Literal["date", "time", "timestamp", "timestamptz"]


class NumberFormat(Record):
    decimal: Literal[".", ","] = "."
    thousands: Literal[",", ".", " ", "'"] | None = None
    symbol: str | None = None  # with one, (5) is -5 and a lone dash is 0
    accounting: bool = False  # (5), 5- and a typeset minus are negative even with no symbol

    @property
    def separators(self) -> str:
        """Every character that may stand between thousands."""
        return {" ": _SPACES, "'": "'\u2019"}.get(self.thousands or "", self.thousands or "")


PLAIN_NUMBER = NumberFormat()


def clean(value: str | None) -> str | None:
    return (value or "").strip(WHITESPACE) or None


def cleaned_sql(raw: str) -> str:
    """SQL that trims a value and makes a blank NULL. The other SQL builders expect its result."""
    return f"nullif(trim({raw}, {text(WHITESPACE)}), '')"


def number_sql(value: str, number_format: NumberFormat = PLAIN_NUMBER) -> str:
    """SQL for the number as plain text, such as `-1234.50`: no digit is lost before a type is chosen."""
    if number_format.symbol:
        value = f"replace({value}, {text(number_format.symbol)}, '')"
    for pattern, replacement in sign_rewrites(number_format):
        value = f"regexp_replace({value}, {text(pattern)}, {text(replacement)})"
    plain = value
    if number_format != PLAIN_NUMBER:
        plain = f"translate({value}, {text(number_format.decimal + number_format.separators)}, '.')"
    return f"CASE WHEN {_full_match(value, number_pattern(number_format))} THEN {plain} END"


def sign_rewrites(number_format: NumberFormat) -> list[tuple[str, str]]:
    """Patterns and their replacements, applied in order once the symbol is gone."""
    if number_format.symbol is None and not number_format.accounting:
        return []
    gap = f"[{_SPACES}]*"
    return [
        (f"^{gap}(.*[^{_SPACES}]){gap}$", r"\1"),
        (f"^[(]{gap}([^()]*[^(){_SPACES}]){gap}[)]$", r"-\1"),
        (f"^(.*[0-9]){gap}-$", r"-\1"),
        (f"^[-\u2212\u2013]{gap}", "-"),
        ("^-$", "0"),
    ]


def number_pattern(number_format: NumberFormat) -> str:
    whole = ["[0-9]+"]
    if number_format.separators:
        whole.append(f"[1-9][0-9]{{0,2}}([{number_format.separators}][0-9]{{3}})+")
    if number_format.separators == ",":
        whole.append("[1-9][0-9]?(,[0-9]{2})+,[0-9]{3}")  # lakhs and crores
    mark = f"[{number_format.decimal}]"
    return f"[+-]?(({'|'.join(whole)})({mark}[0-9]*)?|{mark}[0-9]+){_EXPONENT}"


def boolean_sql(value: str, true_texts: Sequence[str] = (), false_texts: Sequence[str] = ()) -> str:
    def among(texts: Sequence[str]) -> str:
        return f"lower({value}) IN ({', '.join(f'lower({text(one)})' for one in texts)})"

    true, false = among([*TRUE_TEXTS, *true_texts]), among([*FALSE_TEXTS, *false_texts])
    return f"CASE WHEN {true} THEN true WHEN {false} THEN false END"


def datetime_sql(value: str, kind: TemporalType, date_format: str | None = None) -> str:
    """SQL that parses a date, time or timestamp, as ISO 8601 unless a `strptime` format is given."""
    if date_format is None:
        pattern = ISO_PATTERNS[kind]
        parsed = f"try_cast({value} AS {kind})"
    else:
        pattern = date_pattern(date_format)
        parsed = f"{_strptime(value, date_format)}::{kind}"
    in_era = "" if kind == "time" else f" AND year({parsed}) >= 1"
    return f"CASE WHEN {_full_match(value, pattern)}{in_era} THEN {parsed} END"


def date_pattern(date_format: str) -> str:
    pattern = ""
    for token in re.findall("%.?|[^%]", date_format, re.DOTALL):
        if not token.startswith("%"):
            pattern += token if token.isalnum() or not token.isascii() else re.escape(token)
        elif token[1:] in _DIRECTIVES:
            pattern += _DIRECTIVES[token[1:]]
        else:
            raise InputError(f"A date format may use only {' '.join(f'%{key}' for key in _DIRECTIVES)}.")
    return pattern


def _strptime(value: str, date_format: str) -> str:
    """DuckDB knows only English months, so any other name is put into English first."""
    as_written = f"try_strptime({value}, {text(date_format)})"
    if not (found := re.fullmatch("(.*)%([bB])(.*)", date_format, re.DOTALL)):
        return as_written
    start, directive, end = found.groups()
    pattern = text(f"^({date_pattern(start)})({_DIRECTIVES[directive]})({date_pattern(end)})$")
    name = f"translate(lower(regexp_extract({value}, {pattern}, 2)), '{months.ACCENTED}', '{months.UNACCENTED}')"
    names = ", ".join(f"'{one}': '{months.ENGLISH[month - 1]}'" for one, month in months.NUMBERS[directive].items())
    in_english = rf"regexp_replace({value}, {pattern}, '\1' || (MAP {{{names}}})[{name}] || '\3')"
    return f"coalesce({as_written}, try_strptime({in_english}, {text(f'{start}%b{end}')}))"


def _full_match(value: str, pattern: str) -> str:
    return f"regexp_full_match({value}, {text(pattern)})"
