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
from seshat_engine.profile.coded import CodedColumn, Ints, byte_lengths, mask, matching
from seshat_engine.profile.model import Reading
from seshat_engine.profile.parsed import NEARLY_ALL, ParsedColumn
from seshat_engine.values import PLAIN_NUMBER, NumberFormat, number_pattern, sign_rewrites

_MOST_DIGITS = 38  # DuckDB's widest decimal
_HEADROOM = 2  # digits, so that next year's values fit too
_AROUND_DIGITS = re.compile(r"[\s(+\-−–]*(.*?)[\s(+\-−–]*[.,]?[0-9](?:.*[0-9])?[.,]?[\s)]*(.*?)[\s)\-]*", re.DOTALL)
_ACCOUNTING_SIGN = re.compile(r"^[(−–]|[0-9]\s*-$")
_STYLES = [
    NumberFormat.model_validate({"decimal": decimal, "thousands": thousands})
    for thousands in (None, ",", ".", " ", "'")
    for decimal in ".,"
    if decimal != thousands
]


def likely_number_formats(examples: Mapping[str, int]) -> list[NumberFormat]:
    """Number formats that may fit nearly all rows, the plainest first."""
    enough = NEARLY_ALL * sum(examples.values())
    symbols: Counter[str] = Counter()
    for example, rows in examples.items():
        around = _AROUND_DIGITS.fullmatch(example) if len(example) < 80 else None
        symbol = around[1] + around[2] if around else example.strip("-– \u00a0")
        if (around and not symbol) or _is_symbol(symbol):
            symbols[symbol] += rows
    if not symbols or symbols.total() < enough:
        return []
    common = next((symbol for symbol, _ in symbols.most_common() if symbol), None)
    signs = {"symbol": common, "accounting": not common and any(map(_ACCOUNTING_SIGN.search, examples))}
    seen = set("".join(example.replace(common or "", "") for example in examples))
    return [
        style.model_copy(update=signs)
        for style in _STYLES
        if (seen & set(style.separators) if style.thousands else style.decimal == "." or "," in seen)
    ]


def plain_numbers(values: pa.Array, number_format: NumberFormat) -> pa.Array:
    """The Arrow version of `values.number_sql`: plain text, or null where the value does not fit."""
    if number_format.symbol:
        values = pc.replace_substring(values, number_format.symbol, "")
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
    if whole + scale > _MOST_DIGITS:
        return None
    if is_money or number_format.symbol not in (None, "%"):
        scale = max(scale, min(2, _MOST_DIGITS - whole))
    exact = _decimals(plain, scale)
    points = np.full(len(fits), np.nan)
    points[fits] = plain.cast(pa.float64()).to_numpy()
    reading = Reading(
        proposed_type=number_type(whole, scale, is_small=is_small),
        number_format=None if number_format == PLAIN_NUMBER else number_format,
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
