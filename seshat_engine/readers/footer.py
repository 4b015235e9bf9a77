"""Detects the totals and notes that reports put under a table. When in doubt, a row is data."""

import math
import re
from collections.abc import Sequence

from seshat_engine.readers.grid import FileRow, RowBlock
from seshat_engine.readers.header import is_number

ROWS_NEEDED = 30
_LONGEST_FOOTER = 10

_TOTAL = re.compile(
    r"((grand|sub|overall|report)[ -]?)?(totals?|totale|totaal|totalt|sum|summe|suma|summa|gesamt(summe|ergebnis)?"
    r"|razem|toplam|итого|всего|合计|合計|总计|الإجمالي|الاجمالي|المجموع)( (general|général|geral))? ?:?",
    re.IGNORECASE,
)
_SUBTOTAL = re.compile(rf"^ *({_TOTAL.pattern}|.+ total) *$", re.IGNORECASE)  # Excel writes `North Total`
_LABEL_COLUMNS = 3
_NOTE = re.compile(
    r"\(?[0-9][0-9,.]* (rows?|records?|row\(s\))( \w+)?\)?\.?$"
    r"|(report )?(generated|exported|printed|created|downloaded)(:| (on|at|by|from|with)\b| [0-9])"
    r"|(source|notes?|total( \w+)?|rows|records|count) ?:"
    r"|end of (report|file|data)|page [0-9]+ of|# |©|[-=*_`]{3}",
    re.IGNORECASE,
)


def footer_length(last: Sequence[FileRow]) -> int:
    """How many of a table's last non-empty rows are not data."""
    for start in range(max(1, len(last) - _LONGEST_FOOTER), len(last)):
        body, (first, *rest) = last[:start], last[start:]
        if _starts_footer(first, body) and all(is_total(row) or _is_sparse(row, body) for row in rest):
            return 1 + len(rest)
    return 0


def is_total(row: FileRow) -> bool:
    label, *amounts = row.filled
    return bool(_TOTAL.fullmatch(label)) and bool(amounts) and all(map(is_number, amounts))


def is_subtotal(row: FileRow, width: int) -> bool:
    """Whether a row is a total's label and amounts. Total is also a brand, so it must have gaps or say Subtotal."""
    if not any(_SUBTOTAL.match(cell) for cell in row.cells[:_LABEL_COLUMNS]):
        return False
    label, *amounts = row.filled
    stands_out = 0 < len(amounts) < width - 1 or label.lower().startswith(("subtotal", "sub total", "sub-total"))
    return stands_out and bool(_SUBTOTAL.match(label)) and all(map(is_number, amounts))


def holds_subtotal(block: RowBlock, width: int) -> bool:
    positions = range(min(len(block.columns), _LABEL_COLUMNS))
    labelled = (cells for position in positions for cells in block.cells_matching(position, _SUBTOTAL.pattern))
    return any(is_subtotal(FileRow(block.line, cells), width) for cells in labelled)


def doubtful_totals(last: Sequence[FileRow]) -> list[FileRow]:
    """Rows that look like closing totals, labelled or not, but are kept as data."""
    if len(last) < 2:
        return []
    *body, final = last
    if is_total(final):
        return list(filter(is_total, last))
    amounts = final.filled_positions
    is_bare = len(amounts) < min(len(row.filled) for row in body) and all(map(is_number, final.filled))
    return [final] if is_bare and all(_adds_up(final.at(one), [row.at(one) for row in body]) for one in amounts) else []


def _starts_footer(row: FileRow, body: Sequence[FileRow]) -> bool:
    # Where gaps come between most rows, one more means nothing.
    is_apart = not row.follows(body[-1]) and body[-1].line - body[0].line < 1.5 * len(body)
    if is_total(row):
        return is_apart or _differs_from_data(row, body)
    label, *others = row.filled
    return _is_sparse(row, body) and (bool(_NOTE.match(label)) or (is_apart and len(label.split()) > 2 and not others))


def _differs_from_data(total: FileRow, body: Sequence[FileRow]) -> bool:
    """Whether the row differs from the data in more than its label, since Total is also a brand."""
    label, *amounts = total.filled_positions
    return (
        len(total.filled) < min(len(row.filled) for row in body)
        or all(re.search("[0-9]", row.at(label)) or is_total(row) for row in body)
        or all(_adds_up(total.at(position), [row.at(position) for row in body]) for position in amounts)
    )


def _adds_up(total: str, parts: Sequence[str]) -> bool:
    """Whether `total` is the sum of `parts`. A long table gives only its last rows, so there it may be more."""
    try:
        whole, *addends = (float(text.replace(",", "" if "." in text else ".") or 0) for text in (total, *parts))
    except ValueError:
        return False
    if len(parts) >= ROWS_NEEDED - _LONGEST_FOOTER:
        return whole >= sum(addends) > 0
    return len(parts) > 1 and math.isclose(whole, sum(addends))


def _is_sparse(row: FileRow, body: Sequence[FileRow]) -> bool:
    usual = max(len(one.filled) for one in body)
    return len(row.filled) <= 2 and len(row.filled) < usual and not is_number(row.filled[0])
