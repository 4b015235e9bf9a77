"""The totals and notes that reports put under a table. When in doubt, a row is data."""

import re
from collections.abc import Sequence

from apps.engine.readers.header import is_number
from apps.engine.readers.inputs import BLANKS, Row

FOOTER_ROWS = 10

_TOTAL = re.compile(
    r"((grand|sub|overall|report)[ -]?)?(totals?|totale|totaal|totalt|sum|summe|suma|summa|gesamt(summe|ergebnis)?"
    r"|razem|toplam|итого|всего|合计|合計|总计|الإجمالي|الاجمالي|المجموع)( (general|général|geral))? ?:?",
    re.IGNORECASE,
)
_NOTE = re.compile(
    r"\(?[0-9][0-9,.]* (rows?|records?|row\(s\))( \w+)?\)?\.?$|#+ |-{3,}|\*+ ?\w"
    r"|(generated|exported|printed|created|downloaded|report (generated|run)|end of|page [0-9]|copyright|confidential)\b"
    r"|©|(source|notes?|total( \w+)?|rows|records|count) ?:",
    re.IGNORECASE,
)


def footer_length(last: Sequence[Row], width: int) -> int:
    """How many of a table's last non-empty rows are not data."""
    for start in range(max(1, len(last) - FOOTER_ROWS), len(last)):
        body, footer = last[:start], last[start:]
        is_apart = footer[0].line > body[-1].line + 1 and not _is_spaced(body)
        if _opens_footer(footer[0], body, width, is_apart) and all(
            is_total(row) or _is_sparse(row, body) for row in footer[1:]
        ):
            return len(footer)
    return 0


def is_total(row: Row) -> bool:
    label, *amounts = row.filled
    return bool(_TOTAL.fullmatch(label)) and bool(amounts) and all(map(is_number, amounts))


def _opens_footer(row: Row, body: Sequence[Row], width: int, is_apart: bool) -> bool:
    if is_total(row):
        # Total is also a brand, so the row must differ from the others in more than its label.
        position = [cell.strip(BLANKS) for cell in row.cells].index(row.filled[0])
        above = ["".join(one.cells[position : position + 1]) for one in body]
        among_codes = all(re.search("[0-9]", cell) for cell in above)
        return is_apart or among_codes or len(row.filled) < min(len(one.filled) for one in body)
    if width < 2 or not _is_sparse(row, body):
        return False
    return bool(_NOTE.match(row.filled[0])) or (is_apart and " " in row.filled[0] and len(row.filled) == 1)


def _is_sparse(row: Row, body: Sequence[Row]) -> bool:
    usual = max(len(one.filled) for one in body)
    return len(row.filled) <= 2 and len(row.filled) < usual and not is_number(row.filled[0])


def _is_spaced(body: Sequence[Row]) -> bool:
    """Where gaps come between most rows, one more means nothing."""
    return body[-1].line - body[0].line >= 1.5 * len(body)
