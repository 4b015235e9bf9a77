"""Finds the number formats that fit a column, by applying the grammar in `values` to its distinct values in Arrow."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine.profile import vocabulary
from seshat_engine.profile.coded import CodedColumn, Ints, byte_lengths, encode, mask, matching, most_common
from seshat_engine.profile.model import Reading
from seshat_engine.profile.parsed import NEARLY_ALL, ParsedColumn
from seshat_engine.values import PLAIN_NUMBER, NumberFormat, number_pattern, sign_rewrites
from seshat_engine.values.numbers import MOST_SYMBOLS, SIDES

_MOST_DIGITS = 38  # DuckDB's widest decimal
_HEADROOM = 2  # digits, so that next year's values fit too
_AROUND_DIGITS = re.compile(r"[\s(+\-−–]*(.*?)[\s(+\-−–]*[.,]?[0-9](?:.*[0-9])?[.,]?[\s)]*(.*?)[\s)\-]*", re.DOTALL)
_ACCOUNTING_SIGN = re.compile(r"^[(−–]|[0-9]\s*-$")
_DASH_FOR_CENTS = re.compile(r"(?<=[0-9])[.,][-–—]{1,2}(?![0-9])")
_NOISE_PLACES = 6  # a float's noise shows no sooner than this, and real prices have fewer places
_STYLES = [
    NumberFormat.model_validate({"decimal": decimal, "thousands": thousands})
    for thousands in (None, ",", ".", " ", "'")
    for decimal in ".,"
    if decimal != thousands
]


def likely_number_formats(examples: Mapping[str, int], *, is_money: bool) -> list[NumberFormat]:
    """Number formats that may fit nearly all rows, the plainest first."""
    enough = NEARLY_ALL * sum(examples.values())
    symbols: Counter[str] = Counter()
    for example, rows in examples.items():
        if (symbol := _symbol_of(example, is_money)) is not None:
            symbols[symbol] += rows
    if not symbols or symbols.total() < enough:
        return []
    common = next((symbol for symbol, _ in symbols.most_common() if symbol), None)
    bare = [example.replace(common or "", "").strip() for example in examples]
    signs = {
        "symbol": common,
        "accounting": not common and any(map(_ACCOUNTING_SIGN.search, examples)),
        "dash_for_cents": any(map(_DASH_FOR_CENTS.search, examples)),
    }
    has_sides = any(_without_side(one, is_money) != one for one in bare)
    seen = set("".join(bare))
    return [
        style.model_copy(update=signs | {"negative": side})
        for style in _STYLES
        if (seen & set(style.separators) if style.thousands else style.decimal == "." or "," in seen)
        for side in (SIDES if has_sides else [None])
    ]


def currencies_in(column: CodedColumn) -> list[str]:
    """The currency symbols and codes among all values, the commonest first."""
    forms, form_of = encode(pc.replace_substring_regex(column.values, "[0-9](.*[0-9])?", "9"))
    rows = np.bincount(form_of, column.real_counts).astype(np.int64)
    symbols: Counter[str] = Counter()
    for form in most_common(rows, 10 * MOST_SYMBOLS):
        symbols[_symbol_of(forms[form].as_py(), True) or ""] += int(rows[form])
    return [symbol for symbol, _ in symbols.most_common(MOST_SYMBOLS) if symbol not in ("", "%")]


def plain_numbers(values: pa.Array, number_format: NumberFormat) -> pa.Array:
    """The Arrow version of `values.number_sql`: plain text, or null where the value does not fit."""
    for symbol in number_format.symbols:
        values = pc.replace_substring(values, symbol, "")
    for pattern, replacement in sign_rewrites(number_format):
        values = pc.replace_substring_regex(values, pattern, replacement)
    fits = pc.match_substring_regex(values, f"^({number_pattern(number_format)})$")
    for separator in number_format.separators:
        values = pc.replace_substring(values, separator, "")
    if number_format.decimal != ".":
        values = pc.replace_substring(values, number_format.decimal, ".")
    return pc.if_else(fits, values, None)


def parse_numbers(
    column: CodedColumn, number_format: NumberFormat, *, is_money: bool, is_small: bool = False
) -> ParsedColumn | None:
    plain = plain_numbers(column.values, number_format)
    fits = mask(plain.is_valid()) & column.is_real
    if not fits.any():
        return None
    plain = _without_exponents(plain.filter(fits))
    whole, scale = _digits(plain)
    is_money = is_money or number_format.symbol not in (None, "%") or number_format.negative is not None
    places = _places_without_noise(plain) if is_money and scale >= _NOISE_PLACES else None
    if places:
        plain = _without_noise(plain, places)
        whole, scale = _digits(plain)[0], places
    if whole + scale > _MOST_DIGITS:
        return None
    if is_money:
        scale = max(scale, min(2, _MOST_DIGITS - whole))
    exact = _decimals(plain, scale)
    points = np.full(len(fits), np.nan)
    points[fits] = plain.cast(pa.float64()).to_numpy()
    reading = Reading(
        proposed_type=number_type(whole, scale, is_small=is_small),
        number_format=None if number_format == PLAIN_NUMBER else number_format,
        round=places is not None,
        sum=Decimal(f"{_total(exact, column.counts[fits])}E-{scale}"),
    )
    low, high = (f"{extreme:f}" for extreme in pc.min_max(exact).as_py().values())
    return ParsedColumn(reading, points, lambda point: f"{point + 0.0:.{min(scale, 6)}f}", (low, high), 10.0**-scale)


def sum_of_rows(column: CodedColumn, reading: Reading, rows: Ints) -> Decimal:
    """The exact sum of some rows, each of which fits the reading."""
    codes, counts = np.unique(column.codes[rows], return_counts=True)
    plain = _without_exponents(plain_numbers(column.values.take(codes), reading.number_format or PLAIN_NUMBER))
    assert reading.sum is not None
    scale = -int(reading.sum.as_tuple().exponent)
    plain = _without_noise(plain, scale) if reading.round else plain
    return Decimal(f"{_total(_decimals(plain, scale), counts)}E-{scale}")


def number_type(whole: int, scale: int, *, is_small: bool = False) -> str:
    wanted = whole + _HEADROOM
    if not scale and whole <= 18:
        return "smallint" if is_small and whole <= 3 else "integer" if wanted <= 9 else "bigint"
    precision = next((size for size in (12, 18, 28) if size >= wanted + scale), _MOST_DIGITS)
    return f"numeric({precision},{scale})"


def type_for_all(readings: list[ParsedColumn]) -> str:
    """One type that holds the column whichever reading is chosen."""
    parts = [extreme.lstrip("-").partition(".") for one in readings for extreme in one.extremes]
    return number_type(max(len(whole) for whole, _, _ in parts), max(len(fraction) for _, _, fraction in parts))


def _symbol_of(example: str, is_money: bool) -> str | None:
    """What stands beside the number: a symbol or nothing. None if the example is no number."""
    if len(example) >= 80:
        return None
    example = _without_side(_DASH_FOR_CENTS.sub("", example), is_money)
    around = _AROUND_DIGITS.fullmatch(example)
    symbol = around[1] + around[2] if around else example.strip("-– \u00a0")
    return symbol if (around and not symbol) or _is_symbol(symbol) else None


def _without_side(example: str, is_money: bool) -> str:
    """Removes CR or DR. A single letter counts only in a column of money, since 34C and 34D are sizes."""
    mark = f"(?:{'|'.join(SIDES.values())})" if is_money else "(?i:CR|DR)"
    start = "" if is_money else r"(?=[.\s])"  # CR1001 is a code
    return re.sub(rf"^{mark}{start}[.]?\s*(?=[0-9])|(?<=[-–—0-9\s])\s*{mark}[.]?$", "", example)


def _places_without_noise(plain: pa.Array) -> int | None:
    """The few decimal places that hold every amount but for a float's noise, as in 56250.00000000005."""
    numbers, places = plain.cast(pa.float64()).to_numpy(), _places(plain)
    is_long = places >= _NOISE_PLACES
    long = numbers[is_long]
    for scale in range(max(2, places.max(initial=0, where=~is_long)), 5):
        rounded = long.round(scale)
        is_double = np.abs(long - rounded) <= 1e-9 + 1e-14 * np.abs(long)
        is_single = np.abs(long - rounded.clip(-1e10, 1e10).astype(np.float32)) <= 1e-12 * np.abs(long)
        if ((is_double | is_single) & (np.abs(long - rounded) < 0.4 * 10.0**-scale) & (np.abs(long) < 1e10)).all():
            return scale
    return None


def _without_noise(plain: pa.Array, scale: int) -> pa.Array:
    is_noisy = _places(plain) > scale
    rounded = plain.filter(is_noisy).cast(pa.float64()).cast(pa.decimal128(_MOST_DIGITS, scale))
    return pc.replace_with_mask(plain, pa.array(is_noisy), rounded.cast(plain.type))


def _places(plain: pa.Array) -> Ints:
    """Each number's significant digits after the point."""
    point = pc.find_substring(plain, ".").to_numpy()
    return np.where(point < 0, 0, byte_lengths(pc.ascii_rtrim(plain, "0")) - point - 1)


def _is_symbol(text: str) -> bool:
    has_sign = any(unicodedata.category(letter) == "Sc" for letter in text)
    return text == "%" or (has_sign and len(text) <= 4) or vocabulary.fold(text) in vocabulary.CURRENCIES


def _without_exponents(plain: pa.Array) -> pa.Array:
    scientific = matching(plain, "[eE]")
    if not scientific.any():
        return plain
    spelled_out = [f"{Decimal(text):f}" for text in plain.filter(scientific).to_pylist()]
    return pc.replace_with_mask(plain, pa.array(scientific), pa.array(spelled_out, plain.type))


def _digits(plain: pa.Array) -> tuple[int, int]:
    """The largest number of significant digits before the point, and after it."""
    bare = pc.ascii_ltrim(plain, "+-0")
    point = pc.find_substring(bare, ".").to_numpy()
    whole = np.where(point < 0, byte_lengths(bare), point)
    scale = np.where(point < 0, 0, byte_lengths(pc.ascii_rtrim(bare, "0")) - point - 1)
    return int(whole.max(initial=1)), int(scale.max())


def _decimals(plain: pa.Array, scale: int) -> pa.Array:
    if byte_lengths(plain).max() > _MOST_DIGITS:  # zeros that pad a value would overflow Arrow's parser
        plain = pc.replace_substring_regex(plain, r"(\.[0-9]+?)0*$", r"\1")
    return plain.cast(pa.decimal128(_MOST_DIGITS, scale))


def _total(exact: pa.Array, counts: Ints) -> int:
    """Sums 128-bit integers as four 32-bit parts, none of which can overflow 64 bits."""
    parts = np.frombuffer(exact.buffers()[1], np.uint32, len(exact) * 4).reshape(-1, 4)
    columns = [parts[:, 0], parts[:, 1], parts[:, 2], parts[:, 3].view(np.int32)]
    return sum(int(column.astype(np.int64) @ counts) << 32 * place for place, column in enumerate(columns))
