"""A text file as blocks of whole lines, in UTF-8."""

import codecs
import itertools
import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from typing import BinaryIO

from seshat_engine import limits
from seshat_engine.errors import InputError
from seshat_engine.plurals import counted
from seshat_engine.readers.inputs import InputFile

_BLOCK_BYTES = 2**20
_CELLS_IN_LONGEST_LINE = 4
_CONTROL_BYTES = bytes([*range(1, 9), *range(14, 26)])
_SEPARATORS_AS_LINE_ENDS = bytes.maketrans(b",;\t\x1f", b"\n\n\n\n")  # not the bar: it can be half of a Chinese letter
_BYTES_JUDGED = 2**14
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
_WIDE = ("utf-16", "utf-32")
_SETTING = "SESHAT_WEB_ENCODINGS"
# One for each script, and Turkish. Each further Latin one takes files from cp1252: with cp1250, a £ is a Polish Ł.
_USUAL_CODE_PAGES = "cp1252,cp1254,cp1251,cp1253,cp1255,cp1256,cp874,cp932,gb18030,cp949"


def count_lines(text: bytes) -> int:
    if b"\r" not in text:
        return text.count(b"\n")
    return text.count(b"\n") + text.count(b"\r") - text.count(b"\r\n")


def longest_line() -> int:
    return _CELLS_IN_LONGEST_LINE * limits.CELL_BYTES.value


def is_unicode(encoding: str) -> bool:
    return encoding.startswith("utf-")


def guess_encoding(content: bytes, code_pages: Sequence[str] = ()) -> str | None:
    """Picks a form of Unicode or one of the code pages, by default those of the setting. None if it is not text."""
    import chardet  # slow to load, and plain ASCII never needs it

    code_pages = code_pages or os.environ.get(_SETTING, "").replace(",", " ").split() or _USUAL_CODE_PAGES.split(",")
    if b"\0" not in content:  # UTF-16 cannot be cut up by bytes
        # The library judges only the start of what it is given, and in a table that may hold no accent at all. The
        # first names in the header stay, because with no plain word beside it `café` is taken for Thai.
        cells = content.translate(_SEPARATORS_AS_LINE_ENDS).splitlines(keepends=True)
        content = b"".join([*cells[:3], *itertools.filterfalse(bytes.isascii, cells[3:])])
    try:
        found = chardet.detect(
            content,
            max_bytes=_BYTES_JUDGED,
            include_encodings=["ascii", *_UNICODE, *code_pages],
            no_match_encoding=code_pages[0],
            compat_names=False,
        )["encoding"]
    except ValueError:
        raise InputError(
            f"Not all of {', '.join(code_pages)} can be detected. Set the encoding, or correct {_SETTING}."
        ) from None
    return "utf-8" if found in ("ascii", "utf-8-sig") else found


def guess_warnings(encoding: str | None) -> list[str]:
    """Announces a guessed code page where there is no option to correct it."""
    if encoding is None or is_unicode(encoding):
        return []
    return [f"The text is not UTF-8 and was read as {encoding}. If it looks wrong, save it as UTF-8."]


def decode_document(content: bytes, name: str) -> tuple[str, list[str]]:
    """The text of a small file that is no table, such as a map, and a warning if its code page was guessed."""
    if encoding := guess_encoding(content):
        with suppress(UnicodeError):
            return content.decode(encoding).removeprefix("\ufeff"), guess_warnings(encoding)
    raise InputError(f"{name} is not UTF-8 text, and its encoding is unclear. Check the file, and save it as UTF-8.")


def _known_encoding(name: str) -> str:
    try:
        b"\0\0\0\0".decode(name, "replace")
        return codecs.lookup(name).name
    except (LookupError, ValueError):
        raise InputError(f'"{name}" is not a known encoding. Try utf-8, utf-16 or cp1252.') from None


class TextFile:
    def __init__(self, file: InputFile, encoding: str | None, code_pages: Sequence[str] = ()) -> None:
        self._file, self._code_pages = file, code_pages
        # It stays None for as long as the file is plain ASCII: the first accent may come after a million rows.
        self.encoding = _known_encoding(encoding) if encoding else None
        self._is_guessed = False
        self._nul_bytes = 0
        self._line = 1

    @property
    def notices(self) -> list[str]:
        notices = []
        if self._is_guessed and self.encoding and self.encoding not in ("utf-8", *_WIDE):
            notices.append(
                f"The text is not UTF-8 and was read as {self.encoding}. If it looks wrong, set the encoding."
            )
            if self.encoding in self._code_pages:
                notices.append(f"An earlier upload to this table was read as {self.encoding} too.")
        if self._nul_bytes:
            notices.append(f"Removed {counted(self._nul_bytes, 'NUL character')}, which PostgreSQL cannot store.")
        return notices

    def blocks(self) -> Generator[bytes, None, None]:
        """Yields blocks of whole lines. The last block is never short, so a footer is never split."""
        self._nul_bytes, self._line = 0, 1
        held = rest = b""
        earlier_nuls = 0  # those of the unfinished line count toward its length, or a file of zeros would never end
        with self._file.opened() as stream:
            for chunk in self._chunks(stream):
                rest += chunk
                # A CR at the very end may be half of a CRLF.
                cut = max(rest.rfind(b"\n"), rest.rfind(b"\r", 0, -1)) + 1
                earlier_nuls = self._nul_bytes if cut else earlier_nuls
                if len(rest) - cut + self._nul_bytes - earlier_nuls > longest_line():
                    raise limits.CELL_BYTES.refusal(f"The length of line {self._line} of {self._file.name}")
                if held and len(rest) >= _BLOCK_BYTES // 2 and cut:
                    yield held
                    held = b""
                held, rest = held + rest[:cut], rest[cut:]
        if last := (held + rest).removesuffix(b"\x1a"):  # the end mark of old DOS programs
            yield last if last.endswith((b"\n", b"\r")) else last + b"\n"

    def _chunks(self, stream: BinaryIO) -> Iterator[bytes]:
        for number, chunk in enumerate(self._decoded(stream)):
            if number == 0:
                chunk = self._first_chunk(chunk)
            if b"\0" in chunk:
                self._nul_bytes += chunk.count(0)
                chunk = chunk.replace(b"\0", b"")
            self._line += chunk.count(b"\n") or chunk.count(b"\r")
            yield chunk

    def _first_chunk(self, chunk: bytes) -> bytes:
        while chunk.startswith(codecs.BOM_UTF8):
            chunk = chunk.removeprefix(codecs.BOM_UTF8)
        self._refuse_binary(chunk)
        return chunk

    def _refuse_binary(self, chunk: bytes) -> None:
        if len(chunk) - len(chunk.translate(None, _CONTROL_BYTES)) > max(2, len(chunk) / 50):
            raise InputError(f"{self._file.name} is not a text file, a workbook or Parquet. Export the table as CSV.")

    def _decoded(self, stream: BinaryIO) -> Iterator[bytes]:
        decoder, start = None, b""
        for number, chunk in enumerate(iter(lambda: stream.read(_BLOCK_BYTES), b"")):
            if self.encoding is None and (not chunk.isascii() or (number == 0 and b"\0" in chunk)):
                self._guess(start, chunk, stream)
            start = start or chunk[:200]
            if self.encoding is None:
                yield chunk
                continue
            decoder = decoder or codecs.getincrementaldecoder(self.encoding)()
            yield self._decode(decoder, chunk)
        if decoder:
            yield self._decode(decoder, b"")
        self.encoding = self.encoding or "utf-8"

    def _guess(self, start: bytes, chunk: bytes, stream: BinaryIO) -> None:
        """Guesses from this chunk and the next. `start` is the file's, if ASCII came before this chunk."""
        position = stream.tell()
        sample = chunk + stream.read(_BLOCK_BYTES)
        stream.seek(position)
        found = guess_encoding((start + sample).replace(b"\0", b"") if start else sample, self._code_pages)
        if chunk.isascii() and not str(found).startswith(_WIDE):
            return  # stray NULs say nothing about accents that are still to come
        if found is None:
            self._refuse_binary(chunk)
            raise InputError(f"The encoding of {self._file.name} is unclear. Set it, or save the file as UTF-8.")
        self.encoding, self._is_guessed = found, True

    def _decode(self, decoder: codecs.IncrementalDecoder, chunk: bytes) -> bytes:
        try:
            text = decoder.decode(chunk, final=not chunk)
            return chunk if self.encoding == "utf-8" else text.encode()
        except UnicodeError as error:
            if not str(self.encoding).startswith(_WIDE):
                self._refuse_binary(chunk)
            before = chunk[: getattr(error, "start", 0)]
            raise InputError(
                f"Line {self._line + count_lines(before)} of {self._file.name} is not valid {self.encoding}. "
                "The file may mix encodings or be cut short. Save it again as UTF-8, or set the encoding."
            ) from None
