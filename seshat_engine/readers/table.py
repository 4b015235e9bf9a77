"""Extracts the table from a file's rows, skipping titles, empty rows and the footer."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing

import pyarrow as pa

from seshat_engine import limits
from seshat_engine.errors import InputError
from seshat_engine.plurals import counted
from seshat_engine.progress import Progress
from seshat_engine.readers.batching import text_batch
from seshat_engine.readers.footer import ROWS_NEEDED, doubtful_totals, footer_length, holds_subtotal, is_subtotal
from seshat_engine.readers.grid import FileRow, Grid, RowBlock
from seshat_engine.readers.header import ROWS_JUDGED, column_names, find_header, is_data, is_units, renaming_notices
from seshat_engine.readers.inputs import ReadOptions
from seshat_engine.readers.line_counts import LineCounts, LineNumbers
from seshat_engine.values import WHITESPACE

_CELLS_AT_ONCE = 200_000
_CHARACTERS_AT_ONCE = 2**23


class GridTable:
    def __init__(self, name: str, grid: Grid) -> None:
        self._name, self._grid = name, grid
        self.kind, self.sheets = grid.kind, grid.sheets
        self.number_names: set[str] = set()  # any cell may hold text
        self._lines = LineCounts()
        sample = self._sample()
        self._header = self._choose_header(sample)
        self._width = len(self._header.cells)
        self._labels = [self._header.at(position) for position in range(self._width)]
        self._names = column_names(self._labels)
        body = [row for row in sample if row.line > self._header.line]
        self._units_line = body[0].line if self._header.line and body and is_units(body[0], body[1:]) else 0
        self._unused = {position for position, text in enumerate(self._labels) if not text}
        for row in body:
            self._note_used(row)

    @property
    def names(self) -> list[str]:
        return [self._names[position] for position in self._kept]

    @property
    def options(self) -> ReadOptions:
        return self._grid.options.model_copy(update={"header_row": self._header.line})

    @property
    def ragged(self) -> LineNumbers:
        return self._lines.ragged

    @property
    def notices(self) -> list[str]:
        notices = self._grid.notices + self._lines.notices
        if self._unused:
            notices.append(f"Skipped {counted(len(self._unused), 'empty column')} with no header.")
        if self._header.line:
            return notices + renaming_notices(self.names, [self._labels[position] for position in self._kept])
        return [*notices, "There is no header, so columns are named by position. If there is one, set the header row."]

    @property
    def warnings(self) -> list[str]:
        warnings = self._grid.warnings + self._lines.warnings
        if self._width == 1 and self.kind != "excel":
            warnings.append("The file was read as a single column. If it has more, set the separator.")
        return warnings

    def scan_columns(self, progress: Progress) -> None:
        """Scans the file to finalise `names`. A column with no header is left out only if it is entirely empty."""
        with closing(self._grid.pieces()) as pieces:
            while self._unused and (piece := next(pieces, None)):
                if isinstance(piece, RowBlock) or piece.line % 10_000 == 0:
                    progress.report("Looking at columns with no header")
                if isinstance(piece, RowBlock) and piece.line > self._header.line:
                    self._unused = set(filter(piece.is_blank_at, self._unused))
                    continue
                for row in _rows_of(piece):
                    if row.line > self._header.line:
                        self._note_used(row)

    def batches(self) -> Generator[pa.RecordBatch, None, None]:
        """Ragged rows are left out and counted. Batches may be empty, so a caller can stop however many are ragged."""
        self._lines = LineCounts()
        kept = self._kept
        limits.COLUMNS.check(len(kept), self._name)
        rows: list[list[str]] = []
        cells = characters = 0
        with closing(self._grid.pieces()) as pieces:
            for piece in self._body(pieces):
                if isinstance(piece, FileRow):
                    cells += max(self._width, len(piece.cells))
                    characters += sum(map(len, piece.cells))
                    if fitted := self._fit_to_width(piece):
                        rows.append(fitted)
                if isinstance(piece, RowBlock) or cells > _CELLS_AT_ONCE or characters > _CHARACTERS_AT_ONCE:
                    yield _transposed(rows, kept)
                    rows, cells, characters = [], 0, 0
                if isinstance(piece, RowBlock):
                    yield text_batch([piece.columns[position] for position in kept])
        yield _transposed(rows, kept)

    @property
    def _kept(self) -> list[int]:
        return [position for position in range(self._width) if position not in self._unused]

    @property
    def _used_width(self) -> int:
        return self._width - len(self._unused)

    def _sample(self) -> list[FileRow]:
        start = self._grid.options.header_row or 0
        if start < 0:
            raise InputError("The header row is counted from 1. Use 0 if there is no header.")
        sample, characters = [], 0
        with closing(self._grid.pieces()) as pieces:
            used = (piece for piece in pieces if not (isinstance(piece, RowBlock) and piece.is_blank))
            for row in (row for piece in used for row in _rows_of(piece) if row.line >= start and row.filled):
                sample.append(row)
                characters += sum(map(len, row.cells))
                if len(sample) == ROWS_JUDGED or characters > _CHARACTERS_AT_ONCE:
                    break
        return sample

    def _choose_header(self, sample: list[FileRow]) -> FileRow:
        line = self._grid.options.header_row
        if line and (not sample or sample[0].line != line):
            raise InputError(f"Line {line} of {self._name} is empty or starts no row. Choose another header row.")
        if not sample:
            raise InputError(f"{self._name} is empty: it has no header and no rows.")
        header = sample[0] if line else find_header(sample)
        if line == 0 or (line is None and is_data(header, sample[sample.index(header) + 1 :])):
            return FileRow(0, [""] * len(header.cells))
        return header

    def _note_used(self, row: FileRow) -> None:
        self._unused = {position for position in self._unused if not row.at(position)}

    def _body(self, pieces: Iterable[FileRow | RowBlock]) -> Iterator[FileRow | RowBlock]:
        """Yields the data rows. The last ones are held back until it is clear whether they are a footer."""
        held: deque[FileRow] = deque()
        for piece in pieces:
            if isinstance(piece, RowBlock) and piece.is_blank:  # a spreadsheet may export a million of its empty rows
                self._lines.empty.add_many(len(piece.columns[0]), (row.line for row in piece.rows()))
                continue
            if isinstance(piece, RowBlock) and self._is_all_data(piece):
                yield from map(self._note_subtotal, held)
                held.clear()
                self._lines.padded_rows += len(piece.columns[0]) if len(piece.columns) > self._width else 0
                yield piece
                continue
            for row in filter(self._is_in_body, _rows_of(piece)):
                held.append(row)
                if len(held) > ROWS_NEEDED:
                    yield self._note_subtotal(held.popleft())
        yield from self._without_footer(list(held))

    def _without_footer(self, last: list[FileRow]) -> list[FileRow]:
        if self._grid.options.keep_footer or len(self._kept) < 2:
            return last
        end = len(last) - footer_length(last)
        for row in last[end:]:
            self._lines.footer.add(row.line)
        doubtful = doubtful_totals(last[:end])
        for row in last[:end]:
            if row in doubtful or is_subtotal(row, self._used_width):
                self._lines.kept_totals.add(row.line)
        return last[:end]

    def _note_subtotal(self, row: FileRow) -> FileRow:
        if is_subtotal(row, self._used_width):
            self._lines.kept_totals.add(row.line)
        return row

    def _is_in_body(self, row: FileRow) -> bool:
        if not "".join(row.cells).strip(WHITESPACE):
            self._lines.empty.add(row.line)
        elif row.line < self._header.line:
            self._lines.titles.add(row.line)
        elif row.line == self._units_line:
            self._lines.units.add(row.line)
        elif row.line > self._header.line:
            if not self._repeats_header(row):
                return True
            self._lines.headers.add(row.line)
        return False

    def _repeats_header(self, row: FileRow) -> bool:
        """Whether the row repeats the header, as in concatenated exports. In a single column it may be a value."""
        if row.at(self._width - 1) != self._labels[-1] or len(row.cells) != self._width:
            return False
        first = row.at(0)
        first = first[1:].strip('"') if first.startswith("\ufeff") else first
        is_same = first == self._labels[0] and all(row.at(one) == self._labels[one] for one in range(1, self._width))
        return is_same and len(row.filled) > 1

    def _is_all_data(self, block: RowBlock) -> bool:
        """No row is a title, a header, empty, short, ragged or a subtotal."""
        width = len(block.columns)
        return (
            block.line > max(self._header.line, self._units_line)
            and width >= self._width
            and all(map(block.is_blank_at, range(self._width, width)))
            and not block.has_row((position, "") for position in range(width))
            and not (self._header.line and block.has_row(enumerate(self._labels[1:], 1)))
            and not holds_subtotal(block, self._used_width)
        )

    def _fit_to_width(self, row: FileRow) -> list[str] | None:
        spare = len(row.cells) - self._width
        if spare > 0 and "".join(row.cells[self._width :]).strip(WHITESPACE):
            self._lines.ragged.add(row.line)
            return None
        if spare > 0:
            self._lines.padded_rows += 1
        elif spare < 0:
            if not self._header.line or any(self._labels[spare:]):
                self._lines.short.add(row.line)
            return row.cells + [""] * -spare
        return row.cells


def _rows_of(piece: FileRow | RowBlock) -> Iterable[FileRow]:
    return piece.rows() if isinstance(piece, RowBlock) else (piece,)


def _transposed(rows: list[list[str]], kept: list[int]) -> pa.RecordBatch:
    columns = list(zip(*rows, strict=False))
    return text_batch([pa.array(columns[position] if rows else [], pa.string()) for position in kept])
