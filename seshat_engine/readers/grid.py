"""The raw rows of cells that text files and sheets both give, before the header and footer are found."""

import re
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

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
        is_first_blank = not any(column[0].as_py().strip(WHITESPACE) for column in self.columns if len(column))
        return is_first_blank and all(map(self.is_blank_at, range(len(self.columns))))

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

    def lines(self) -> NDArray[np.int64]:
        """The line on which each row starts."""
        spans = np.ones(len(self.columns[0]), np.int64)
        for column in self.columns:
            if (text := column.buffers()[2]) and re.search(b"[\r\n]", memoryview(text)):
                spans += pc.count_substring_regex(column, r"\r\n?|\n").to_numpy()
        return self.line + spans.cumsum() - spans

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


def rows_of(piece: FileRow | RowBlock) -> Iterable[FileRow]:
    return piece.rows() if isinstance(piece, RowBlock) else (piece,)


def most_fields() -> int:
    """More than the limit on columns, because spreadsheets pad lines with empty fields."""
    return max(limits.COLUMNS.value, _SPREADSHEET_COLUMNS)
