"""The raw rows of cells that text files and sheets both give, before the header and footer are found."""

import re
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine import limits
from seshat_engine.readers.inputs import ReadOptions
from seshat_engine.source import SourceKind
from seshat_engine.values import WHITESPACE

_SPREADSHEET_COLUMNS = 16_384


class FileRow(NamedTuple):
    line: int  # where it starts, from 1
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [text for cell in self.cells if (text := cell.strip(WHITESPACE))]

    @property
    def filled_positions(self) -> list[int]:
        return [position for position in range(len(self.cells)) if self.at(position)]

    def at(self, position: int) -> str:
        return self.cells[position].strip(WHITESPACE) if position < len(self.cells) else ""

    def follows(self, above: "FileRow") -> bool:
        """Whether no empty line lies between `above` and this row. A row may span several lines."""
        return self.line <= above.line + 1 + sum(len(re.findall(r"\r\n?|\n", cell)) for cell in above.cells)


@dataclass(frozen=True)
class RowBlock:
    """Many rows of one width, parsed at once. `rows` gives them singly, for when one of them needs a closer look."""

    line: int
    columns: list[pa.StringArray]
    rows: Callable[[], Iterator[FileRow]]

    @property
    def is_blank(self) -> bool:
        return all(map(self.is_blank_at, range(len(self.columns))))

    def is_blank_at(self, position: int) -> bool:
        return position >= len(self.columns) or not self._equals(position, "").false_count

    def has_row(self, texts: Iterable[tuple[int, str]]) -> bool:
        """Whether one row has all these texts at their positions."""
        matches = None
        for position, text in texts:
            here = self._equals(position, text)
            matches = here if matches is None else pc.and_(matches, here)
            if not matches.true_count:
                return False
        return matches is not None

    def cells_matching(self, position: int, pattern: str) -> Iterator[list[str]]:
        """The cells of each row whose text at this position matches, in any letter case."""
        found = pc.indices_nonzero(pc.match_substring_regex(self.columns[position], pattern, ignore_case=True))
        return map(list, zip(*(column.take(found).to_pylist() for column in self.columns), strict=True))

    def _equals(self, position: int, text: str) -> pa.BooleanArray:
        return pc.equal(pc.utf8_trim(self.columns[position], WHITESPACE), text)


class Grid(Protocol):
    """A text file or a sheet. Its notices and warnings are complete once its pieces have been read."""

    kind: SourceKind
    sheets: list[str]
    warnings: list[str]

    @property
    def options(self) -> ReadOptions: ...

    @property
    def notices(self) -> list[str]: ...

    def pieces(self) -> Generator[FileRow | RowBlock, None, None]: ...


def most_fields() -> int:
    """More than the limit on columns, because spreadsheets pad lines with empty fields."""
    return max(limits.COLUMNS.value, _SPREADSHEET_COLUMNS)
