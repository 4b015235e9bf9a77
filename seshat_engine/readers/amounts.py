"""Reads cells as numbers before any type is known, only to see whether rows add up."""

import re
import unicodedata
from contextlib import suppress
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from seshat_engine.values.numbers import CURRENCY_WORDS

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Integers = NDArray[np.int64]
DecimalMark = Literal[".", ",", ""]  # empty: the column has whole numbers, so either mark parts thousands

_MARK = "[.,'\u2019 \u00a0\u202f]"
_SIGN = "[-+\u2212\u2013(' \u00a0\u200e\u200f]*"
_GAP = "[ \u00a0\u202f]"
# Ranges, because with Unicode's own classes the pattern is too large to run fast.
_EAST_ASIAN = "\u3040-\ud7af"
_LETTER = f"[A-Za-z\u00c0-\u1fff{_EAST_ASIAN}]"
_GROUPED = f"[0-9]{{1,3}}({_MARK}[0-9]{{2}})*({_MARK}[0-9]{{3}})+"
_NUMBER = f"(({_GROUPED}|[0-9]+)([.,][0-9]+|[.,][-\u2013\u2014]{{1,2}})?|[.,][0-9]+)([eE][-+][0-9]{{1,3}})?"
_CURRENCY = rf"({_LETTER}{{0,3}}\p{{Sc}}{_LETTER}{{0,2}}|(?i:{'|'.join(map(re.escape, CURRENCY_WORDS.split()))})\.?)"
_UNIT = rf"({_GAP}?({_CURRENCY}|[%{_EAST_ASIAN}]|(?i:[CD]R)\.?)|{_GAP}{_LETTER}{{1,3}}\.?)"
# Any short word may be a currency, but only beside cents or thousands: `R 12.50` is an amount, and `R 12` a code.
_WORD = rf"({_LETTER}{{1,5}}[./]{{0,2}}|{_LETTER}\.{_LETTER}\.?)"
_MONEY = f"({_GROUPED}|({_GROUPED}|[0-9]+)[.,]([0-9]{{2}}|-))"
_AMOUNT = (
    f'^(=")?{_SIGN}(({_CURRENCY}|[A-Z]{{3}}{_GAP}|(?i:[CD]R)[. ])?{_SIGN}{_NUMBER}[-)]?{_UNIT}{{0,2}}'
    f'|{_WORD}{_GAP}?[-(]?{_MONEY}{_UNIT}?|{_MONEY}{_GAP}?{_WORD})[-)]?[\u200e\u200f"]?$'
)
_NEGATIVE = "^[^0-9]*[-\u2212\u2013(]|[0-9 ]-[^0-9]*$|(?i:^CR[. ]|[0-9 ]CR[.]?$)"
DOTTED_WORD = rf"({_LETTER}|/)\."  # the dot of `Rs.` is no decimal mark
_FRACTION = re.compile(
    r"([.,])(?:[0-9]{1,2}|[0-9]{4,})(?:[eE].*|[^0-9]*)$|(?:[.,][0-9]{3}|[0-9]{4}|\b0)([.,])[0-9]{3}[^0-9]*$"
)


def flags(mask: pa.BooleanArray) -> Flags:
    return np.asarray(mask.to_numpy(zero_copy_only=False), dtype=np.bool_)


def matching(cells: pa.StringArray, pattern: str) -> Flags:
    return flags(pc.match_substring_regex(cells, pattern))


def with_ascii_digits(cells: pa.StringArray) -> pa.StringArray:
    if pc.all(pc.string_is_ascii(cells)).as_py() or not matching(cells, r"[^\P{Nd}0-9]").any():
        return cells
    texts = cells.to_pylist()
    table = {ord(char): str(unicodedata.decimal(char)) for char in set("".join(texts)) if char.isdecimal()}
    table |= {0x66B: ".", 0x66C: ","}  # the Arabic decimal and thousands marks
    return pa.array([unicodedata.normalize("NFKC", text).translate(table) for text in texts], pa.string())


def is_amount(cells: pa.StringArray) -> Flags:
    return matching(cells, _AMOUNT)


def decimal_mark(cells: pa.StringArray) -> DecimalMark:
    texts = pc.replace_substring_regex(cells, DOTTED_WORD, "").to_pylist()
    marks = [
        mark for text in texts if (found := _FRACTION.search(text)) and text.count(mark := found[1] or found[2]) == 1
    ]
    return "" if not marks else "." if 2 * marks.count(".") >= len(marks) else ","


def amounts(cells: pa.StringArray, mark: DecimalMark) -> Floats:
    """The trimmed cells as numbers, with NaN for any that is not one."""
    if mark != ",":
        with suppress(pa.ArrowInvalid):  # most columns are plain, and a cast is many times faster than the patterns
            plain = pc.if_else(pc.equal(cells, ""), None, cells).cast(pa.float64() if mark else pa.int64())
            return _floats(plain.cast(pa.float64(), safe=False))
    # Everything goes but the digits, the decimal mark and an exponent.
    digits = pc.replace_substring_regex(cells, f"([eE][-+][0-9])|{DOTTED_WORD}|[^0-9{mark or '.,'}]", r"\1")
    digits = pc.utf8_rtrim(digits, ".,")
    if not mark:
        digits = pc.replace_substring_regex(digits, r"[.,]([0-9]{3})", r"\1")
    digits = pc.replace_substring(digits, ",", ".")
    is_number = is_amount(cells) & flags(pc.less(pc.count_substring(digits, "."), 2))
    sizes = _floats(pc.if_else(pa.array(is_number), digits, None).cast(pa.float64()))
    return np.where(matching(cells, _NEGATIVE), -sizes, sizes)


def last_digit(values: Floats) -> Floats:
    """What the last digit of each number is worth: 1 for 12, and 0.01 for 12.25."""
    worth = np.full(values.shape, 1e-4)
    for unit in (1e-3, 1e-2, 0.1, 1.0):
        worth[np.abs(values - np.round(values / unit) * unit) < 1e-6] = unit
    return worth


def _floats(numbers: pa.DoubleArray) -> Floats:
    values = numbers.to_numpy(zero_copy_only=False)
    return np.where(np.abs(values) < 1e18, values, np.nan)
