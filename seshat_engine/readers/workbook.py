"""Reads xlsx, xls and ods workbooks.

The parser holds a whole sheet as a full rectangle, which a small file can make gigabytes large, and it aborts its
process when memory runs out. So it runs in a process of its own, under a memory limit, fed through a pipe.
"""

import io
import json
import lzma
import shutil
import subprocess
import sys
import zipfile
import zlib
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, BinaryIO

import pyarrow as pa

from seshat_engine import limits
from seshat_engine.errors import InputError
from seshat_engine.progress import Progress
from seshat_engine.readers.grid import FileRow, RowBlock
from seshat_engine.readers.inputs import InputFile, ReadOptions
from seshat_engine.source import SourceKind

_PARSER = Path(__file__).with_name("workbook_parser.py")
# Far beyond what the XML of real sheets reaches.
_BOMB_RATIO, _BOMB_BYTES = 200, 64 * 2**20


class Sheet:
    kind: SourceKind = "excel"

    def __init__(self, file: InputFile, options: ReadOptions, progress: Progress) -> None:
        self._name, self._progress = file.name, progress
        self._chunks: list[tuple[bytes, int]] = []
        with file.opened() as stream:
            if stream.read(2) == b"PK":
                _check_archive(stream, file.name)
            summary = self._parse(stream, options.sheet)
        self.sheets: list[str] = summary["sheets"]
        self.notices: list[str] = summary["notices"]
        self.warnings: list[str] = summary["warnings"]
        self.options = options.model_copy(update={"sheet": summary["sheet"]})

    def pieces(self) -> Generator[FileRow | RowBlock, None, None]:
        for packed, size in self._chunks:
            for line, cells in json.loads(pa.decompress(packed, size, "lz4", asbytes=True)):
                yield FileRow(line, cells)

    def _parse(self, stream: BinaryIO, sheet: str | None) -> dict[str, Any]:
        request = json.dumps({"sheet": sheet, "memory": limits.WORKBOOK_MEMORY.value})
        size = stream.seek(0, io.SEEK_END)
        stream.seek(0)
        command = [sys.executable, "-P", str(_PARSER)]
        # Its own error output could quote a cell.
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as parser:
            assert parser.stdin
            assert parser.stdout
            try:
                with suppress(BrokenPipeError), parser.stdin:
                    parser.stdin.write(f"{request}\n".encode())
                    shutil.copyfileobj(stream, parser.stdin)
                return self._receive(parser.stdout, max(_BOMB_BYTES, _BOMB_RATIO * size))
            finally:
                parser.kill()

    def _receive(self, replies: IO[bytes], room: int) -> dict[str, Any]:
        """Reads the parser's rows, then its summary. Rows are kept compressed, since they are read more than once."""
        while reply := replies.readline(room + 1):
            if (room := room - len(reply)) < 0:  # cells can share one long text, which the archive's sizes do not show
                raise _zip_bomb_error(self._name)
            self._progress.report("Opening the workbook")
            if reply.startswith(b"["):
                self._chunks.append((pa.compress(reply, "lz4", asbytes=True), len(reply)))
                continue
            summary: dict[str, Any] = json.loads(reply)
            if "refusal" in summary:
                raise InputError(f"{self._name} {summary['refusal']}")
            return summary
        raise InputError(
            f"{self._name} is damaged, or needs more than {limits.WORKBOOK_MEMORY.value:,} bytes of memory. Delete any "
            f"stray cells far from the table, save it as CSV, or raise {limits.WORKBOOK_MEMORY.variable}."
        )


def _check_archive(stream: BinaryIO, name: str) -> None:
    try:
        with zipfile.ZipFile(stream) as archive:
            _check_members(archive.infolist(), name)
            # The sizes above are only claims. A member that is larger than it says fails its checksum here.
            is_intact = archive.testzip() is None
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError):
        is_intact = False
    if not is_intact:
        raise InputError(f"{name} is damaged or cut short. Save it again.")


def _check_members(members: list[zipfile.ZipInfo], name: str) -> None:
    if not any(member.filename.lower().startswith(("xl/", "xl\\", "content.xml")) for member in members):
        raise InputError(f"{name} is a zip archive or a document, not a workbook. Unpack the table from it.")
    limits.UNZIPPED_BYTES.check(sum(member.file_size for member in members), name)
    if sum(one.file_size for one in members if one.file_size > _BOMB_RATIO * one.compress_size) > _BOMB_BYTES:
        raise _zip_bomb_error(name)


def _zip_bomb_error(name: str) -> InputError:
    return InputError(f"{name} grows over {_BOMB_RATIO} times when unzipped, as a zip bomb does. Save it as CSV.")
