"""The first rows of an upload. No profile exists yet, so they are searched for personal data here."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import pyarrow as pa

from apps.sources.models import Upload
from apps.sources.readings import file_and_options
from seshat_engine.profile.measure import measure_columns
from seshat_engine.profile.model import ColumnProfile, Profile
from seshat_engine.profile.parallel import worker_pool
from seshat_engine.progress import SILENT, Progress
from seshat_engine.readers.batching import text_batch
from seshat_engine.readers.files import FilePreview, preview
from seshat_engine.readers.header import column_names
from seshat_engine.readers.line_counts import MarkedRow, Reason
from seshat_engine.readers.table import TableLayout
from seshat_engine.snapshot import SnapshotFile, temporary_snapshot
from seshat_engine.source import SourceColumn, SourceInfo, SourceKind

_COLUMNS_SHOWN = 40
_MOST_TABLES = 6  # each takes a search, so any further ones are masked whole

FindMasked = Callable[[Profile, SnapshotFile], Collection[str]]


Cell = tuple[str | None, bool]  # its text, and whether it is masked


@dataclass(frozen=True)
class ShownRow:
    cells: list[Cell]
    line: int | None  # None in a format that has no lines
    marked: MarkedRow | None  # without its cells


@dataclass(frozen=True)
class MaskedPreview:
    file: FilePreview  # without any cell
    columns: list[tuple[str, bool]]  # each name, and whether it is masked
    rows: list[ShownRow]
    marked_rows: list[ShownRow]
    profile: Profile  # of the first rows, with all their values. It is for comparing, and never for showing.

    @property
    def marked_width(self) -> int:
        return len(self.marked_rows[0].cells)

    @property
    def marked_not_shown(self) -> int:
        left_out = self.file.layout.rows_left_out if self.file.layout else 0
        return left_out - sum(not row.marked.is_kept for row in self.marked_rows if row.marked)

    @property
    def masked(self) -> list[str]:
        return [name for name, is_masked in self.columns if is_masked]

    @property
    def further_names(self) -> list[str]:
        return self.file.header[len(self.columns) :]


def masked_preview(upload: Upload, find_masked: FindMasked) -> MaskedPreview:
    """`find_masked` names the columns to mask besides those that look personal by themselves."""
    file = preview(*file_and_options(upload))
    names = file.header[:_COLUMNS_SHOWN]
    profile, hidden = _search(_FirstRows(names, file.rows, file.kind), file.header, find_masked)
    layout = file.layout or TableLayout()
    marked = {row.line: row.model_copy(update={"cells": []}) for row in layout.marked_rows}
    places = {place for place, name in enumerate(names) if name in hidden}
    rows = [
        ShownRow(_masked(row[: len(names)], places), line, marked.get(line))
        for row, line in zip_longest(file.rows, layout.row_lines[: len(file.rows)])
    ]
    marked_rows = [
        ShownRow(cells, line, marked[line]) for line, cells in sorted(_marked_cells(file, hidden, find_masked).items())
    ]
    bare = file.model_copy(
        update={"rows": [], "layout": file.layout and layout.model_copy(update={"marked_rows": list(marked.values())})}
    )
    return MaskedPreview(bare, [(name, name in hidden) for name in names], rows, marked_rows, profile)


def _marked_cells(file: FilePreview, hidden: set[str], find_masked: FindMasked) -> dict[int, list[Cell]]:
    """By line. A row above the header or in another table has other columns, so those are searched by themselves."""
    if file.layout is None or not file.layout.marked_rows:
        return {}
    labels = dict(zip(file.layout.positions, file.header, strict=True))
    width = (
        max(place for row in file.layout.marked_rows for place, cell in enumerate(row.cells) if cell or not place) + 1
    )
    tables: dict[int, list[MarkedRow]] = {}  # 0 is the table that is read
    other_table = -1
    for row in file.layout.marked_rows:
        other_table = row.line if row.reason == Reason.OTHER_HEADER else other_table
        is_apart = row.reason in (Reason.TITLE, Reason.OTHER_HEADER, Reason.OTHER_TABLE)
        tables.setdefault(other_table if is_apart else 0, []).append(row)
    shown = {}
    for number, (table, rows) in enumerate(tables.items()):
        cells = [[*row.cells, *[""] * width][:width] for row in rows]
        own_header = cells[0] if table > 0 else max(cells, key=lambda row: sum(map(bool, row)))
        names = column_names(own_header if table else [labels.get(place, "") for place in range(width)])
        found = set(names)
        if number < _MOST_TABLES:
            _, found = _search(_FirstRows(names, cells, file.kind), names, find_masked)
        places = {place for place, name in enumerate(names) if name in found or labels.get(place) in hidden}
        for row, texts in zip(rows, cells, strict=True):
            shown[row.line] = _masked(texts, {place for place in places if texts[place]})
    return shown


def _masked(cells: Sequence[str | None], places: Collection[int]) -> list[Cell]:
    return [(None, True) if place in places else (cell, False) for place, cell in enumerate(cells)]


class _FirstRows:
    def __init__(self, names: list[str], rows: Sequence[Sequence[str | None]], kind: SourceKind) -> None:
        self._rows = rows
        self.info = SourceInfo(label="", kind=kind, columns=[SourceColumn(name=name) for name in names])

    def batches(self, progress: Progress) -> Iterator[pa.RecordBatch]:
        positions = range(len(self.info.columns))
        yield text_batch([pa.array([row[position] for row in self._rows], pa.string()) for position in positions])


def _search(source: _FirstRows, header: list[str], find_masked: FindMasked) -> tuple[Profile, set[str]]:
    """Finds personal columns with the profiler's own rules, which need a snapshot."""
    with temporary_snapshot(source) as snapshot, worker_pool(snapshot.row_count, SILENT) as work:
        columns = [one.profile for one in measure_columns(snapshot, range(len(source.info.columns)), work)]
        columns += [ColumnProfile(name=name) for name in header[len(columns) :]]
        profile = Profile(table="", row_count=snapshot.row_count, column_count=len(columns), columns=columns)
        return profile, {*profile.sensitive_columns, *find_masked(profile, snapshot)}
