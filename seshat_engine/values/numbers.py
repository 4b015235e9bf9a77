"""The ways to write a number."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import Field

from seshat_engine.duck import text
from seshat_engine.record import Record, added_later
from seshat_engine.values.texts import full_match

_SPACES = " \u00a0\u202f"
_EXPONENT = "([eE][+-][0-9]{1,3})?"  # signed, so that a code such as 12E3 stays a code
_GAP = f"[{_SPACES}]*"
_DASHES = "\u2013\u2014-"
# Credit and debit, also by their first letters and as the German Haben and Soll.
SIDES = {"CR": "[Cc][Rr]?|H", "DR": "[Dd][RrBb]?|S"}
CURRENCY_WORDS = (
    "usd eur gbp chf jpy cny rmb inr aud cad nzd sek nok dkk pln czk huf ron rub try brl mxn zar egp sar aed kwd qar"
    " thb idr myr php vnd twd pkr bdt lkr ils uah kzt bgn isk rsd ars clp ngn kes ghs tnd jod bhd omr iqd"
    " sgd hkd krw kr kr. zł kč ft lei tl rs rs. rp rm fr. le руб руб. ج.م ر.س د.إ 元 円"
)
MOST_SYMBOLS = 50


class NumberFormat(Record):
    decimal: Literal[".", ","] = "."
    thousands: Literal[",", ".", " ", "'"] | None = None
    symbol: str | None = None  # with one, (5) is -5 and a lone dash is 0
    accounting: bool = False  # (5), 5- and a typeset minus are negative even with no symbol
    dash_for_cents: bool = added_later(False)  # 12,- is 12
    negative: Literal["CR", "DR"] | None = added_later(None)  # which of the two marks a negative amount
    other_symbols: Annotated[tuple[str, ...], Field(max_length=MOST_SYMBOLS)] = added_later(())  # as `symbol`
    zero_padded: bool = added_later(False)  # 007 is 7. Without it, losing the zeros blocks the map

    def __repr_args__(self) -> Iterator[tuple[str, Any]]:
        """Only what is stored, since checksums hash the `repr`."""
        return ((name, getattr(self, name)) for name in self.to_plain())

    @property
    def symbols(self) -> list[str]:
        """The longest first, so that US$ is removed before $."""
        return sorted(filter(None, (self.symbol, *self.other_symbols)), key=len, reverse=True)

    @property
    def example(self) -> str:
        number = f"1{self.thousands or ''}234{self.decimal}{'-' if self.dash_for_cents else '5'}"
        return (self.symbol or "") + number + (f", {self.negative} negative" if self.negative else "")

    @property
    def separators(self) -> str:
        """Every character that may stand between thousands."""
        return {" ": _SPACES, "'": "'\u2019"}.get(self.thousands or "", self.thousands or "")


PLAIN_NUMBER = NumberFormat()


def number_sql(value: str, number_format: NumberFormat = PLAIN_NUMBER) -> str:
    """SQL for the number as plain text, such as `-1234.50`: no digit is lost before a type is chosen."""
    for symbol in number_format.symbols:
        value = f"replace({value}, {text(symbol)}, '')"
    for pattern, replacement in sign_rewrites(number_format):
        value = f"regexp_replace({value}, {text(pattern)}, {text(replacement)})"
    plain = value
    if number_format != PLAIN_NUMBER:
        plain = f"translate({value}, {text(number_format.decimal + number_format.separators)}, '.')"
    return f"CASE WHEN {full_match(value, number_pattern(number_format))} THEN {plain} END"


def sign_rewrites(number_format: NumberFormat) -> list[tuple[str, str]]:
    """Patterns and their replacements, applied in order once the symbols are gone."""
    has_signs = bool(number_format.symbols) or number_format.accounting
    rewrites = [(f"^{_GAP}(.*[^{_SPACES}]){_GAP}$", r"\1")] if has_signs else []
    if number_format.dash_for_cents:
        rewrites.append((f"([0-9])[{number_format.decimal}][{_DASHES}]{{1,2}}([^0-9.,{_DASHES}]*)$", r"\1\2"))
    if number_format.negative:
        for side, words in SIDES.items():
            amount, mark = "([0-9](?:.*[0-9])?)", f"(?:{words})[.]?"
            signed = r"-\1" if side == number_format.negative else r"\1"
            rewrites += [(f"^{amount}{_GAP}{mark}$", signed), (f"^{mark}{_GAP}{amount}$", signed)]
    if has_signs:
        rewrites += [
            (f"^[(]{_GAP}([^()]*[^(){_SPACES}]){_GAP}[)]$", r"-\1"),
            (f"^(.*[0-9]){_GAP}-$", r"-\1"),
            (f"^[-\u2212\u2013]{_GAP}", "-"),
            ("^-$", "0"),
        ]
    if number_format.zero_padded:
        rewrites.append(("^([+-]?)0+([0-9])", r"\1\2"))
    return rewrites


def number_pattern(number_format: NumberFormat) -> str:
    whole = ["[0-9]+"]
    if number_format.separators:
        whole.append(f"[1-9][0-9]{{0,2}}([{number_format.separators}][0-9]{{3}})+")
    if number_format.separators == ",":
        whole.append("[1-9][0-9]?(,[0-9]{2})+,[0-9]{3}")  # lakhs and crores
    mark = f"[{number_format.decimal}]"
    return f"[+-]?(({'|'.join(whole)})({mark}[0-9]*)?|{mark}[0-9]+){_EXPONENT}"
