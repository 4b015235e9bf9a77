"""Takes a table's rows out of a file's, leaving titles, repeated headers, notes and any other table."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine.readers.amounts import Integers
from seshat_engine.readers.footer import ROWS_NEEDED, footer_length
from seshat_engine.readers.grid import FileRow, RowBlock, rows_of
from seshat_engine.readers.header import Header, signs_of_table
from seshat_engine.readers.inputs import ReadOptions
from seshat_engine.readers.line_counts import LineCounts, Reason
from seshat_engine.values import WHITESPACE

CELLS_AT_ONCE = 200_000
CHARACTERS_AT_ONCE = 2**23
_ROWS_AFTER_GAP = 3  # two titles and a header
_AROUND_A_NAME = WHITESPACE + '\ufeff"'  # a file that is appended to another brings its byte order mark along


@dataclass(frozen=True)
class BodyRows:
    """Rows of the table, with one array for each of the header's cells."""

    columns: list[pa.StringArray]
    find_lines: Callable[[], Integers]  # a clean file never needs them
    short_lines: list[int] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.columns[0])

    @cached_property
    def lines(self) -> Integers:
        return self.find_lines()

    def at(self, places: Integers) -> Iterator[FileRow]:
        cells = zip(*(column.take(places).to_pylist() for column in self.columns), strict=True)
        return map(FileRow, self.lines[places].tolist(), map(list, cells))

    @classmethod
    def first_of(cls, parts: Sequence["BodyRows"], count: int) -> "BodyRows":
        columns = zip(*(part.columns for part in parts), strict=True)
        lines = np.concatenate([part.lines for part in parts])[:count]
        return cls([pa.concat_arrays(list(arrays))[:count] for arrays in columns], lambda: lines)


class Body:
    """One pass over a file. What it leaves out is recorded in `counts`."""

    def __init__(self, header: Header, options: ReadOptions) -> None:
        self.counts = LineCounts()
        self._header, self._width = header, len(header.labels)
        is_one_column = sum(map(any, zip(header.labels, header.kinds, strict=True))) < 2
        self._keeps_footer = options.keep_footer or is_one_column
        self._lines_to_keep = set(options.keep_lines or ())
        self._lines_to_leave = set(options.set_aside_lines or ())
        self._names = {_loose(cell) for row in header.rows for cell in row.filled}
        self._first_names = self._names | {_loose(cell) for row in header.rows for cell in row.cells[:2]}
        self._order: list[int | None] | None = None  # where each column is, under a header in another order
        self._held: deque[FileRow] = deque()  # the last rows, until it is clear that they are no footer or title
        self._may_start_table: FileRow | None = None  # the last row that was held, in the file's own order
        self._is_after_gap = self._is_in_other_table = self._has_rows = False
        self._titles, self._rows_since_gap = 0, _ROWS_AFTER_GAP

    def rows(self, pieces: Iterable[FileRow | RowBlock], most: int = CELLS_AT_ONCE) -> Generator[BodyRows, None, None]:
        """Some may be empty, so that a caller can stop however many rows are left out."""
        waiting: list[FileRow] = []
        seen = characters = 0
        most = min(most, CELLS_AT_ONCE // self._width + 1)
        for piece in pieces:
            if isinstance(piece, RowBlock) and piece.is_blank:  # a spreadsheet may export a million of its empty rows
                self.counts.empty.add_many(len(piece.columns[0]), (row.line for row in piece.rows()))
                self._is_after_gap = True
            elif isinstance(piece, RowBlock) and self._is_all_data(piece):
                yield self._transposed([*waiting, *self._held])
                self._held.clear()
                self._has_rows = True
                waiting, seen, characters = [], 0, 0
                yield self._whole(piece)
            else:
                for row in rows_of(piece):
                    text = "".join(row.cells)
                    if text.strip(WHITESPACE):
                        self._take(row, waiting)
                    else:
                        self.counts.empty.add(row.line)
                        self._is_after_gap = True
                    seen, characters = seen + 1, characters + len(text) + len(row.cells)
                    if seen >= most or characters > CHARACTERS_AT_ONCE:
                        yield self._transposed(waiting)
                        waiting, seen, characters = [], 0, 0
        yield self._transposed(waiting + self._close_table())

    def _take(self, row: FileRow, ready: list[FileRow]) -> None:
        """Holds a row back, or leaves it out. Rows that are sure to be in the table go to `ready`."""
        held, header = self._held, self._header
        is_after_gap, self._is_after_gap = self._is_after_gap, False
        if above := self._may_start_table:
            self._may_start_table = None
            if signs := signs_of_table(above, row, self._header_in_force()):
                ready += self._start_other_table(above, is_sure=signs > 1)
        if row.line <= header.last_line:
            ready += self._above_body(row)
        elif (has_names := self._has_names(row)) and self._follow_header(row, ready):
            return
        elif self._is_in_other_table:
            ready += self._leave_out([row], Reason.OTHER_TABLE)
        else:
            # Another table starts after a gap and perhaps a title, or shows by its names or its width.
            self._rows_since_gap = 0 if is_after_gap else self._rows_since_gap + 1
            if self._rows_since_gap < _ROWS_AFTER_GAP or has_names or len(row.cells) != self._width:
                self._may_start_table = row if self._has_rows and (has_names or self._stands_apart(row)) else None
            self._has_rows = True
            held.append(row if self._order is None else self._reordered(row, self._order))
            if len(held) > ROWS_NEEDED:
                ready.append(held.popleft())

    def _header_in_force(self) -> Header:
        """With each column's kind where a header in another order has put it."""
        if self._order is None:
            return self._header
        kinds = dict(zip(self._order, self._header.kinds, strict=True))
        return replace(self._header, kinds=[kinds.get(place) for place in range(self._order_width)])

    def _stands_apart(self, row: FileRow) -> bool:
        if len(row.cells) < self._width or "".join(row.cells[self._width :]).strip(WHITESPACE):
            return True
        if not self._rows_since_gap:
            return not self._is_spaced_out()
        return self._rows_since_gap < _ROWS_AFTER_GAP and bool(self._held) and len(self._held[-1].filled) == 1

    def _is_spaced_out(self) -> bool:
        """Where gaps come between most rows, one more means nothing."""
        return len(self._held) > 1 and self._held[-1].line - self._held[0].line >= 2 * (len(self._held) - 1)

    def _above_body(self, row: FileRow) -> list[FileRow]:
        if row.line < self._header.line:
            self._titles += 1
            return self._leave_out([row], Reason.TITLE)
        return self._leave_out([row], Reason.UNITS) if row.line == self._header.units_line else []

    def _has_names(self, row: FileRow) -> bool:
        """Whether a row starts as a header would. It is a quick look, since every row passes here."""
        cells, names = row.cells, self._first_names
        return len(cells) > 1 and _loose(cells[1]) in names and _loose(cells[0]) in names

    def _follow_header(self, row: FileRow, ready: list[FileRow]) -> bool:
        """Leaves the row out if it repeats the header, as in concatenated exports. In one column it may be a value."""
        names = [_loose(cell) for cell in row.cells]
        given = [name for name in names if name]
        if len(given) < (2 if len(self._header.rows) < 2 else 1) or not self._names.issuperset(given):
            return False
        order = None
        if not any(_same_names(names, one) for one in self._header.rows):
            order = _order_of(names, [_loose(label) for label in self._header.labels])
            if order is None:
                return False
        reason = Reason.HEADER if order is None else Reason.REORDERED_HEADER
        if self._leave_out([row], reason):
            self._held.append(row)
            return True
        titles = self._last_lone_rows(self._titles)  # each page or export may start with the titles again
        ready += [*self._held, *self._leave_out(titles, Reason.TITLE)]
        self._held.clear()
        self._order, self._is_in_other_table = order, False
        return True

    def _last_lone_rows(self, most: int) -> list[FileRow]:
        rows: list[FileRow] = []
        while len(rows) < most and len(self._held) > 1 and len(self._held[-1].filled) == 1:
            rows.insert(0, self._held.pop())
        return rows

    def _start_other_table(self, header: FileRow, *, is_sure: bool) -> list[FileRow]:
        is_overruled = self._held[-1].line in self._lines_to_keep
        if is_overruled or self._keeps_footer or not is_sure:
            if self._held[-1].line not in self._lines_to_leave:
                self.counts.mark(self._held[-1], Reason.MAY_BE_HEADER, is_overruled=is_overruled)
            return []
        self._held.pop()
        titles = self._last_lone_rows(_ROWS_AFTER_GAP - 1)
        self._is_in_other_table = True
        kept = self._close_table() + self._leave_out(titles, Reason.OTHER_TABLE)
        return kept + self._leave_out([header], Reason.OTHER_HEADER)

    def _close_table(self) -> list[FileRow]:
        last = list(self._held)
        self._held.clear()
        end = len(last) - (0 if self._keeps_footer else footer_length(last))
        return last[:end] + self._leave_out(last[end:], Reason.FOOTER)

    def _leave_out(self, rows: list[FileRow], reason: Reason) -> list[FileRow]:
        """Returns those that a person chose to keep."""
        for row in rows:
            self.counts.mark(row, reason, is_overruled=row.line in self._lines_to_keep)
        return [row for row in rows if row.line in self._lines_to_keep]

    def _is_all_data(self, block: RowBlock) -> bool:
        """No row is a title, a header, empty, short, ragged or in another table."""
        width = len(block.columns)
        is_near_gap = self._is_after_gap or self._rows_since_gap < _ROWS_AFTER_GAP
        if is_near_gap or self._may_start_table or self._is_in_other_table:
            return False
        return (
            block.line > self._header.last_line
            and (width >= self._width if self._order is None else width == self._order_width)
            and all(map(block.is_blank_at, range(self._width, width)))
            and not block.has_row((position, "") for position in range(width))
            and not self._may_hold_header(block)
        )

    @property
    def _order_width(self) -> int:
        return 1 + max(place for place in self._order or () if place is not None)

    def _may_hold_header(self, block: RowBlock) -> bool:
        matches = None
        for column in block.columns[:2] if self._names else ():
            here = pc.is_in(pc.utf8_lower(pc.utf8_trim(column, _AROUND_A_NAME)), pa.array(list(self._first_names)))
            matches = here if matches is None else pc.and_(matches, here)
            if not matches.true_count:
                return False
        return matches is not None

    def _whole(self, block: RowBlock) -> BodyRows:
        count = len(block.columns[0])
        self.counts.padded_rows += count if len(block.columns) > self._width else 0
        order = self._order or range(self._width)
        return BodyRows(
            [pa.repeat("", count) if place is None else block.columns[place] for place in order], block.lines
        )

    def _reordered(self, row: FileRow, order: list[int | None]) -> FileRow:
        cells = [row.cells[place] if place is not None and place < len(row.cells) else "" for place in order]
        return FileRow(row.line, cells + row.cells[self._order_width :])

    def _transposed(self, rows: list[FileRow]) -> BodyRows:
        short_lines: list[int] = []
        width = self._width
        fitted = [one for row in rows if (one := row if len(row.cells) == width else self._fitted(row, short_lines))]
        columns = list(zip(*(row.cells for row in fitted), strict=False))
        arrays = [pa.array(columns[position] if fitted else [], pa.string()) for position in range(self._width)]
        return BodyRows(arrays, lambda: np.array([row.line for row in fitted], np.int64), short_lines)

    def _fitted(self, row: FileRow, short_lines: list[int]) -> FileRow | None:
        if (missing := self._width - len(row.cells)) > 0:
            if not self._header.line or any(self._header.labels[-missing:]):
                short_lines.append(row.line)
            return FileRow(row.line, row.cells + [""] * missing)
        if not "".join(row.cells[self._width :]).strip(WHITESPACE):
            self.counts.padded_rows += 1
            return row
        if row.line in self._lines_to_leave:
            self.counts.mark(row, Reason.CHOSEN)
        else:
            self.counts.ragged.add(row.line)
        return None


def _loose(cell: str) -> str:
    return cell.strip(_AROUND_A_NAME).lower()


def _same_names(names: list[str], header: FileRow) -> bool:
    return "\n".join(names).rstrip("\n") == "\n".join(map(_loose, header.cells)).rstrip("\n")


def _order_of(names: list[str], labels: list[str]) -> list[int | None] | None:
    """Where each label is among the names, or None if they are not at least half of the same columns."""
    places: dict[str, list[int]] = {}
    for place, name in reversed(list(enumerate(names))):
        places.setdefault(name, []).append(place)
    order = [places[label].pop() if places.get(label) else None for label in labels]
    found = sum(place is not None and bool(label) for place, label in zip(order, labels, strict=True))
    return order if found == sum(map(bool, names)) and 2 * found > sum(map(bool, labels)) else None
