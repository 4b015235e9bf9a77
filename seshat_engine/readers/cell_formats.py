"""What a cell's number format says that its value does not: leading zeros, and a currency."""

import locale
import re
import unicodedata
from collections import defaultdict
from functools import cache, cached_property

_CURRENCY_TAG = re.compile(r"\[\$([^\]-]+)(?:-([^\]]*))?\]")  # such as [$€-407] or [$USD]
_NOT_SHOWN = re.compile(r"\[[^\]]*\]|[_*].")  # colours, conditions and padding
_DIGIT_PLACES = re.compile(r"[#0?][#0?.,]*|General")
_WRITTEN_CURRENCY = re.compile(r"[A-Z]{3}|(?i:kr|zł|kč|ft|lei|tl|fr|rs|rp|rm|r|руб|р|грн|лв|元|円|د\.إ|ر\.س|ج\.م)\.?")
# A sign that several currencies share is told apart by the format's country.
_SHARED_SIGNS = {
    "$": {"CA": "CAD", "AU": "AUD", "NZ": "NZD", "SG": "SGD", "MX": "MXN", "AR": "ARS", "CL": "CLP", "CO": "COP"},
    "¥": {"CN": "CNY"},
    "kr": {"DK": "DKK", "NO": "NOK", "SE": "SEK", "IS": "ISK"},
}
_USUAL_SIGNS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹", "PLN": "zł", "BRL": "R$"}


class CellFormats:
    """The formats of a sheet's number cells. Note them all, then apply them."""

    def __init__(self) -> None:
        self._codes: dict[int, dict[int, str]] = defaultdict(dict)  # by place, then by line

    def note(self, line: int, place: int, code: str) -> None:
        if zeros_of(code) or currency_of(code):
            self._codes[place][line] = code

    @cached_property
    def mixed_currencies(self) -> dict[int, list[str]]:
        """The currencies of each column that has more than one, by its place."""
        found = {place: currencies_of(list(codes.values())) for place, codes in self._codes.items()}
        return {place: currencies for place, currencies in found.items() if len(currencies) > 1}

    def apply(self, line: int, texts: list[str]) -> None:
        for place, codes in self._codes.items():
            if line not in codes or place >= len(texts) or not texts[place]:
                continue
            if (pattern := zeros_of(codes[line])) and texts[place].isdigit():
                texts[place] = _pad_digits(texts[place], pattern)
            elif place in self.mixed_currencies and (currency := currency_of(codes[line])):
                texts[place] = _with_currency(texts[place], currency)


@cache
def zeros_of(code: str) -> str:
    """The pattern of a format that pads a whole number with zeros, such as `00000` and `00000-0000`."""
    pattern = re.sub(r'[\\"]', "", code)
    return pattern if re.fullmatch("00+([- ]0+)*", pattern) else ""


@cache
def currency_of(code: str) -> str:
    """The sign or the letters that a format puts beside a positive number, if they are a currency's."""
    positive = unicodedata.normalize("NFKC", code).partition(";")[0]
    if tag := _CURRENCY_TAG.search(positive):
        sign = tag[1].strip(" \u200e\u200f")
        currency = _SHARED_SIGNS.get(sign.rstrip("."), {}).get(_country(tag[2] or ""), sign)
        return _USUAL_SIGNS.get(currency, currency)
    parts = _DIGIT_PLACES.split(_NOT_SHOWN.sub("", positive))
    for around in parts if len(parts) > 1 else ():  # a format with no digits is a date's, such as MMM
        text = re.sub(r'[\\"()+\s\u200e\u200f-]', "", around)
        if _WRITTEN_CURRENCY.fullmatch(text) or (len(text) <= 4 and "Sc" in map(unicodedata.category, text)):
            return _USUAL_SIGNS.get(text, text)
    return ""


def currencies_of(codes: list[str]) -> list[str]:
    return sorted(set(map(currency_of, set(codes))) - {""})


def _country(language: str) -> str:
    """From a language's Windows number in hexadecimal, or from a tag such as `en-CA`."""
    if re.fullmatch("[0-9A-Fa-f]+", language):
        language = locale.windows_locale.get(int(language, 16) & 0xFFFF, "")
    return language[-2:].upper()


def _with_currency(number: str, currency: str) -> str:
    if unicodedata.category(currency[-1]) != "Sc":
        return f"{currency} {number}"
    return f"-{currency}{number[1:]}" if number.startswith("-") else currency + number


def _pad_digits(digits: str, pattern: str) -> str:
    places = pattern.count("0")
    padded = digits.zfill(places)
    return padded[:-places] + pattern.replace("0", "{}").format(*padded[-places:])
