"""Counts the lines of a file that were skipped or irregular, and describes them in notices."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field

from seshat_engine.plurals import counted

_LINES_KEPT, _LINES_NAMED = 1000, 5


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

    def describe(self, noun: str) -> str:
        """Such as `2 title rows (lines 1, 2)`."""
        places = ", ".join(map(str, self.first[:_LINES_NAMED])) + (" and more" if self.count > _LINES_NAMED else "")
        return f"{counted(self.count, noun)} ({'line' if self.count == 1 else 'lines'} {places})"


@dataclass
class LineCounts:
    titles: LineNumbers = field(default_factory=LineNumbers)
    units: LineNumbers = field(default_factory=LineNumbers)
    empty: LineNumbers = field(default_factory=LineNumbers)
    headers: LineNumbers = field(default_factory=LineNumbers)
    footer: LineNumbers = field(default_factory=LineNumbers)
    kept_totals: LineNumbers = field(default_factory=LineNumbers)
    short: LineNumbers = field(default_factory=LineNumbers)
    ragged: LineNumbers = field(default_factory=LineNumbers)
    padded_rows: int = 0

    @property
    def notices(self) -> list[str]:
        skipped = {"title row": self.titles, "empty row": self.empty, "repeated header row": self.headers}
        notices = [f"Skipped {lines.describe(noun)}." for noun, lines in skipped.items() if lines.count]
        if self.units.count:
            notices.append(f"Skipped {self.units.describe('row')} of units or dashes under the header.")
        if self.footer.count:
            notices.append(f"Skipped {self.footer.describe('footer row')}. If that is data, keep the footer.")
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
        if self.kept_totals.count:
            warnings.append(f"Kept {self.kept_totals.describe('row')} that may be a total. If so, filter it out.")
        return warnings
