"""The table among a file's rows: below the titles, above the footer, without the gaps."""

import itertools
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Protocol

import pyarrow as pa
import pyarrow.compute as pc

from apps.engine import limits
from apps.engine.errors import InputError
from apps.engine.progress import Progress
from apps.engine.readers.batching import text_batch
from apps.engine.readers.footer import FOOTER_ROWS, footer_length, is_total
from apps.engine.readers.header import column_names, find_header, is_data
from apps.engine.readers.inputs import BLANKS, Lines, ReadOptions, Row, counted
from apps.engine.source import SourceKind

_ROWS_JUDGED = 200
_CELLS_AT_ONCE = 200_000


@dataclass(frozen=True)
class Block:
    """Many rows of one width, parsed at once. `rows` gives them singly, for when one of them needs a closer look."""

    columns: list[pa.StringArray]
    line_count: int
    rows: Callable[[], Iterator[Row]]


class Grid(Protocol):
    """A text file or a sheet. What it reports is complete once its pieces have been read."""

    kind: SourceKind
    sheets: list[str]
    warnings: list[str]

    @property
    def options(self) -> ReadOptions: ...

    @property
    def notices(self) -> list[str]: ...

    def pieces(self) -> Generator[Row | Block, None, None]: ...


@dataclass
class _Tally:
    titles: Lines = field(default_factory=Lines)
    empty: Lines = field(default_factory=Lines)
    headers: Lines = field(default_factory=Lines)
    footer: Lines = field(default_factory=Lines)
    totals: Lines = field(default_factory=Lines)
    short: Lines = field(default_factory=Lines)
    ragged: Lines = field(default_factory=Lines)
    padded_rows: int = 0


class GridTable:
    def __init__(self, name: str, grid: Grid) -> None:
        self._name, self._grid = name, grid
        self.kind, self.sheets = grid.kind, grid.sheets
        self._tally = _Tally()
        sample = self._sample()
        self._header = self._choose_header(sample)
        limits.COLUMNS.check(len(self._header.filled), name)
        self._width = len(self._header.cells)
        self._header_texts = [cell.strip(BLANKS) for cell in self._header.cells]
        self._names = column_names(self._header.cells) if self._width <= 16_384 else []
        if not self._names:
            raise limits.COLUMNS.refusal(name)
        self._unused = {position for position, text in enumerate(self._header_texts) if not text}
        self._note_used(row for row in sample if row.line > self._header.line)

    @property
    def names(self) -> list[str]:
        return [self._names[position] for position in self._kept]

    @property
    def options(self) -> ReadOptions:
        return self._grid.options.model_copy(update={"header_row": self._header.line})

    @property
    def ragged(self) -> Lines:
        return self._tally.ragged

    @property
    def notices(self) -> list[str]:
        tally = self._tally
        skipped = {"title row": tally.titles, "empty row": tally.empty, "repeated header row": tally.headers}
        notices = [f"Skipped {lines.describe(noun)}." for noun, lines in skipped.items() if lines.count]
        if tally.footer.count:
            notices.append(f"Skipped {tally.footer.describe('footer row')}. If that is data, keep the footer.")
        if self._unused:
            notices.append(f"Skipped {counted(len(self._unused), 'empty column')} with no header.")
        if tally.padded_rows:
            notices.append(f"Skipped empty fields after the last column in {counted(tally.padded_rows, 'row')}.")
        renamed = [self._names[one] for one in self._kept if self._names[one] != self._header_texts[one]]
        if not self._header.line:
            notices.append("There is no header, so columns are named by position. If there is one, set the header row.")
        elif renamed:
            notices.append(f"Empty or repeated headers were given names: {', '.join(renamed)}.")
        return self._grid.notices + notices

    @property
    def warnings(self) -> list[str]:
        warnings = list(self._grid.warnings)
        if self._tally.short.count:
            warnings.append(
                f"Found {self._tally.short.describe('row')} with fewer fields than the header. "
                "The fields at the end were read as blank; check that no line was broken or cut short."
            )
        if self._tally.totals.count:
            warnings.append(f"Kept {self._tally.totals.describe('row')} that may be a total. If so, filter it out.")
        if len(self._kept) == 1 and self.kind != "excel":
            warnings.append("The file was read as a single column. If it has more, set the separator.")
        return warnings

    def survey(self, progress: Progress) -> None:
        """Settles `names`. A column with no header is left out only if it is empty to the very end."""
        if not self._unused:
            return
        with closing(self._grid.pieces()) as pieces:
            for number, piece in enumerate(pieces):
                if isinstance(piece, Block) or number % 10_000 == 0:
                    progress.report("Looking at columns with no header")
                if isinstance(piece, Block):
                    self._unused -= {one for one in self._unused if not _are_blank(piece.columns[one : one + 1])}
                elif piece.line > self._header.line:
                    self._note_used([piece])
                if not self._unused:
                    break

    def batches(self) -> Generator[pa.RecordBatch, None, None]:
        """Ragged rows are left out and counted. Some batches are empty, so that a caller can stop at any time."""
        self._tally = _Tally()
        kept = self._kept
        limits.COLUMNS.check(len(kept), self._name)
        rows: list[list[str]] = []
        with closing(self._grid.pieces()) as pieces:
            for number, piece in enumerate(self._body(pieces), 1):
                if isinstance(piece, Block):
                    yield _transposed(rows, kept)
                    rows = []
                    yield text_batch([piece.columns[position] for position in kept])
                    continue
                if cells := self._fitted(piece):
                    rows.append(cells)
                if number % (_CELLS_AT_ONCE // self._width) == 0:
                    yield _transposed(rows, kept)
                    rows = []
        yield _transposed(rows, kept)

    @property
    def _kept(self) -> list[int]:
        return [position for position in range(self._width) if position not in self._unused]

    def _sample(self) -> list[Row]:
        start = self._grid.options.header_row or 0
        if start < 0:
            raise InputError("The header row is counted from 1. Use 0 if there is no header.")
        with closing(self._grid.pieces()) as pieces:
            rows = (row for piece in pieces for row in (piece.rows() if isinstance(piece, Block) else [piece]))
            return list(itertools.islice((row for row in rows if row.line >= start and row.filled), _ROWS_JUDGED))

    def _choose_header(self, sample: list[Row]) -> Row:
        line = self._grid.options.header_row
        if line and (not sample or sample[0].line != line):
            raise InputError(f"Line {line} of {self._name} is empty or starts no row. Choose another header row.")
        if not sample:
            raise InputError(f"{self._name} is empty: it has no header and no rows.")
        header = sample[0] if line is not None else find_header(sample)
        if line == 0 or (line is None and header is sample[0] and is_data(header, sample[1:])):
            return Row(0, [""] * len(header.cells))
        return header

    def _note_used(self, rows: Iterable[Row]) -> None:
        for _, cells in rows:
            self._unused -= {one for one in self._unused if one < len(cells) and cells[one].strip(BLANKS)}

    def _body(self, pieces: Iterable[Row | Block]) -> Iterator[Row | Block]:
        """The last rows are held back until it is clear whether they are a footer."""
        held: deque[Row] = deque()
        for piece in pieces:
            if isinstance(piece, Block) and self._is_all_data(piece):
                yield from held
                held.clear()
                self._tally.padded_rows += len(piece.columns[0]) if len(piece.columns) > self._width else 0
                yield piece
                continue
            for row in filter(self._is_in_body, piece.rows() if isinstance(piece, Block) else [piece]):
                held.append(row)
                if len(held) > 2 * FOOTER_ROWS:
                    yield held.popleft()
        last = list(held)
        end = len(last) - (0 if self._grid.options.keep_footer else footer_length(last, len(self._kept)))
        for row in last[end:]:
            self._tally.footer.add(row.line)
        if end and is_total(last[end - 1]):
            self._tally.totals.add(last[end - 1].line)
        yield from last[:end]

    def _is_in_body(self, row: Row) -> bool:
        if not "".join(row.cells).strip(BLANKS):
            self._tally.empty.add(row.line)
        elif row.line < self._header.line:
            self._tally.titles.add(row.line)
        elif row.line > self._header.line:
            if not self._repeats_header(row.cells):
                return True
            self._tally.headers.add(row.line)
        return False

    def _repeats_header(self, cells: list[str]) -> bool:
        """As in exports that were joined end to end. In a single column it could just as well be a value."""
        if cells[-1].strip(BLANKS) != self._header_texts[-1] or len(self._header.filled) < 2:
            return False
        first = cells[0].strip(BLANKS)
        first = first[1:].strip('"') if first.startswith("\ufeff") else first
        return [first, *(cell.strip(BLANKS) for cell in cells[1:])] == self._header_texts

    def _is_all_data(self, block: Block) -> bool:
        """No row is empty, short, ragged or a header."""
        columns = block.columns
        if len(columns) < self._width or not _are_blank(columns[self._width :]):
            return False
        if self._header.line and self._any_row(columns[1 : self._width] or columns, self._header_texts[1:] or [""]):
            return False
        return not self._any_row(columns, itertools.repeat(""))

    @staticmethod
    def _any_row(columns: list[pa.StringArray], texts: Iterable[str]) -> bool:
        matches = None
        for column, text in zip(columns, texts, strict=False):
            here = pc.equal(pc.utf8_trim(column, BLANKS), text)
            matches = here if matches is None else pc.and_(matches, here)
            if not matches.true_count:
                return False
        return True

    def _fitted(self, row: Row) -> list[str] | None:
        spare = len(row.cells) - self._width
        if spare > 0 and "".join(row.cells[self._width :]).strip(BLANKS):
            self._tally.ragged.add(row.line)
            return None
        if spare > 0:
            self._tally.padded_rows += 1
        elif spare < 0:
            if any(self._header_texts[spare:]):
                self._tally.short.add(row.line)
            return row.cells + [""] * -spare
        return row.cells


def _are_blank(columns: list[pa.StringArray]) -> bool:
    return not any(pc.not_equal(pc.utf8_trim(column, BLANKS), "").true_count for column in columns)


def _transposed(rows: list[list[str]], kept: list[int]) -> pa.RecordBatch:
    columns = list(zip(*rows, strict=False))
    return text_batch([pa.array(columns[position] if rows else [], pa.string()) for position in kept])
