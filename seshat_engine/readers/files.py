"""Previews a file, and combines several files into one table by matching their headers."""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing

import pyarrow as pa

from seshat_engine import limits
from seshat_engine.errors import InputError
from seshat_engine.progress import SILENT, Progress
from seshat_engine.readers.batching import even_batches, text_batch
from seshat_engine.readers.contents import FileContents, open_file
from seshat_engine.readers.formats import FileTable
from seshat_engine.readers.inputs import InputFile, ReadOptions
from seshat_engine.readers.table import GridTable, TableLayout
from seshat_engine.record import Record
from seshat_engine.source import SourceColumn, SourceInfo, SourceKind, SourcePart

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
        layout=grid.layout if grid else None,
    )


class FileSource:
    def __init__(self, files: Sequence[tuple[InputFile, ReadOptions]]) -> None:
        if not files:
            raise InputError("Choose at least one file.")
        self._files = files
        self._label = files[0][0].name + (f" and {len(files) - 1} more" if len(files) > 1 else "")
        self._info: SourceInfo | None = None
        self.options_used: list[ReadOptions] = []  # for each file, once the batches have been read

    @property
    def info(self) -> SourceInfo:
        if self._info is None:
            raise RuntimeError("A file's info is known only once its batches have been read.")
        return self._info

    def batches(self, progress: Progress) -> Iterator[pa.RecordBatch]:
        return even_batches(self._combined(progress), self._label)

    def small_batches(self) -> Generator[pa.RecordBatch, None, None]:
        """Batches up to a size cap, for a caller that keeps every row. A compressed file's size is no guide."""
        size = 0
        for batch in self.batches(SILENT):
            if (size := size + batch.nbytes) > _SMALL_BYTES:
                raise InputError(f"{self._label} unpacks to over {_SMALL_BYTES >> 20} MB. Is it the right file?")
            yield batch

    def _combined(self, progress: Progress) -> Iterator[pa.RecordBatch]:
        opened = [open_file(file, options, progress) for file, options in self._files]
        files, tables = zip(*(part for contents in opened for part in contents.tables), strict=True)
        for table in tables:
            table.scan_columns(progress)
        names, layouts = self._combine_headers(files, tables)
        parts, done = [], 0
        for file, table, layout in zip(files, tables, layouts, strict=True):
            start = done
            with closing(table.batches()) as batches:
                for batch in batches:
                    done += batch.num_rows
                    progress.report("Reading rows", done)
                    columns, absent = dict(zip(layout, batch.columns, strict=True)), pa.nulls(len(batch), pa.string())
                    yield text_batch([columns.get(name, absent) for name in names])
            _refuse_ragged(file, table)
            missing = [name for name in names if name not in layout]
            parts.append(SourcePart(name=file.name, row_count=done - start, absent_columns=missing))
        self._info = self._describe(opened, layouts, names, parts)
        self.options_used = [contents.options for contents in opened]

    def _combine_headers(
        self, files: Sequence[InputFile], tables: Sequence[FileTable]
    ) -> tuple[list[str], list[list[str]]]:
        """All columns in order of first appearance, and each file's columns under those names."""
        names: list[str] = []
        layouts = []
        for file, table in zip(files, tables, strict=True):
            layout = _match_names(table.names, names)
            if names and set(names).isdisjoint(layout):
                raise InputError(
                    f"{file.name} has no column in common with the files before it. Add it as its own table."
                )
            names = list(dict.fromkeys(names + layout))
            layouts.append(layout)
        limits.COLUMNS.check(len(names), self._label)
        return names, layouts

    def _describe(
        self, opened: list[FileContents], layouts: list[list[str]], names: list[str], parts: list[SourcePart]
    ) -> SourceInfo:
        tables = [table for contents in opened for _, table in contents.tables]
        written_as_text = {
            name
            for table, layout in zip(tables, layouts, strict=True)
            for own_name, name in zip(table.names, layout, strict=True)
            if own_name not in table.number_names
        }
        notices = [notice for contents in opened for notice in contents.notices]
        warnings = [warning for contents in opened for warning in contents.warnings]
        for table, part in zip(tables, parts, strict=True):
            own = list(table.notices)
            if table.ragged.count:
                own.append(f"Set aside {table.ragged.describe('row')} with more fields than the header.")
            if respelled := [name for name in table.names if name not in names]:
                own.append(f"Matched despite letter case or spacing: {', '.join(respelled)}.")
            if part.absent_columns:
                own.append(f"These columns are absent, so its rows are blank there: {', '.join(part.absent_columns)}.")
            prefix = f"{part.name}: " if len(parts) > 1 else ""
            notices += [prefix + notice for notice in own]
            warnings += [prefix + warning for warning in table.warnings]
        return SourceInfo(
            label=self._label,
            kind=tables[0].kind,
            columns=[SourceColumn(name=name) for name in names],
            parts=parts,
            number_columns=[name for name in names if name not in written_as_text],
            rows_set_aside=sum(table.ragged.count for table in tables),
            notices=notices,
            warnings=warnings,
        )


def _match_names(own: list[str], known: list[str]) -> list[str]:
    """`QTY` joins an earlier file's `Qty`, unless either side has two names that it could be."""

    def loose(name: str) -> str:
        return "".join(name.casefold().split())

    uses = Counter(map(loose, own)) + Counter(map(loose, known))
    earlier = {loose(name): name for name in known if uses[loose(name)] == 2}
    return [earlier.get(loose(name), name) for name in own]


def _refuse_ragged(file: InputFile, table: FileTable) -> None:
    if table.ragged.count and not table.options.set_aside_ragged:
        raise InputError(
            f"{file.name} has {table.ragged.describe('row')} with more fields than the header. Usually a value holds "
            "the separator and is not in quotes. Fix the file, or set the ragged rows aside."
        )
