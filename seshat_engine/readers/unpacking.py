"""Opens what is inside a gzip file or a zip archive, within the limits. Nothing is unpacked to disk."""

import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, BinaryIO

from seshat_engine import limits
from seshat_engine.errors import InputError
from seshat_engine.readers.inputs import InputFile

GZIP_START, ZIP_STARTS = b"\x1f\x8b", (b"PK\x03\x04", b"PK\x05\x06")
# Far beyond what real tables, or the XML of real sheets, reach.
_BOMB_RATIO, _BOMB_BYTES = 200, 64 * 2**20
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError)
_DAMAGED_DIRECTORY = (*_DAMAGE, RuntimeError, ValueError)
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_SYSTEM_FILE = re.compile(r"(^|[/\\])(__MACOSX[/\\]|\.[^./\\]|~\$|(Thumbs\.db|desktop\.ini)$)|[/\\]$", re.IGNORECASE)


class DamagedPacking(InputError):
    pass


@dataclass(frozen=True)
class PackedFile(InputFile):
    """A file inside another, which `open` opens. It is unpacked as it is read, so seeking in it is slow."""

    unpack: Callable[[BinaryIO], Any]

    @contextmanager
    def opened(self) -> Iterator[BinaryIO]:
        with super().opened() as packed:
            try:
                with self.unpack(packed) as stream:
                    yield stream
            except _DAMAGE:
                raise DamagedPacking(
                    f"{self.name} is compressed, and is damaged or cut short. Pack it again."
                ) from None


@dataclass(frozen=True)
class ZipMember:
    path: str
    size: int
    checksum: int
    file: PackedFile


class _LimitedGzip(gzip.GzipFile):
    """A gzip file does not say how large it is, so the limits are checked as it is read."""

    def __init__(self, name: str, packed: BinaryIO) -> None:
        self._name, self._room = name, most_unpacked(packed.seek(0, io.SEEK_END))
        packed.seek(0)
        super().__init__(fileobj=packed, mode="rb")

    def read(self, size: int | None = -1) -> bytes:
        if size is None or size < 0:
            return b"".join(iter(partial(self.read, 2**20), b""))
        chunk = super().read(size)
        limits.UNZIPPED_BYTES.check(self.tell(), self._name)
        if self.tell() > self._room:
            raise bomb_error(self._name)
        return chunk


def start_of(file: InputFile) -> bytes:
    with file.opened() as stream:
        return stream.read(2048)


def gunzipped(file: InputFile) -> PackedFile:
    return PackedFile(file.name, file.open, partial(_LimitedGzip, file.name))


def in_memory(file: InputFile) -> InputFile:
    """For the formats that are not read from start to end."""
    if not isinstance(file, PackedFile):
        return file
    content = io.BytesIO()
    with file.opened() as stream:
        while chunk := stream.read(2**20):  # in pieces, because an archive may understate a size
            content.write(chunk)
    return InputFile(file.name, partial(io.BytesIO, content.getvalue()))


def _zip_entries(file: InputFile) -> list[zipfile.ZipInfo]:
    with file.opened() as stream:
        try:
            with zipfile.ZipFile(stream) as archive:
                return archive.infolist()
        except _DAMAGED_DIRECTORY:
            raise _damaged_error(file.name) from None


def is_workbook(file: InputFile) -> bool:
    """Whether a zip archive is an xlsx, xlsb or ods workbook."""
    names = [entry.filename.lower().replace("\\", "/") for entry in _zip_entries(file)]
    if any(name == "content.xml" or (name.startswith("xl/") and name.endswith((".xml", ".bin"))) for name in names):
        return True
    if "[content_types].xml" in names:
        raise InputError(f"{file.name} is a document, not a workbook. Export the table as CSV or xlsx.")
    return False


def zip_members(file: InputFile) -> list[ZipMember]:
    """The files in an archive, less those that an operating system adds. `2.csv` comes before `10.csv`."""
    entries = [entry for entry in _zip_entries(file) if not _SYSTEM_FILE.search(entry.filename)]
    if not entries:
        raise InputError(f"{file.name} is a zip archive with no files in it.")
    limits.ARCHIVE_FILES.check(len(entries), file.name)
    _check_sizes(entries, file.name)
    if any(entry.flag_bits & 1 for entry in entries):
        raise InputError(f"{file.name} is protected by a password. Unpack it, or zip it again without one.")
    # Python unpacks the other methods with no bound on memory, or not at all.
    if any(entry.compress_type not in _METHODS for entry in entries):
        raise InputError(f"{file.name} is compressed by a method other than Deflate. Unpack it first.")
    entries.sort(key=lambda entry: re.sub("[0-9]+", lambda digits: digits[0].zfill(20), entry.filename.casefold()))
    return [
        ZipMember(
            one.filename,
            one.file_size,
            one.CRC,
            PackedFile(f"{file.name}/{one.filename}", file.open, partial(_open, one)),
        )
        for one in entries
    ]


def check_zipped_workbook(stream: BinaryIO, name: str) -> None:
    try:
        with zipfile.ZipFile(stream) as archive:
            _check_sizes(archive.infolist(), name)
            # The sizes above are only claims. A member that is larger than it says fails its checksum here.
            is_intact = archive.testzip() is None
    except _DAMAGED_DIRECTORY:
        is_intact = False
    if not is_intact:
        raise _damaged_error(name)


def most_unpacked(packed_size: int) -> int:
    return max(_BOMB_BYTES, _BOMB_RATIO * packed_size)


def bomb_error(name: str) -> InputError:
    return InputError(f"{name} grows over {_BOMB_RATIO} times when unzipped, as a zip bomb does. Save it as plain CSV.")


def _open(entry: zipfile.ZipInfo, packed: BinaryIO) -> Any:
    try:
        return zipfile.ZipFile(packed).open(entry)
    except _DAMAGED_DIRECTORY as error:
        raise zipfile.BadZipFile from error


def _check_sizes(entries: list[zipfile.ZipInfo], name: str) -> None:
    limits.UNZIPPED_BYTES.check(sum(entry.file_size for entry in entries), name)
    if sum(one.file_size for one in entries if one.file_size > _BOMB_RATIO * one.compress_size) > _BOMB_BYTES:
        raise bomb_error(name)


def _damaged_error(name: str) -> InputError:
    return InputError(f"{name} is damaged or cut short. Save it again.")
