"""Steps through JSON text one value at a time, so that a file need not fit in memory.

Python's own decoder reads each value. ijson 3.6 would stream too, but it refuses the NaN that Python programs write,
respells 0.00000010 as 1.0E-7, names no line in its errors, and took 969 MB for a file of 40 KB of brackets.
"""

import codecs
import json
import re
from collections.abc import Iterator
from typing import Any

from seshat_engine import limits
from seshat_engine.errors import InputError
from seshat_engine.json_text import JsonNumber
from seshat_engine.readers.text import longest_line

# Between values: white space, the marks that start joined files and the records of a sequence, comments and fences.
GAP = r"(?:[ \t\r\n\ufeff\x1e]|(?://|#).*\n|```[a-z]*)*+"
_SPACE = re.compile(GAP)
_LONGEST_TOKEN = 16


class ValueTooLong(InputError):
    pass


_DECODER = json.JSONDecoder(parse_float=JsonNumber, parse_int=JsonNumber, parse_constant=JsonNumber, strict=False)


class JsonCursor:
    def __init__(self, name: str, chunks: Iterator[bytes]) -> None:
        self._name, self._chunks = name, codecs.iterdecode(chunks, "utf-8")
        self._text, self._position, self._lines_dropped = "", 0, 0

    @property
    def line(self) -> int:
        return self._lines_dropped + self._text.count("\n", 0, self._position) + 1

    def peek(self) -> str:
        """The next character that is not white space. Empty at the end."""
        while True:
            if space := _SPACE.match(self._text, self._position):
                self._position = space.end()
            if self._position < len(self._text) or not self._read_more():
                return self._text[self._position : self._position + 1]

    def take(self, sign: str) -> bool:
        if is_next := self.peek() == sign:
            self._position += 1
        return is_next

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._position)
            except json.JSONDecodeError as error:
                may_go_on = error.msg.startswith("Unterminated") or error.pos > len(self._text) - _LONGEST_TOKEN
                if not (may_go_on and self._read_more()):
                    self._position = error.pos
                    raise self._invalid() from None
                continue
            # A number at the end of the text may have more digits in the next chunk.
            if type(value) is not JsonNumber or end < len(self._text) - _LONGEST_TOKEN or not self._read_more():
                self._position = end
                return value

    def array_items(self) -> Iterator[Any]:
        """The values of the array that comes next."""
        return (self.value() for _ in self._entries("[", "]"))

    def object_keys(self) -> Iterator[str]:
        """The keys of the object that comes next. The caller reads each key's value."""
        for _ in self._entries("{", "}"):
            key = self.value()
            if type(key) is not str or not self.take(":"):
                raise self._invalid()
            yield key

    def _entries(self, opening: str, closing: str) -> Iterator[None]:
        self.take(opening)
        while not self.take(closing):
            yield
            if not self.take(",") and self.peek() != closing:
                raise self._invalid()

    def _read_more(self) -> bool:
        if len(self._text) - self._position > longest_line():
            raise ValueTooLong(str(limits.CELL_BYTES.refusal(f"The record at line {self.line} of {self._name}")))
        if chunk := next(self._chunks, ""):
            self._lines_dropped = self.line - 1
            self._text, self._position = self._text[self._position :] + chunk, 0
        return bool(chunk)

    def _invalid(self) -> InputError:
        return InputError(f"{self._name} is not valid JSON at line {self.line}, or is cut short. Export it again.")


def as_json(value: Any) -> str:
    """Writes a value as JSON again, with its numbers as they were written."""
    if isinstance(value, JsonNumber):
        return value if value[-1].isdigit() else "null"  # NaN and Infinity would make the whole text unreadable
    if isinstance(value, dict):
        return "{" + ", ".join([f"{as_json(key)}: {as_json(item)}" for key, item in value.items()]) + "}"
    if isinstance(value, list):
        return "[" + ", ".join([as_json(item) for item in value]) + "]"
    return json.dumps(value, ensure_ascii=False)
