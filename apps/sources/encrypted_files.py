"""Files encrypted in blocks, so that a reader can seek in them (a workbook is a zip) and no plain copy is made."""

import io
from pathlib import Path
from typing import IO, TYPE_CHECKING, BinaryIO

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from seshat_engine.errors import InputError

if TYPE_CHECKING:
    from typing_extensions import Buffer

_BLOCK, _TAG = 256 * 1024, 16
_DAMAGED = "The stored upload is missing or damaged. Upload the file again."


class EncryptingWriter:
    """`key` must be new: a block's number is its nonce."""

    def __init__(self, file: IO[bytes], key: bytes) -> None:
        self._file, self._cipher = file, AESGCM(key)
        self._pending, self._blocks = bytearray(), 0

    def write(self, content: bytes) -> None:
        self._pending += content
        while len(self._pending) >= _BLOCK:
            self._write_block()

    def finish(self) -> None:
        if self._pending:
            self._write_block()
        self._file.flush()

    def _write_block(self) -> None:
        self._file.write(self._cipher.encrypt(_nonce(self._blocks), bytes(self._pending[:_BLOCK]), None))
        del self._pending[:_BLOCK]
        self._blocks += 1


def open_encrypted(path: Path, key: bytes, size: int) -> BinaryIO:
    try:
        return io.BufferedReader(_DecryptingReader(path.open("rb"), key, size), _BLOCK)
    except FileNotFoundError:
        raise InputError(_DAMAGED) from None


class _DecryptingReader(io.RawIOBase):
    def __init__(self, file: BinaryIO, key: bytes, size: int) -> None:
        self._file, self._cipher, self._size, self._position = file, AESGCM(key), size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        start = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}[whence]
        if start + offset < 0:
            raise OSError("Cannot seek before the start of the file.")
        self._position = start + offset
        return self._position

    def readinto(self, buffer: "Buffer") -> int:
        if self._position >= self._size:
            return 0
        block, skip = divmod(self._position, _BLOCK)
        self._file.seek(block * (_BLOCK + _TAG))
        try:
            plain = self._cipher.decrypt(_nonce(block), self._file.read(_BLOCK + _TAG), None)
        except InvalidTag:
            raise InputError(_DAMAGED) from None
        target = memoryview(buffer).cast("B")
        part = plain[skip : skip + len(target)]
        target[: len(part)] = part
        self._position += len(part)
        return len(part)

    def close(self) -> None:
        self._file.close()
        super().close()


def _nonce(block: int) -> bytes:
    return block.to_bytes(12)
