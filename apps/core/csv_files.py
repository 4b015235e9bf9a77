"""CSV files that people open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Sequence
from decimal import Decimal

_STARTS_A_FORMULA = tuple("=+-@\t\r\n\uff1d\uff0b\uff0d\uff20")  # some spreadsheets take the full-width signs too


def csv_bytes(lines: Iterable[Sequence[object]]) -> bytes:
    """No text can run as a formula, so give a number as a number: a negative one then keeps its sign."""
    file = io.StringIO()
    csv.writer(file, quoting=csv.QUOTE_ALL).writerows(map(_cell, line) for line in lines)
    return file.getvalue().encode("utf-8-sig")  # without the mark, Excel reads it in the local code page


def _cell(value: object) -> object:
    if isinstance(value, str) and value.lstrip(" ").startswith(_STARTS_A_FORMULA):
        return f"'{value}"
    return f"{value:f}" if isinstance(value, Decimal) else value
