"""Counts the lines of a file that were set aside or irregular, and describes them in notices."""

import itertools
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

from seshat_engine.plurals import counted
from seshat_engine.readers.grid import FileRow
from seshat_engine.record import Record

_LINES_KEPT, _LINES_NAMED = 1000, 5
_ROWS_SHOWN, _CELLS_SHOWN, _CHARACTERS_SHOWN = 100, 40, 500
_LINES_IN_DOUBT_NAMED = 20


class Reason(StrEnum):
    """Why a row is set aside or in doubt, in the preview's words."""

    TITLE = "Above the header"
    UNITS = "Units or dashes under the header"
    RULE = "A line of dashes"
    HEADER = "The header again"
    REORDERED_HEADER = "The header again, with its columns moved"
    HEADING = "A group's heading"
    TOTAL = "A total of other rows"
    TOTAL_OVER_GROUP = "A total of the rows under it"
    FOOTER = "A note under the table"
    OTHER_HEADER = "The header of another table"
    OTHER_TABLE = "Part of another table"
    CHOSEN = "Chosen by you"
    MAY_BE_TOTAL = "May be a total"
    MAY_BE_HEADING = "May be a group's heading"
    MAY_BE_HEADER = "May be the header of another table"

    @property
    def is_doubt(self) -> bool:
        return self in (Reason.MAY_BE_TOTAL, Reason.MAY_BE_HEADING, Reason.MAY_BE_HEADER)


class MarkedRow(Record):
    """A row that was set aside, or kept although something speaks against it. Never store or log its cells."""

    line: int
    cells: list[str]
    reason: Reason
    is_overruled: bool

    @property
    def is_kept(self) -> bool:
        return self.is_overruled or self.reason.is_doubt

    @property
    def can_be_set_aside(self) -> bool:
        """Whether a person's choice about this row is to set it aside, rather than to keep it."""
        return not self.is_overruled and (self.is_kept or self.reason == Reason.CHOSEN)


@dataclass
class LineNumbers:
    """How many rows are of one kind, and the line numbers of the first ones."""

    count: int = 0
    first: list[int] = field(default_factory=list)

    def add(self, line: int) -> None:
        self.count += 1
        if len(self.first) < _LINES_KEPT:
            self.first.append(line)

    def add_many(self, count: int, lines: Iterable[int]) -> None:
        self.count += count
        self.first.extend(itertools.islice(lines, _LINES_KEPT - len(self.first)))

    def describe(self, noun: str, most: int = _LINES_NAMED) -> str:
        """Such as `2 title rows (lines 1, 2)`."""
        places = ", ".join(map(str, sorted(self.first)[:most])) + (" and more" if self.count > most else "")
        return f"{counted(self.count, noun)} ({'line' if self.count == 1 else 'lines'} {places})"


_SKIPPED = {
    Reason.TITLE: ("title row", "."),
    Reason.UNITS: ("row", " of units or dashes under the header."),
    Reason.RULE: ("row", " of dashes."),
    Reason.HEADER: ("repeated header row", "."),
    Reason.REORDERED_HEADER: ("repeated header row", " in another column order. The rows below were matched by name."),
    Reason.HEADING: ("group heading", "."),
    Reason.TOTAL: ("total row", ", found by adding up the other rows. If that is data, keep it by its line."),
    Reason.FOOTER: ("footer row", ". If that is data, keep the footer."),
    Reason.CHOSEN: ("row", " as asked."),
}
_DOUBTS = {
    Reason.MAY_BE_TOTAL: "a total. If so, set it aside by its line, or sums will count it twice.",
    Reason.MAY_BE_HEADING: "a group's heading. If so, make the headings a column.",
    Reason.MAY_BE_HEADER: "the header of another table. If so, set that table aside by its lines.",
}
_COUNTED_WITH = {Reason.TOTAL_OVER_GROUP: Reason.TOTAL, Reason.OTHER_HEADER: Reason.OTHER_TABLE}


@dataclass
class LineCounts:
    empty: LineNumbers = field(default_factory=LineNumbers)
    short: LineNumbers = field(default_factory=LineNumbers)
    ragged: LineNumbers = field(default_factory=LineNumbers)
    overruled: LineNumbers = field(default_factory=LineNumbers)
    other_headers: LineNumbers = field(default_factory=LineNumbers)
    not_found: LineNumbers = field(default_factory=LineNumbers)
    by_reason: defaultdict[Reason, LineNumbers] = field(default_factory=lambda: defaultdict(LineNumbers))
    marked: dict[int, MarkedRow] = field(default_factory=dict)  # the first of each reason, for the preview
    padded_rows: int = 0

    def mark(self, row: FileRow, reason: Reason, *, is_overruled: bool = False) -> None:
        if row.line in self.marked and (is_overruled or reason.is_doubt):
            return  # its place and its cells both speak against it
        lines = self.overruled if is_overruled else self.by_reason[_COUNTED_WITH.get(reason, reason)]
        lines.add(row.line)
        if reason == Reason.OTHER_HEADER and not is_overruled:
            self.other_headers.add(row.line)
        if lines.count <= _ROWS_SHOWN:
            cells = [cell[:_CHARACTERS_SHOWN] for cell in row.cells[:_CELLS_SHOWN]]
            self.marked[row.line] = MarkedRow(line=row.line, cells=cells, reason=reason, is_overruled=is_overruled)

    def note_unused(self, chosen: Iterable[int]) -> None:
        """Once the whole file is read: the lines that were to be set aside, but start no row."""
        found = {line for lines in self.by_reason.values() for line in lines.first}
        for line in sorted(set(chosen) - found - set(self.empty.first)):
            self.not_found.add(line)

    @property
    def left_out(self) -> int:
        """How many rows that hold something were set aside, other than for being ragged."""
        return sum(lines.count for reason, lines in self.by_reason.items() if not reason.is_doubt)

    @property
    def notices(self) -> list[str]:
        notices = [
            f"Skipped {self.by_reason[reason].describe(noun)}{ending}"
            for reason, (noun, ending) in _SKIPPED.items()
            if reason in self.by_reason
        ]
        if self.empty.count:
            notices.append(f"Skipped {self.empty.describe('empty row')}.")
        if self.overruled.count:
            notices.append(f"Kept {self.overruled.describe('row')} as asked.")
        if self.padded_rows:
            notices.append(f"Skipped empty fields after the last column in {counted(self.padded_rows, 'row')}.")
        return notices

    @property
    def warnings(self) -> list[str]:
        warnings = []
        if self.short.count:
            warnings.append(
                f"Found {self.short.describe('row')} with fewer fields than the header. "
                "The fields at the end were read as blank; check that no line was broken or cut short."
            )
        if self.not_found.count:
            warnings.append(f"Could not set aside {self.not_found.describe('row')}: no row of the table starts there.")
        if lines := self.by_reason.get(Reason.OTHER_TABLE):
            headers = " or ".join(map(str, self.other_headers.first[:_LINES_NAMED]))
            advice = f" To read it instead, set the header row to {headers}." if headers else ""
            warnings.append(f"Skipped {lines.describe('row')} of another table below the first.{advice}")
        return warnings + [
            f"Kept {self.by_reason[reason].describe('row', _LINES_IN_DOUBT_NAMED)} that may be {what}"
            for reason, what in _DOUBTS.items()
            if reason in self.by_reason
        ]
