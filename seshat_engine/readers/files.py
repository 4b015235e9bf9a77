"""Previews a file, and reads files as one table."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing

import pyarrow as pa

from seshat_engine.errors import InputError
from seshat_engine.progress import SILENT, Progress
from seshat_engine.readers.contents import open_file
from seshat_engine.readers.folding import FileRows, FoldedFiles, label_of
from seshat_engine.readers.formats import FileTable
from seshat_engine.readers.inputs import InputFile, ReadOptions
from seshat_engine.readers.table import GridTable, TableLayout
from seshat_engine.record import Record
from seshat_engine.source import SourceColumn, SourceInfo, SourceKind

_PREVIEW_ROWS = 20
_PREVIEW_CELLS = 2_000_000
_SMALL_BYTES = 64 * 2**20  # the most text that is read during a web request


class FilePreview(Record):
    """The start of a file as it would be read. It holds values from rows, so never store or log it."""

    kind: SourceKind
    options: ReadOptions  # as detected; the encoding stays None if only ASCII was seen in part of the file
    sheets: list[str]
    header: list[str]
    rows: list[list[str | None]]
    rows_checked: int
    is_complete: bool  # if not, the counts and notices cover only the start of the file
    ragged_count: int
    ragged_lines: list[int]  # the first thousand
    notices: list[str]
    warnings: list[str]
    left_out: list[str] = []  # an archive's files that nobody chose to leave out
    layout: TableLayout | None  # None for a format whose columns and rows are given


def preview(file: InputFile, options: ReadOptions) -> FilePreview:
    """Ragged rows are reported here, not refused."""
    contents = open_file(file, options, SILENT)
    _, table = contents.tables[0]
    grid = table if isinstance(table, GridTable) else None
    if grid:
        grid.most_cells = _PREVIEW_CELLS
    rows: list[list[str | None]] = []
    checked, size, is_complete = 0, 0, True
    with closing(table.batches()) as batches:
        for batch in batches:
            seen = checked + table.ragged.count + (grid.rows_left_out if grid else 0)
            if seen * batch.num_columns > _PREVIEW_CELLS or size > _SMALL_BYTES:
                is_complete = False
                break
            shown = batch.slice(0, _PREVIEW_ROWS - len(rows))
            rows.extend(map(list, zip(*shown.to_pydict().values(), strict=True)))
            checked, size = checked + batch.num_rows, size + batch.nbytes
    return FilePreview(
        kind=table.kind,
        options=contents.options,
        sheets=contents.sheets,
        header=table.names,
        rows=rows,
        rows_checked=checked + table.ragged.count,
        is_complete=is_complete,
        ragged_count=table.ragged.count,
        ragged_lines=table.ragged.first,
        notices=contents.notices + table.notices,
        warnings=contents.warnings + table.warnings,
        left_out=contents.left_out,
        layout=grid.layout if grid else None,
    )


class FileSource:
    """`added` names the columns to add that say where each row came from."""

    def __init__(self, files: Sequence[tuple[InputFile, ReadOptions]], *, added: Sequence[str] = ()) -> None:
        if not files:
            raise InputError("Choose at least one file.")
        self._files, self._added, self._label = files, added, label_of([file.name for file, _ in files])
        self._info: SourceInfo | None = None
        self.options_used: list[ReadOptions] = []  # for each file, once the batches have been read

    @property
    def info(self) -> SourceInfo:
        if self._info is None:
            raise RuntimeError("A file's info is known only once its batches have been read.")
        return self._info

    def batches(self, progress: Progress) -> Iterator[pa.RecordBatch]:
        opened = [open_file(file, options, progress) for file, options in self._files]
        folded = FoldedFiles(
            [_rows_of(file, table, progress) for contents in opened for file, table in contents.tables],
            self._label,
            added=self._added,
            notices=[notice for contents in opened for notice in contents.notices],
            warnings=[warning for contents in opened for warning in contents.warnings],
        )
        yield from folded.batches(progress)
        self._info, self.options_used = folded.info, [contents.options for contents in opened]

    def small_batches(self) -> Generator[pa.RecordBatch, None, None]:
        """Batches up to a size cap, for a caller that keeps every row. A compressed file's size is no guide."""
        size = 0
        for batch in self.batches(SILENT):
            if (size := size + batch.nbytes) > _SMALL_BYTES:
                raise InputError(f"{self._label} unpacks to over {_SMALL_BYTES >> 20} MB. Is it the right file?")
            yield batch


def _rows_of(file: InputFile, table: FileTable, progress: Progress) -> FileRows:
    def batches() -> Generator[pa.RecordBatch, None, None]:
        yield from table.batches()
        _refuse_ragged(file, table)

    def info() -> SourceInfo:
        notices = list(table.notices)
        if table.ragged.count:
            notices.append(f"Set aside {table.ragged.describe('row')} with more fields than the header.")
        return SourceInfo(
            label=file.name,
            kind=table.kind,
            columns=[SourceColumn(name=name) for name in table.names],
            number_columns=list(table.number_names),
            rows_set_aside=table.ragged.count,
            notices=notices,
            warnings=table.warnings,
        )

    table.scan_columns(progress)
    return FileRows(file.name, table.names, batches, info)


def _refuse_ragged(file: InputFile, table: FileTable) -> None:
    if table.ragged.count and not table.options.set_aside_ragged:
        raise InputError(
            f"{file.name} has {table.ragged.describe('row')} with more fields than the header. Usually a value holds "
            "the separator and is not in quotes. Fix the file, or set the ragged rows aside."
        )
