"""Which row names the columns, and what they are called."""

import re
import statistics
from collections.abc import Sequence

from apps.engine.readers.inputs import BLANKS, Row

_MOST_TITLE_ROWS = 50
_NUMBER = re.compile(r"[-+(]?[$€£]? ?[0-9][0-9.,' \u00a0]*[$€£%)]?")
_DATE = re.compile(r"[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4}([ T][0-9].*)?")
_YEAR = re.compile(r"(19|20)[0-9]{2}")


def find_header(rows: Sequence[Row]) -> Row:
    """The first of these non-empty rows that is not a title."""
    wide = [position for position, row in enumerate(rows) if len(row.filled) > 1]
    if not wide or len(wide) * 2 < len(rows) - wide[0] or wide[0] > _MOST_TITLE_ROWS:
        return rows[0]
    if len(wide) == 1 and wide[0] > 1:
        return rows[0]
    width = statistics.median_high(len(rows[position].filled) for position in wide)
    candidates = range(min(len(rows), _MOST_TITLE_ROWS + 1))
    position = next((one for one in candidates if not _is_title(rows[one], rows[one + 1 :], width)), 0)
    if position and not _reads_as_names(rows[position]):
        above = rows[position - 1]
        if len(above.filled) >= min(2, width / 2) and _reads_as_names(above):
            return above  # a header with gaps, not a title
    return rows[position]


def is_data(first: Row, below: Sequence[Row]) -> bool:
    """Whether a supposed header is only the first row: it has numbers and dates just where the rows below do."""
    kinds = {position: _kind(cell) for position, cell in enumerate(first.cells) if cell.strip(BLANKS)}
    values = [first.cells[position].strip(BLANKS) for position, kind in kinds.items() if kind != "text"]
    if not values or not below or _are_labels(values):
        return False
    for position, kind in kinds.items():
        under = [_kind(cell) for row in below for cell in row.cells[position : position + 1] if cell.strip(BLANKS)]
        if under and under.count(kind) * 2 <= len(under):
            return False
    return True


def column_names(header: Sequence[str]) -> list[str]:
    """As written, trimmed. The third column with no name is `column_3`; the second `qty` is `qty_2`."""
    written = [cell.strip(BLANKS + "\ufeff") for cell in header]
    reserved = set(written)
    names: dict[str, None] = {}
    for position, text in enumerate(written, 1):
        name = stem = text or f"column_{position}"
        repeat = 1
        while name in names or (name != text and name in reserved):
            repeat += 1
            name = f"{stem}_{repeat}"
        names[name] = None
    return list(names)


def is_number(text: str) -> bool:
    return _kind(text) == "number"


def _is_title(row: Row, below: Sequence[Row], width: int) -> bool:
    filled = row.filled
    if filled[0].startswith("# ") and below:
        table = next((one for one in below if not one.filled[0].startswith("#")), None)
        if table and _reads_as_names(table):
            return True
    if len(filled) >= width:
        return bool(below) and _is_caption(row) and _reads_as_names(below[0]) and below[0].line > row.line + 1
    if len(filled) == 1 or _is_caption(row):
        return True
    table = next((one for one in below if len(one.filled) >= width), None)
    if table is None or not _reads_as_names(table):
        return False
    has_gap = table.line - row.line > below.index(table) + 1
    has_values = any(not _reads_as_names(one) for one in below[below.index(table) + 1 :])
    return has_gap or has_values


def _is_caption(row: Row) -> bool:
    """Such as `Store:, North` or `Printed, 2024-03-01`."""
    return row.filled[0].endswith(":") or (len(row.filled) == 2 and _kind(row.filled[1]) == "date")


def _reads_as_names(row: Row) -> bool:
    values = [cell for cell in row.filled if _kind(cell) != "text"]
    return not values or _are_labels(values)


def _are_labels(values: Sequence[str]) -> bool:
    """Years, or a count such as weeks 1, 2, 3: these head the columns of a cross table."""
    if len(values) > 1 and all(map(_YEAR.fullmatch, values)):
        return True
    return len(values) > 2 and any(
        list(values) == [str(number) for number in range(start, start + len(values))] for start in (0, 1)
    )


def _kind(cell: str) -> str:
    text = cell.strip(BLANKS)
    return "date" if _DATE.fullmatch(text) else "number" if _NUMBER.fullmatch(text) else "text"
