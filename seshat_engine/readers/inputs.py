"""An input file, and the options for reading it."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from pydantic import Field

from seshat_engine import limits
from seshat_engine.errors import InputError
from seshat_engine.record import Record

MOST_CHOSEN_LINES = 1000
MOST_HEADER_ROWS = 5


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
    code_pages: tuple[str, ...] = Field((), exclude=True)  # to guess among, in place of the setting; never stored
    quote: str | None = None  # empty: quotes are ordinary text
    header_row: int | None = None  # a line or a sheet's row, from 1; 0: there is no header
    sheet: str | None = None
    keep_footer: bool | None = None
    set_aside_ragged: bool | None = None
    fill_merged: bool | None = None  # a cell that is merged over several rows gives its value to each
    header_rows: int | None = None  # how many rows the header has; 1 if only `header_row` is given
    group_column: bool | None = None  # group headings become a column
    fill_down: list[str] | None = None  # in these columns, a blank cell takes the value above it
    keep_lines: list[int] | None = None
    set_aside_lines: list[int] | None = None

    def check_lines(self, files: int = 1) -> None:
        if files > 1 and (self.keep_lines or self.set_aside_lines):
            raise InputError("Line numbers belong to one file. Give one file, or choose the rows in the app's preview.")
        if both := set(self.keep_lines or ()) & set(self.set_aside_lines or ()):
            raise InputError(f"Line {min(both)} is both kept and set aside. Choose one.")

    def with_lines_of(self, other: "ReadOptions") -> "ReadOptions":
        """These options for another file. Line numbers mean something only in the file that they were chosen for."""
        return self.model_copy(update=other.model_dump(include={"keep_lines", "set_aside_lines"}))


def parse_lines(text: str) -> list[int]:
    """Line numbers from text such as `4, 7-9`."""
    lines: set[int] = set()
    for part in re.findall(r"[^\s,;]+", re.sub(r"\s*[-\u2013]\s*", "-", text)):
        span = re.fullmatch("([1-9][0-9]{0,8})(?:-([1-9][0-9]{0,8}))?", part)
        if not span or int(span[2] or span[1]) < int(span[1]):
            raise InputError("Give line numbers from 1, or ranges of them, such as 4, 7-9.")
        lines.update(range(int(span[1]), int(span[2] or span[1]) + 1)[: MOST_CHOSEN_LINES + 1])
        if len(lines) > MOST_CHOSEN_LINES:
            raise InputError(f"Name at most {MOST_CHOSEN_LINES:,} lines. For more, use a filter in the map.")
    return sorted(lines)
