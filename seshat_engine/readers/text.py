"""A text file as blocks of whole lines, in UTF-8."""

import codecs
from collections.abc import Generator, Iterator
from typing import BinaryIO

from seshat_engine import limits
from seshat_engine.errors import InputError
from seshat_engine.plurals import counted
from seshat_engine.readers.encodings import declared_encoding, guess_encoding, known_encoding
from seshat_engine.readers.inputs import InputFile

_BLOCK_BYTES = 2**20
_CELLS_IN_LONGEST_LINE = 4
_CONTROL_BYTES = bytes([*range(1, 9), *range(14, 26)])


def count_lines(text: bytes) -> int:
    if b"\r" not in text:
        return text.count(b"\n")
    return text.count(b"\n") + text.count(b"\r") - text.count(b"\r\n")


def longest_line() -> int:
    return _CELLS_IN_LONGEST_LINE * limits.CELL_BYTES.value


class TextFile:
    def __init__(self, file: InputFile, encoding: str | None) -> None:
        self._file = file
        # It stays None for as long as the file is plain ASCII: the first accent may come after a million rows.
        self.encoding = known_encoding(encoding) if encoding else None
        self._is_guessed = False
        self._nul_bytes = 0
        self._line = 1

    @property
    def notices(self) -> list[str]:
        notices = []
        if self._is_guessed and self.encoding != "utf-8":
            notices.append(
                f"The text is not UTF-8 and was read as {self.encoding}. If it looks wrong, set the encoding."
            )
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
        self.encoding = self.encoding or declared_encoding(stream.read(4096))
        stream.seek(0)
        decoder = None
        while chunk := stream.read(_BLOCK_BYTES):
            if self.encoding is None and not chunk.isascii():
                position = stream.tell()
                self.encoding, self._is_guessed = guess_encoding(chunk + stream.read(_BLOCK_BYTES) + b"\n"), True
                stream.seek(position)
            if self.encoding is None:
                yield chunk
                continue
            decoder = decoder or codecs.getincrementaldecoder(self.encoding)()
            yield self._decode(decoder, chunk)
        if decoder:
            yield self._decode(decoder, b"")
        self.encoding = self.encoding or "utf-8"

    def _decode(self, decoder: codecs.IncrementalDecoder, chunk: bytes) -> bytes:
        try:
            text = decoder.decode(chunk, final=not chunk)
            return chunk if self.encoding == "utf-8" else text.encode()
        except UnicodeError as error:
            if not str(self.encoding).startswith(("utf-16", "utf-32")):
                self._refuse_binary(chunk)
            before = chunk[: getattr(error, "start", 0)]
            raise InputError(
                f"Line {self._line + count_lines(before)} of {self._file.name} is not valid {self.encoding}. "
                "The file may mix encodings or be cut short. Save it again as UTF-8, or set the encoding."
            ) from None
