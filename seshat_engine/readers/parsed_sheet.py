"""A sheet as the parser of its format gives it, in the subprocess of `workbook.py`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from seshat_engine.readers.cell_formats import CellFormats

SPREADSHEET_COLUMNS, SPREADSHEET_ROWS = 16_384, 1_048_576
TOO_MANY_CELLS = "has a sheet that spans too many cells. Delete any stray cells far from the table."


class WorkbookRefusal(Exception):
    """Its message completes a sentence that starts with the file's name."""


class MergedCell(NamedTuple):
    line: int  # from 1
    place: int  # of its first column, from 0
    last_line: int


@dataclass
class ParsedSheet:
    name: str
    size: int  # in cells
    rows: Callable[[], Iterator[list[Any]]]  # from the first line, all of one width
    left: int = 0  # the empty columns that `rows` leaves out
    parts: list[str] = field(default_factory=list)  # the sheets that were joined to make this one
    merged: list[MergedCell] = field(default_factory=list)
    formats: CellFormats = field(default_factory=CellFormats)
    notices: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class ParsedBook:
    """A workbook whose sheets have all been parsed."""

    def __init__(self, sheets: list[ParsedSheet], hidden: set[str]) -> None:
        self._sheets = {sheet.name: sheet for sheet in sheets}
        self.names = list(self._sheets)
        self.visible = [name for name in self.names if name not in hidden]

    def largest(self, names: list[str]) -> ParsedSheet:
        return max((self._sheets[name] for name in names), key=lambda sheet: sheet.size)


def sheet_of(name: str, rows: list[list[Any]], **details: Any) -> ParsedSheet:
    """Makes a rectangle of rows that stop at their last cell."""
    width = max(map(len, rows), default=0)
    return ParsedSheet(name, width * len(rows), lambda: (row + [""] * (width - len(row)) for row in rows), **details)


def put_cell(row: list[Any], place: int, cell: object) -> None:
    """Adds a cell to a row, after blanks for the places that were skipped."""
    if place >= SPREADSHEET_COLUMNS:
        raise WorkbookRefusal(TOO_MANY_CELLS)
    row += [""] * (place - len(row))
    row.append(cell)
