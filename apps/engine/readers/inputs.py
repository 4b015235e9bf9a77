"""A file, the way to read it, and what reading it turned up."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, NamedTuple

from apps.engine import limits
from apps.engine.errors import InputError
from apps.engine.record import Record

BLANKS = " \t\r\n\u00a0"
_LINES_KEPT, _LINES_NAMED = 1000, 5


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


class Row(NamedTuple):
    line: int  # where it starts, from 1
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [text for cell in self.cells if (text := cell.strip(BLANKS))]


@dataclass
class Lines:
    """Rows that have something in common: how many, and where the first ones are."""

    count: int = 0
    first: list[int] = field(default_factory=list)

    def add(self, line: int) -> None:
        self.count += 1
        if len(self.first) < _LINES_KEPT:
            self.first.append(line)

    def describe(self, noun: str) -> str:
        """Such as `2 title rows (lines 1, 2)`."""
        places = ", ".join(map(str, self.first[:_LINES_NAMED])) + (" and more" if self.count > _LINES_NAMED else "")
        return f"{counted(self.count, noun)} ({'line' if self.count == 1 else 'lines'} {places})"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
