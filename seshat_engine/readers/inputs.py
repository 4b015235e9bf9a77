"""An input file, and the options for reading it."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from seshat_engine import limits
from seshat_engine.errors import InputError
from seshat_engine.record import Record


@dataclass(frozen=True)
class InputFile:
    name: str
    open: Callable[[], BinaryIO]  # a new seekable stream at each call

    @classmethod
    def at(cls, path: Path) -> "InputFile":
        # A name that is not valid UTF-8 could not be stored.
        return cls(path.name.encode(errors="replace").decode() or str(path), lambda: path.open("rb"))

    @contextmanager
    def opened(self) -> Iterator[BinaryIO]:
        try:
            with self.open() as stream:
                if not stream.seekable():
                    raise InputError(f"{self.name} is a pipe, which can be read only once. Save it to a file first.")
                limits.FILE_BYTES.check(stream.seek(0, io.SEEK_END), self.name)
                stream.seek(0)
                yield stream
        except OSError as error:
            raise InputError(f"Cannot read {self.name}: {error.strerror or 'it is damaged'}.") from None


class ReadOptions(Record):
    """None means: detect it. Options that do not apply to a file's format are ignored."""

    encoding: str | None = None
    separator: str | None = None
    quote: str | None = None  # empty: quotes are ordinary text
    header_row: int | None = None  # a line or a sheet's row, from 1; 0: there is no header
    sheet: str | None = None
    keep_footer: bool | None = None
    set_aside_ragged: bool | None = None
    fill_merged: bool | None = None  # a cell that is merged over several rows gives its value to each
