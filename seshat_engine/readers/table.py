"""The table in a text file or a sheet: its header, and its rows without totals and headings."""

import math
from collections.abc import Generator, Mapping
from contextlib import closing

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine import limits
from seshat_engine.errors import InputError
from seshat_engine.plurals import counted
from seshat_engine.progress import SILENT, Progress
from seshat_engine.readers.amounts import Flags, flags
from seshat_engine.readers.batching import text_batch
from seshat_engine.readers.body import CELLS_AT_ONCE, CHARACTERS_AT_ONCE, Body, BodyRows
from seshat_engine.readers.grid import FileRow, Grid, RowBlock, rows_of
from seshat_engine.readers.groups import HEADINGS, FillDown, GroupColumns
from seshat_engine.readers.header import ROWS_JUDGED, column_names, read_header, renaming_notices
from seshat_engine.readers.inputs import MOST_HEADER_ROWS, ReadOptions
from seshat_engine.readers.line_counts import LineCounts, LineNumbers, MarkedRow, Reason
from seshat_engine.readers.outline import trimmed
from seshat_engine.readers.survey import RowSurvey
from seshat_engine.record import Record

_GROUP_NAME = "group"


class TableLayout(Record):
    """What a preview shows of how the table was found."""

    row_lines: list[int] = []  # of the first rows
    positions: list[int] = []  # where each named column is among a marked row's cells
    marked_rows: list[MarkedRow] = []
    rows_left_out: int = 0
    has_headings: bool = False
    fillable: list[str] = []  # columns whose label seems to be written once for several rows


class GridTable:
    def __init__(self, name: str, grid: Grid) -> None:
        self._name, self._grid = name, grid
        self.kind, self.sheets = grid.kind, grid.sheets
        self.number_names: set[str] = set()  # any cell may hold text
        self.most_cells = math.inf  # a preview looks no further for totals
        self._progress: Progress = SILENT
        self._given = given = grid.options
        _check(given)
        self._header = read_header(self._sample(), given.header_row, given.header_rows)
        self._labels = self._header.labels
        limits.COLUMNS.check(sum(map(bool, self._labels)), name)
        self._survey = RowSurvey(self._start_pass, bool(given.group_column))
        self._levels = self._survey.heading_levels if given.group_column else 0
        self._names = column_names(self._labels + [_GROUP_NAME] * self._levels)
        self._lines, self._fill = LineCounts(), FillDown([])
        self._row_lines: list[int] = []
        self._unused = {position for position, text in enumerate(self._labels) if not text}
        self._note_used(self._survey.first.columns, self._survey.is_first_data | self._first_kept_anyway())

    @property
    def names(self) -> list[str]:
        return [self._names[position] for position in self._kept]

    @property
    def options(self) -> ReadOptions:
        height = len(self._header.rows)
        found = {"header_row": self._header.line, "header_rows": height if height > 1 else self._given.header_rows}
        return self._grid.options.model_copy(update=found)

    @property
    def ragged(self) -> LineNumbers:
        return self._lines.ragged

    @property
    def rows_left_out(self) -> int:
        return self._lines.left_out

    @property
    def layout(self) -> TableLayout:
        return TableLayout(
            row_lines=self._row_lines,
            positions=self._kept,
            marked_rows=sorted(self._lines.marked.values(), key=lambda row: row.line),
            rows_left_out=self.rows_left_out,
            has_headings=self._survey.has_headings,
            fillable=[self._names[one] for one in self._survey.fillable if one not in self._unused],
        )

    @property
    def notices(self) -> list[str]:
        notices = self._grid.notices + self._lines.notices
        if (height := len(self._header.rows)) > 1:
            notices.append(f"The header has {height} rows, whose names were joined.")
        if self._levels:
            notices.append(f"Each row's heading is in: {', '.join(self._names[-self._levels :])}.")
        elif self._survey.has_headings and not self._given.keep_footer:
            notices.append("The rows are in groups under headings, which can become a column.")
        if self._fill.cells:
            notices.append(f"Filled {counted(self._fill.cells, 'blank cell')} with the value above.")
        if self._unused:
            notices.append(f"Skipped {counted(len(self._unused), 'empty column')} with no header.")
        if self._header.line:
            own = self._kept[: len(self._kept) - self._levels]
            return notices + renaming_notices(self.names[: len(own)], [self._labels[position] for position in own])
        return [*notices, "There is no header, so columns are named by position. If there is one, set the header row."]

    @property
    def warnings(self) -> list[str]:
        warnings = self._grid.warnings + self._header.warnings + self._lines.warnings
        if len(self._labels) == 1 and self.kind != "excel":
            warnings.append("The file was read as a single column. If it has more, set the separator.")
        if line := self._header.table_above:
            warnings.append(
                f"A shorter table above the header was skipped. To read it instead, set the header row to {line}."
            )
        if absent := [name for name in self._given.fill_down or () if name not in self._names]:
            warnings.append(f"Nothing was filled down in {', '.join(absent)}: the file has no such column.")
        return warnings

    def scan_columns(self, progress: Progress) -> None:
        """Scans the file to finalise `names`. A column with no header is left out only if it is entirely empty."""
        self._progress = progress
        if not self._unused:
            return
        with closing(self._table_columns()) as parts:
            for columns in parts:
                progress.report("Looking at columns with no header")
                self._note_used(columns, np.ones(len(columns[0]), np.bool_))
                if not self._unused:
                    break

    def batches(self) -> Generator[pa.RecordBatch, None, None]:
        """Ragged rows are left out and counted. Batches may be empty, so a caller can stop however many are ragged."""
        kept = self._kept
        limits.COLUMNS.check(len(kept), self._name)
        with closing(self._table_columns()) as parts:
            for columns in parts:
                yield text_batch([columns[position] for position in kept])

    @property
    def _kept(self) -> list[int]:
        return [position for position in range(len(self._names)) if position not in self._unused]

    def _sample(self) -> list[FileRow]:
        line = self._given.header_row
        sample, characters = [], 0
        with closing(self._grid.pieces()) as pieces:
            used = (piece for piece in pieces if not (isinstance(piece, RowBlock) and piece.is_blank))
            for row in (row for piece in used for row in rows_of(piece) if row.line >= (line or 0) and row.filled):
                sample.append(row)
                characters += sum(map(len, row.cells))
                if len(sample) == ROWS_JUDGED or characters > CHARACTERS_AT_ONCE:
                    break
        if line and (not sample or sample[0].line != line):
            raise InputError(f"Line {line} of {self._name} is empty or starts no row. Choose another header row.")
        if not sample:
            raise InputError(f"{self._name} is empty: it has no header and no rows.")
        return sample

    def _first_kept_anyway(self) -> Flags:
        return np.isin(self._survey.first.lines, self._given.keep_lines or []) | bool(self._given.keep_footer)

    def _note_used(self, columns: list[pa.StringArray], is_data: Flags) -> None:
        self._unused = {
            one for one in self._unused if not (flags(pc.not_equal(trimmed(columns[one]), "")) & is_data).any()
        }

    def _start_pass(self, most_rows: int) -> tuple[Body, Generator[BodyRows, None, None]]:
        def rows() -> Generator[BodyRows, None, None]:
            with closing(self._grid.pieces()) as pieces:
                yield from body.rows(pieces, most_rows)

        body = Body(self._header, self._given)
        return body, rows()

    def _table_columns(self) -> Generator[list[pa.StringArray], None, None]:
        """Reads the rows. At the first sign of a total it stops, has the whole table judged, and goes on from there."""
        done = 0
        while True:
            body, passing = self._start_pass(CELLS_AT_ONCE)
            self._lines, self._row_lines = body.counts, []
            groups = GroupColumns(self._levels)
            # Chosen rows take part in the sums, or leaving one out would bring its total back.
            verdicts = self._survey.verdicts | dict.fromkeys(self._given.set_aside_lines or (), Reason.CHOSEN)
            names = self._names[: len(self._labels)]
            self._fill = FillDown([names.index(name) for name in self._given.fill_down or () if name in names])
            with closing(passing):
                for number, rows in enumerate(passing):
                    if self._survey.is_needed_for(rows):
                        break
                    columns = self._without_totals(rows, verdicts, groups, is_too_late=number < done)
                    if number >= done:
                        done += 1
                        yield columns
                else:
                    self._lines.note_unused(self._given.set_aside_lines or ())
                    return
            self._survey.read_all(self._progress, self.most_cells)

    def _without_totals(
        self, rows: BodyRows, verdicts: Mapping[int, Reason], groups: GroupColumns, is_too_late: bool
    ) -> list[pa.StringArray]:
        is_kept, is_heading = np.ones(len(rows), np.bool_), np.zeros(len(rows), np.bool_)
        if verdicts:
            places = np.flatnonzero([line in verdicts for line in rows.lines.tolist()])
            for place, row in zip(places, rows.at(places), strict=True):
                reason = verdicts[row.line]
                is_kept[place] = self._keeps(row, reason, is_too_late)
                is_heading[place] = reason in HEADINGS and not is_kept[place]
        left_out = set(rows.lines[~is_kept].tolist()) if rows.short_lines else set()
        for line in rows.short_lines:
            if line not in left_out:
                self._lines.short.add(line)
        if len(self._row_lines) < ROWS_JUDGED:
            self._row_lines += rows.lines[is_kept][:ROWS_JUDGED].tolist()
        columns = self._fill.apply(rows, is_kept | is_heading, is_kept)
        columns += groups.for_rows(rows, is_heading) if self._levels else []
        return columns if is_kept.all() else [column.filter(pa.array(is_kept)) for column in columns]

    def _keeps(self, row: FileRow, reason: Reason, is_too_late: bool) -> bool:
        is_overruled = row.line in (self._given.keep_lines or ())
        is_asked = reason == Reason.CHOSEN or (self._levels and reason in HEADINGS)
        if not is_overruled and not is_asked and (is_too_late or self._given.keep_footer):
            if reason in (Reason.HEADING, Reason.MAY_BE_HEADING, Reason.FOOTER, Reason.RULE):
                return True
            reason = reason if reason.is_doubt else Reason.MAY_BE_TOTAL
        self._lines.mark(row, reason, is_overruled=is_overruled)
        return is_overruled or reason.is_doubt


def _check(options: ReadOptions) -> None:
    if (options.header_row or 0) < 0:
        raise InputError("The header row is counted from 1. Use 0 if there is no header.")
    if options.header_rows is not None and not 1 <= options.header_rows <= MOST_HEADER_ROWS:
        raise InputError(f"A header has 1 to {MOST_HEADER_ROWS} rows.")
    options.check_lines()
