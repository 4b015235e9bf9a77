"""Detects the notes that reports put under a table. When in doubt, a row is data."""

import re
from collections.abc import Sequence

from seshat_engine.readers.grid import FileRow
from seshat_engine.readers.header import is_number

ROWS_NEEDED = 30
_LONGEST_FOOTER = 10

_NOTE = re.compile(
    r"\(?[0-9][0-9,.]* (rows?|records?|row\(s\))( \w+)?\)?\.?$"
    r"|(report )?(generated|exported|printed|created|downloaded)(:| (on|at|by|from|with)\b| [0-9])"
    r"|(source|notes?) ?:|[^:]+: *[0-9][^:]*$|.+:$"
    r"|end of (report|file|data)|page [0-9]+ of|# |©|[-=*_`]{3}",
    re.IGNORECASE,
)


def footer_length(last: Sequence[FileRow]) -> int:
    """How many of a table's last non-empty rows are notes."""
    for start in range(max(1, len(last) - _LONGEST_FOOTER), len(last)):
        body, (first, *rest) = last[:start], last[start:]
        if _starts_footer(first, body) and all(_is_sparse(row, body) for row in rest):
            return 1 + len(rest)
    return 0


def _starts_footer(row: FileRow, body: Sequence[FileRow]) -> bool:
    # Where gaps come between most rows, one more means nothing.
    is_apart = not row.follows(body[-1]) and body[-1].line - body[0].line < 1.5 * len(body)
    label, *others = row.filled
    if not _is_sparse(row, body):
        return False
    if not others:
        return bool(_NOTE.match(label)) or (is_apart and len(label.split()) > 2)
    above = [one.at(row.filled_positions[1]) for one in body]
    is_misplaced_figure = is_number(others[0]) and len(body) > 1 and all(text and not is_number(text) for text in above)
    return is_misplaced_figure or bool(_NOTE.match(label))


def _is_sparse(row: FileRow, body: Sequence[FileRow]) -> bool:
    usual = max(len(one.filled) for one in body)
    return len(row.filled) <= 2 and len(row.filled) < usual and not is_number(row.filled[0])
