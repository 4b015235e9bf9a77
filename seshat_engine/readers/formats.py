"""Tells a file's format from its content, and opens the table in it."""

import json
import re
from collections.abc import Generator
from typing import Protocol

import pyarrow as pa

from seshat_engine.errors import InputError
from seshat_engine.progress import Progress
from seshat_engine.readers.delimited import DelimitedFile
from seshat_engine.readers.inputs import InputFile, ReadOptions
from seshat_engine.readers.json_table import JsonTable
from seshat_engine.readers.json_values import GAP
from seshat_engine.readers.line_counts import LineNumbers
from seshat_engine.readers.parquet import ParquetTable
from seshat_engine.readers.table import GridTable
from seshat_engine.readers.unpacking import GZIP_START, ZIP_STARTS, in_memory, is_workbook, start_of
from seshat_engine.readers.workbook import Sheet, SheetTable, WorkbookSyntax
from seshat_engine.source import SourceKind

_XLS_START = b"\xd0\xcf\x11\xe0"
_OTHER_FORMATS = {
    rb"BZh[1-9]1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "is compressed, and not gz or zip. Unpack it first",
    rb"(?s).{257}ustar(\x00|  \x00)": "is a tar archive. Unpack it first, or zip its files",
    rb"%PDF-": "is a PDF. Export the table as CSV or xlsx",
}
# A header such as `[Date],[Net]` or `<DATE>,<OPEN>` must match none of these.
_RECORD = r'\{\s*("([^"\\]|\\.)*"\s*:|\}\s*([\]{]|,\s*\{|$))'
_JSON = rf'{GAP}((\[\s*)?{_RECORD}|\[\s*\]\s*$|\[\s*\[\s*["0-9])'
_MARKUP: dict[WorkbookSyntax, str] = {
    "spreadsheetml": r"(?s)\s*(<[?!].*)?<(\w+:)?Workbook\s[^>]*urn:schemas-microsoft-com:office:spreadsheet",
    "html": r"\s*<(\?xml|!doctype|html|table|meta|head|body|style)\b",
    "mhtml": r"\s*([\w-]+:.*\n([ \t].*\n)*)*MIME-Version: *1\.0",
}


class FileTable(Protocol):
    kind: SourceKind
    sheets: list[str]

    @property
    def number_names(self) -> set[str]: ...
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
    start = start_of(file)
    if start.startswith((*ZIP_STARTS, _XLS_START)):
        file = in_memory(file)
        if start.startswith(_XLS_START) or is_workbook(file):
            return SheetTable(file.name, Sheet(file, "binary", options, progress))
    if start.startswith((*ZIP_STARTS, GZIP_START)):
        raise InputError(f"{file.name} is an archive inside an archive. Unpack the outer one first.")
    if re.match(rb"PAR[1E][\x00-\x08\x0e-\x1f]", start):
        return ParquetTable(in_memory(file), options)
    for mark, advice in _OTHER_FORMATS.items():
        if re.match(mark, start):
            raise InputError(f"{file.name} {advice}.")
    text = start.decode(json.detect_encoding(start), "ignore")  # enough to see the signs, which are ASCII
    if re.match(_JSON, text):
        return JsonTable(file, options, progress)
    for syntax, pattern in _MARKUP.items():
        if re.match(pattern, text, re.IGNORECASE):
            return SheetTable(file.name, Sheet(in_memory(file), syntax, options, progress))
    if _has_html_table(text):
        return SheetTable(file.name, Sheet(in_memory(file), "html", options, progress))
    return GridTable(file.name, DelimitedFile(file, options))


def _has_html_table(text: str) -> bool:
    """Whether a table comes after a title, rather than in a field of delimited text."""
    if not (table := re.search(r"<table\b[^<>]*>\s*<", text, re.IGNORECASE)):
        return False
    before = re.sub(r"(?is)<(style|script)\b.*?(</\1>|\Z)|<[^<>]*>", "", text[: table.start()])
    if before.count('"') % 2 and re.search(r'(?m)(^|[,;|\t])"', before):
        return False
    first_line = text.lstrip().partition("\n")[0]
    if re.search(r"(?i)<table|(<br ?/?>|</(p|div|h[1-6])>)\s*$", first_line):
        return True
    if first_line.startswith("<"):
        return not re.search(r"\S[,;|\t]", before.rpartition("\n")[2])
    # Under a bare word, a table that fits on its line is the value of a single column.
    return not re.search(r"[,;|\t]", first_line) and "</table" not in text[table.start() :].partition("\n")[0].lower()
