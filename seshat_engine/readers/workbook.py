"""Reads workbooks: xlsx, xls and ods, and the HTML, MHTML and SpreadsheetML that systems save as `.xls`.

The parser holds a whole sheet as a full rectangle, which a small file can make gigabytes large, and it aborts its
process when memory runs out. So it runs in a process of its own, under a memory limit, fed through a pipe.
"""

import io
import json
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, BinaryIO, Literal

import pyarrow as pa

from seshat_engine import limits
from seshat_engine.errors import InputError
from seshat_engine.plurals import join_names
from seshat_engine.progress import Progress
from seshat_engine.readers.grid import FileRow, RowBlock
from seshat_engine.readers.inputs import InputFile, ReadOptions
from seshat_engine.readers.line_counts import LineNumbers
from seshat_engine.readers.parsed_sheet import MergedCell
from seshat_engine.readers.table import GridTable
from seshat_engine.readers.unpacking import bomb_error, check_zipped_workbook, most_unpacked
from seshat_engine.source import SourceKind

WorkbookSyntax = Literal["binary", "html", "mhtml", "spreadsheetml"]

_PARSER = [sys.executable, "-m", "seshat_engine.readers.workbook_parser"]
_IMPORT_ROOT = Path(__file__).parents[2]  # `-m` imports from the working folder, which must not be the user's


class Sheet:
    def __init__(self, file: InputFile, syntax: WorkbookSyntax, options: ReadOptions, progress: Progress) -> None:
        self.kind: SourceKind = "html" if syntax in ("html", "mhtml") else "excel"
        self._name, self._progress = file.name, progress
        self._chunks: list[tuple[bytes, int]] = []
        self._filled: dict[int, list[MergedCell]] = defaultdict(list)  # by line
        wanted = {
            "syntax": syntax,
            "sheet": options.sheet,
            "encoding": options.encoding,
            "code_pages": options.code_pages,
        }
        with file.opened() as stream:
            if stream.read(2) == b"PK":
                check_zipped_workbook(stream, file.name)
            summary = self._parse(stream, wanted)
        self.sheets: list[str] = summary["sheets"]
        self.notices: list[str] = summary["notices"]
        self.warnings: list[str] = summary["warnings"]
        self.options = options.model_copy(update={"sheet": summary["sheet"], "encoding": summary.get("encoding")})
        self.has_merged: bool = summary["has_merged"]
        self.merged_down = sorted(MergedCell(*cell) for cell in summary["merged_down"])
        self.mixed_currencies: dict[int, list[str]] = dict(summary["currencies"])

    def fill(self, merged: list[MergedCell]) -> None:
        """Has each of these cells give its value to the rows below it. An empty row stays empty."""
        for cell in merged:
            self._filled[cell.line].append(cell)

    def pieces(self) -> Generator[FileRow | RowBlock, None, None]:
        above: dict[int, tuple[str, int]] = {}  # by place: a merged cell's value, and its last line
        for packed, size in self._chunks:
            for line, cells in json.loads(pa.decompress(packed, size, "lz4", asbytes=True)):
                if self._filled and cells:
                    above = {place: cell for place, cell in above.items() if cell[1] >= line}
                    for place, (text, _) in above.items():
                        cells[place] = cells[place] or text
                    starting = (one for one in self._filled.get(line, ()) if one.place < len(cells))
                    above |= {one.place: (cells[one.place], one.last_line) for one in starting}
                yield FileRow(line, cells)

    def _parse(self, stream: BinaryIO, wanted: dict[str, Any]) -> dict[str, Any]:
        request = json.dumps({**wanted, "name": self._name, "memory": limits.WORKBOOK_MEMORY.value})
        size = stream.seek(0, io.SEEK_END)
        stream.seek(0)
        # Its own error output could quote a cell.
        with subprocess.Popen(
            _PARSER, cwd=_IMPORT_ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as parser:
            assert parser.stdin
            assert parser.stdout
            try:
                with suppress(BrokenPipeError), parser.stdin:
                    parser.stdin.write(f"{request}\n".encode())
                    shutil.copyfileobj(stream, parser.stdin)
                return self._receive(parser.stdout, most_unpacked(size))
            finally:
                parser.kill()

    def _receive(self, replies: IO[bytes], room: int) -> dict[str, Any]:
        """Reads the parser's rows, then its summary. Rows are kept compressed, since they are read more than once."""
        while reply := replies.readline(room + 1):
            if (room := room - len(reply)) < 0:  # cells can share one long text, which the archive's sizes do not show
                raise bomb_error(self._name)
            self._progress.report("Opening the workbook")
            if reply.startswith(b"["):
                self._chunks.append((pa.compress(reply, "lz4", asbytes=True), len(reply)))
                continue
            summary: dict[str, Any] = json.loads(reply)
            if "refusal" in summary:
                raise InputError(summary["refusal"])
            return summary
        raise InputError(
            f"{self._name} is damaged, or needs more than {limits.WORKBOOK_MEMORY.value:,} bytes of memory. Delete any "
            f"stray cells far from the table, save it as CSV, or raise {limits.WORKBOOK_MEMORY.variable}."
        )


class SheetTable(GridTable):
    """Adds what can be done or said about a sheet's cells only once its header is known."""

    def __init__(self, name: str, sheet: Sheet) -> None:
        super().__init__(name, sheet)
        merged = [cell for cell in sheet.merged_down if cell.line > (self.options.header_row or 0)]
        lines = LineNumbers()
        lines.add_many(len(merged), dict.fromkeys(cell.line for cell in merged))
        if merged and sheet.options.fill_merged:
            sheet.fill(merged)
            super().__init__(name, sheet)  # the layout is judged again, now that the rows have no such gaps
            sheet.notices.append(f"Gave the value of {lines.describe('merged cell')} to each row that it spans.")
        elif merged:
            sheet.warnings.append(
                f"Found {lines.describe('cell')} merged over several rows. Only the first row has the value, and the "
                "others are blank. If it belongs to each of them, fill merged cells."
            )
        elif sheet.has_merged:
            sheet.notices.append(
                "The sheet has merged cells. Each value lands in the first of its cells; the rest are blank."
            )
        for place, currencies in sheet.mixed_currencies.items():
            sheet.warnings.extend(
                f"The cells of {column} are formatted in several currencies: {join_names(currencies)}. Each landed "
                "with its currency, since they cannot be added up as they are."
                for column in self._names[place : place + 1]
            )
