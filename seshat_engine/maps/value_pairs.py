"""Parses a two-column table that an analyst typed, pasted or uploaded: each value, and what it becomes."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from seshat_engine.errors import InputError
from seshat_engine.maps.naming import snake_case
from seshat_engine.values import clean

_MAX_PAIRS = 20_000
_ARROW = re.compile("->|=>|→")
_HEADER_WORDS = frozenset({"value", "from", "to", "source", "target", "name", "code", "group", "category"})


def split_lines(text: str) -> list[list[str]]:
    """Lines split by a tab, an arrow, a semicolon or a comma: the first of those that gives two cells throughout."""
    text = text.removeprefix("\ufeff")
    by_arrow = [_ARROW.split(line) for line in text.splitlines()]
    splits = [_split(text, "\t"), by_arrow, _split(text, ";"), _split(text, ",")]
    return min(splits, key=lambda rows: sum(len(_nonblank_cells(row)) not in (0, 2) for row in rows))


def first_line(rows: Iterable[Sequence[str]]) -> list[str]:
    return next(filter(None, map(_nonblank_cells, rows)), [])


def reads_as_header(line: Sequence[str], names: Iterable[str]) -> bool:
    """Whether a cell says no more than the columns' `names` do, or only what headers say."""
    known = _HEADER_WORDS | _words(names)
    return any(_words([cell]) <= known for cell in line)


def is_a_group(cell: str, rows: Iterable[Sequence[str]]) -> bool:
    """Whether several lines end in it. A header's word comes once."""
    return sum(_nonblank_cells(row)[-1:] == [cell] for row in rows) > 1


def is_reversed(header: Sequence[str], source_names: Iterable[str]) -> bool:
    """Whether the header names the source column second, so that the groups come first."""
    known = _words(source_names)
    return [_words([cell]) <= known for cell in header] == [False, True]


def _words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts if text for word in snake_case(text).split("_")}


def pairs_from_rows(rows: Iterable[Sequence[str]], *, has_header: bool = False) -> dict[str, str]:
    lines = [(number, cells) for number, row in enumerate(rows, 1) if (cells := _nonblank_cells(row))]
    lines = lines[1:] if has_header else lines
    if not 0 < len(lines) <= _MAX_PAIRS:
        raise InputError(f"Give between 1 and {_MAX_PAIRS:,} lines, each with a value and what it becomes.")
    pairs: dict[str, str] = {}
    for number, cells in lines:
        if len(cells) != 2:
            raise InputError(f"Line {number} needs exactly two cells: a value, and what it becomes.")
        if pairs.setdefault(cells[0], cells[1]) != cells[1]:
            raise InputError(f"Line {number} gives another result for a value listed earlier. Keep one of them.")
    return pairs


def _nonblank_cells(row: Sequence[str]) -> list[str]:
    return list(filter(None, map(clean, row)))


def _split(text: str, delimiter: str) -> list[list[str]]:
    try:
        return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        raise InputError("That text is not a table. Give one value and what it becomes on each line.") from None
