"""Tells a file's format from its content, and opens the table in it."""

import re
from collections.abc import Generator
from typing import Protocol

import pyarrow as pa

from seshat_engine.errors import InputError
from seshat_engine.progress import Progress
from seshat_engine.readers.delimited import DelimitedFile
from seshat_engine.readers.inputs import InputFile, ReadOptions
from seshat_engine.readers.line_counts import LineNumbers
from seshat_engine.readers.parquet import ParquetTable
from seshat_engine.readers.table import GridTable
from seshat_engine.readers.workbook import Sheet
from seshat_engine.source import SourceKind

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_FORMATS = {
    rb"\x1f\x8b|BZh[1-9]1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "is compressed. Unpack it first",
    rb"%PDF-": "is a PDF. Export the table as CSV or xlsx",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table|meta|head)": "is HTML or XML. Save it again as xlsx or CSV",
    rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"[^"]*"\s*:': "is JSON. Export the table as CSV or Parquet",
}


class FileTable(Protocol):
    kind: SourceKind
    sheets: list[str]
    number_names: set[str]

    @property
    def names(self) -> list[str]: ...
    @property
    def options(self) -> ReadOptions: ...
    @property
    def ragged(self) -> LineNumbers: ...
    @property
    def notices(self) -> list[str]: ...
    @property
    def warnings(self) -> list[str]: ...
    def scan_columns(self, progress: Progress) -> None: ...
    def batches(self) -> Generator[pa.RecordBatch, None, None]: ...


def open_table(file: InputFile, options: ReadOptions, progress: Progress) -> FileTable:
    """The content decides the format: exports named .xls are often plain text."""
    with file.opened() as stream:
        start = stream.read(512)
    if start.startswith(_WORKBOOK_SIGNATURES):
        return GridTable(file.name, Sheet(file, options, progress))
    if re.match(rb"PAR[1E][\x00-\x08\x0e-\x1f]", start):
        return ParquetTable(file, options)
    for mark, advice in _OTHER_FORMATS.items():
        if re.match(mark, start):
            raise InputError(f"{file.name} {advice}.")
    return GridTable(file.name, DelimitedFile(file, options))
