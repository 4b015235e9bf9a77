"""The ways to write a number."""

from typing import Literal

from seshat_engine.duck import text
from seshat_engine.record import Record
from seshat_engine.values.texts import full_match

_SPACES = " \u00a0\u202f"
_EXPONENT = "([eE][+-][0-9]{1,3})?"  # signed, so that a code such as 12E3 stays a code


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


def number_sql(value: str, number_format: NumberFormat = PLAIN_NUMBER) -> str:
    """SQL for the number as plain text, such as `-1234.50`: no digit is lost before a type is chosen."""
    if number_format.symbol:
        value = f"replace({value}, {text(number_format.symbol)}, '')"
    for pattern, replacement in sign_rewrites(number_format):
        value = f"regexp_replace({value}, {text(pattern)}, {text(replacement)})"
    plain = value
    if number_format != PLAIN_NUMBER:
        plain = f"translate({value}, {text(number_format.decimal + number_format.separators)}, '.')"
    return f"CASE WHEN {full_match(value, number_pattern(number_format))} THEN {plain} END"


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
