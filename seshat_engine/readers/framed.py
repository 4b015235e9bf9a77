"""Reads lists that are drawn with bars and dashes: the output of SAP, psql and mysql, Markdown, and boxes."""

import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from seshat_engine import limits
from seshat_engine.errors import InputError
from seshat_engine.readers.grid import FileRow, most_fields
from seshat_engine.readers.line_counts import LineNumbers
from seshat_engine.readers.text import longest_line

FRAMED = "frame"  # the separator option of such a list

_LINES_JUDGED = 500
_MOST_LINES_AFTER = 20  # of prose or prompts, beyond which a frame is only a box above some other table
_MOST_LINES_IN_ROW = 200
_BOX_BARS = "│┃║┆┊"
_STROKES = "-=─━═╌┄"
_RULE = re.compile(rf"(?=.*[{_STROKES}])[{_STROKES}+|: \t\f\u2500-\u257f]+")
_STROKE = re.compile(rf"[{_STROKES}]+")
_PLACEHOLDERS = re.compile(rf"(\s*[|{_BOX_BARS}])?(\s+(-{{1,2}}\s*)?([|{_BOX_BARS}]|$))+")  # a row such as `| - | - |`
# A single column has no bar, but a margin, and ends with a count such as `(4 rows)` or outlasts the sample.
_PSQL_COLUMN = re.compile(r"( +[^|\s][^|\n]*)\n([-─]{3,})(?:\n [^\n]*)++(?:\n\([0-9]+ |\s*\Z)")
_CONTINUES = ("+", "↵")


class _Header(NamedTuple):
    start: int  # the index of the table's first line
    text: str  # the line above the rule
    rule: str
    has_rule_above: bool


def find_frame(sample: str, separator: str | None) -> "Frame | None":
    """The frame that the start of a file has, unless a separator is given."""
    if separator not in (None, FRAMED):
        return None
    lines = re.split(r"\r\n?|\n", sample, maxsplit=_LINES_JUDGED)[:_LINES_JUDGED]
    for bars in (_BOX_BARS, "|"):
        if header := _find_header(lines, bars, is_certain=separator == FRAMED):
            return Frame(bars, header)
    if one_column := _PSQL_COLUMN.match("\n".join(lines)):
        return Frame("|", _Header(0, one_column[1], one_column[2], has_rule_above=False))
    if separator == FRAMED:
        raise InputError("No header with bars and a line of dashes under it was found. Choose another separator.")
    return None


def _find_header(lines: list[str], bars: str, *, is_certain: bool) -> _Header | None:
    rules = [bool(_RULE.fullmatch(line)) for line in lines]
    widths = [0 if is_rule else _width(line, bars) for line, is_rule in zip(lines, rules, strict=True)]
    shapes = [(width, _is_bordered(line, bars)) for width, line in zip(widths, lines, strict=True)]
    underlined = [index for index in range(len(lines) - 1) if widths[index] and rules[index + 1]]
    if not underlined:
        return None
    # Titles have boxes too. The header's rule is divided as the header is, or else its shape holds the most cells.
    divided = [one for one in underlined if 1 < widths[one] == len(_STROKE.findall(lines[one + 1]))]
    index = divided[0] if divided else max(underlined, key=lambda one: shapes.count(shapes[one]) * widths[one])
    start, is_bordered = shapes.index(shapes[index]), shapes[index][1]
    while is_bordered and start and widths[start - 1] and shapes[start - 1][1]:
        start -= 1
    header = _Header(start, lines[index], lines[index + 1], has_rule_above=start > 0 and rules[start - 1])
    if is_certain:
        return header
    if not (is_bordered or (start == index and _is_drawn(header, is_divided=bool(divided)))):
        return None
    rest = [widths[one] for one in range(start, len(lines)) if lines[one].strip() and not rules[one]]
    inside = sum(map(bool, rest)) if divided else rest.count(widths[index])
    return header if inside + (_MOST_LINES_AFTER if divided else 0) >= len(rest) - inside else None


def _is_drawn(header: _Header, *, is_divided: bool) -> bool:
    """Whether a header with no outer bars is laid out for the eye, unlike that of a file that bars separate."""
    is_padded = " |" in header.text or "| " in header.text
    if is_divided:
        return is_padded or not set(header.rule) <= set("-=|")
    return (is_padded or "|" not in header.text) and len(header.rule.strip()) >= len(header.text.strip()) - 2


def _is_bordered(line: str, bars: str) -> bool:
    line = line.strip()
    return len(line) > 1 and line[0] in bars and line[-1] in bars


def _width(line: str, bars: str) -> int:
    """How many cells a line has. 0 if it has no bar."""
    count = sum(map(line.count, bars))
    return count and (count - 1 if _is_bordered(line, bars) else count + 1)


def _columns_on_screen(text: str) -> int:
    if text.isascii():
        return len(text)
    shown = (char for char in text if unicodedata.category(char) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in shown)


class Frame:
    def __init__(self, bars: str, header: _Header) -> None:
        self._bars, self._first_line, self._rule = bars, header.start + 1, header.rule.rstrip()
        self._is_bordered = _is_bordered(header.text, bars)
        self._is_boxed = self._is_bordered and header.has_rule_above
        self._has_bars = _width(header.text, bars) > 0
        self._is_psql = "+" in header.rule or bars != "|" or not self._has_bars
        self._is_markdown = not (self._is_boxed or self._is_psql)
        self._bar = re.compile(r"(?<!\\)\|" if self._is_markdown else f"[{bars}]")
        self._places = list(self._bar_places(header.text))
        self._width = len(self._split(header.text))
        self._outside = LineNumbers()

    @property
    def notices(self) -> list[str]:
        notices = ["The file was read as a list in a frame. The frame and the padding of its cells were left out."]
        if self._outside.count:
            notices.append(f"Skipped {self._outside.describe('line')} of text around the list.")
        return notices

    def rows(self, lines: Iterable[str]) -> Iterator[FileRow]:
        """The rows inside the frame, without their padding."""
        held: list[list[str]] = []  # the lines of each cell, while a row goes on
        is_open: list[bool] = []
        start = size = 0
        for number, text, cells in self._inside(lines):
            continues = self._continuing(text, cells)
            if any(continues):
                cells = [cell[:-1] if more else cell for cell, more in zip(cells, continues, strict=True)]
            values = [cell.strip(" \t") for cell in cells]
            if held and any(is_open) and len(values) == self._width:
                if (size := size + len(text)) > longest_line():
                    raise limits.CELL_BYTES.refusal(f"The length of the row at line {start}")
                for parts, value in itertools.compress(zip(held, values, strict=True), is_open):
                    parts.append(value)
            else:
                if held:
                    yield FileRow(start, list(map("\n".join, held)))
                start, size, held = number, 0, [[value] for value in values]
            is_open = continues
        if held:
            yield FileRow(start, list(map("\n".join, held)))

    def _inside(self, lines: Iterable[str]) -> Iterator[tuple[int, str, list[str]]]:
        """The number, text and cells of each line that is no rule, title or footer."""
        self._outside, titles = LineNumbers(), set()
        for number, text in self._whole_rows(line.lstrip("\f") for line in lines):
            if not text.strip() or (_RULE.fullmatch(text) and not _PLACEHOLDERS.fullmatch(text)):
                continue
            cells = self._split(text)
            if number < self._first_line:
                titles.add(_without_numbers(text))
                self._outside.add(number)
            elif len(cells) == self._width and self._opens_as_a_row(text):
                yield number, text, cells
            elif not self._is_row(text, cells) or _without_numbers(text) in titles:  # titles come again on each page
                self._outside.add(number)
            else:
                placed = self._split_as_header(text) if len(cells) <= most_fields() else None
                yield number, text, placed or cells

    def _opens_as_a_row(self, text: str) -> bool:
        if self._is_bordered:
            return text.lstrip()[0] in self._bars
        return self._has_bars or text.startswith(" ")

    def _is_row(self, text: str, cells: list[str]) -> bool:
        """Markdown lets a row stop after one cell. In a box, a line with one cell is a heading."""
        return len(cells) > 1 or (self._is_markdown and text.lstrip().startswith("|"))

    def _whole_rows(self, lines: Iterable[str]) -> Iterator[tuple[int, str]]:
        """Numbers the lines. mysql prints a value's line breaks as they are, so a row goes on until its box closes."""
        start, held = 0, list[str]()
        for number, text in enumerate(lines, 1):
            if held and (len(held) > _MOST_LINES_IN_ROW or text.strip() == self._rule or self._is_whole(text)):
                yield from enumerate(held, start)
                held = []
            if held:
                held.append(text)
                if self._is_whole(joined := "\n".join(held)):
                    yield start, joined
                    held = []
            elif self._is_boxed and text[:1] in self._bars and text and not _is_bordered(text, self._bars):
                start, held = number, [text]
            else:
                yield number, text
        yield from enumerate(held, start)

    def _is_whole(self, text: str) -> bool:
        return _is_bordered(text, self._bars) and _width(text, self._bars) >= self._width

    def _split(self, text: str) -> list[str]:
        cells = self._bar.split(text) if self._has_bars else [text]
        if self._is_markdown and "\\|" in text:
            cells = [cell.replace("\\|", "|") for cell in cells]
        if self._is_bordered and len(cells) > 1:
            return cells[0 if cells[0].strip() else 1 : None if cells[-1].strip() else -1]
        return cells

    def _split_as_header(self, text: str) -> list[str] | None:
        """Splits a line where the header has its bars: other bars are text, and a cell may span columns."""
        own = self._bar_places(text)
        shared = [place for place in self._places if place in own]
        ends = {self._places[0], self._places[-1]} if self._is_bordered else set()
        spans = self._is_bordered and ends <= own.keys() and len(shared) == len(own)
        if not (spans or shared == self._places) or (ends and ends != {min(own), max(own)}):
            return None
        cells, start = [], 0
        for place in self._places:
            cells.append(text[start : own[place]] if place in own else "")
            start = own[place] + 1 if place in own else start
        return self._labels_first(cells[1:], own) if self._is_bordered else [*cells, text[start:]]

    def _labels_first(self, cells: list[str], own: dict[int, int]) -> list[str]:
        """Moves text that spans columns to the first of them, unless it is set against the right, as amounts are."""
        for position in reversed(range(1, len(cells))):
            cell = cells[position]
            if self._places[position] not in own and len(cell) - len(cell.lstrip()) <= len(cell) - len(cell.rstrip()):
                cells[position - 1], cells[position] = cell, ""
        return cells

    def _bar_places(self, text: str) -> dict[int, int]:
        """For each bar, its column on a screen and its index in the text."""
        places, column, start = {}, 0, 0
        for bar in self._bar.finditer(text):
            column += _columns_on_screen(text[start : bar.start()])
            places[column], start = bar.start(), bar.start()
        return places

    def _continuing(self, text: str, cells: list[str]) -> list[bool]:
        """Which cells go on in the next line. psql marks them in the right margin, where no value reaches."""
        if not (self._is_psql and len(cells) == self._width and any(mark in text for mark in _CONTINUES)):
            return []
        marked = [cell.startswith(" ") and cell.endswith(_CONTINUES) for cell in cells]
        marked[-1] &= self._is_bordered or _columns_on_screen(text) == len(self._rule)  # else it has no margin
        return marked


def _without_numbers(title: str) -> str:
    return re.sub(r"[\d\s]+", "", title)
