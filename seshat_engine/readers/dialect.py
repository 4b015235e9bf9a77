"""Detects a text file's separator and quote, and parses its rows with them."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from seshat_engine.errors import InputError
from seshat_engine.readers.grid import FileRow
from seshat_engine.readers.header import ROWS_JUDGED, find_header
from seshat_engine.readers.inputs import ReadOptions

_SEPARATORS = ("\t", ";", "|", ",")  # a comma is the likeliest to be mere text, so it loses ties
_RARE_SEPARATORS = ("\x1f", "^", "~")
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n)")
_LINE_END = re.compile(r"\r\n?|\n")
_DECLARATION = re.compile(r'"?sep=([^\r\n])"?[,;\t]*[\r\n]', re.IGNORECASE)
_FIELD_START, _FIELD_END = r"(?<![^,;\t|\r\n])", r"(?=[,;\t|\r\n])"
_STRAY_SEPARATOR = re.compile(r'[\t|]|;(?! )|(?<![0-9]),(?! )|,(?![0-9 ])|^"|"$')


class OpenQuote(Exception):
    """A quoted field starts in the row at this line and offset, and does not end properly."""

    def __init__(self, line: int, offset: int, may_close_later: bool) -> None:
        self.line, self.offset, self.may_close_later = line, offset, may_close_later


@dataclass(frozen=True)
class CsvDialect:
    separator: str
    quote: str

    def rows(self, text: str, line: int = 1) -> Iterator[FileRow]:
        """Parses `text`, which must end with a line end, into rows.

        No library would do. Of the 13 cases of quoting in the tests, Arrow reads 8 right, csv 8 (10 when strict) and
        CleverCSV 10. Each refuses or alters `"Big" mug` or `"a", "b"`, and all but strict csv let a stray quote swallow
        rows in silence. They are 5 times as fast on quoted rows, so Arrow gets the blocks that all read alike.
        """
        offset = 0
        while plain := _LINE.match(text, offset):
            if not self.quote or self.quote not in plain[1]:
                yield FileRow(line, plain[1].split(self.separator))
                line, offset = line + 1, plain.end()
                continue
            cells, end = self._quoted_row(text, offset, line)
            yield FileRow(line, cells)
            line, offset = line + (1 if end == plain.end() else len(_LINE_END.findall(text, offset, end))), end

    @cached_property
    def regular_pattern(self) -> str:
        """For RE2: text whose quoting follows RFC 4180, which every parser reads alike."""
        s, q = (rf"\x{ord(char):02x}" for char in (self.separator, self.quote))
        field = rf"(?:{q}(?:[^{q}]|{q}{q})*{q}| *(?:[^ {q}{s}\r\n][^{s}\r\n]*)?)"
        return rf"\A(?:{field}[{s}\r\n])*\z"

    def _quoted_row(self, text: str, start: int, line: int) -> tuple[list[str], int]:
        cells, offset, quote = [], start, self.quote
        while field := self._field.match(text, offset):
            doubled, escaped, bare, end = field.groups()
            if doubled is not None:
                cells.append(doubled.replace(quote * 2, quote))
            else:
                cells.append(bare if escaped is None else re.sub(rf"\\([\\{re.escape(quote)}])", r"\1", escaped))
            offset = field.end()
            if end != self.separator:
                return cells, offset
        inside = text[text.index(quote, offset) + 1 :]
        raise OpenQuote(line, start, may_close_later=quote not in inside.replace(quote * 2, ""))

    @cached_property
    def _field(self) -> re.Pattern[str]:
        s, q = re.escape(self.separator), re.escape(self.quote)
        pad = "" if self.separator == " " else " *+"
        doubled = rf"{pad}{q}((?:[^{q}]++|{q}{q})*+){q}{pad}"
        escaped = rf"{pad}{q}((?:[^{q}\\\r\n]++|\\[^\r\n])*+){q}{pad}"
        # Text may open with a quote if that closes on the same line, as in `"Big" mug`.
        bare = rf"((?:(?!{pad}{q})|(?={pad}{q}(?:[^{q}\r\n]|{q}{q})*+{q}))[^{s}\r\n]*+)"
        return re.compile(rf"(?:{doubled}|{escaped}|{bare})({s}|\r\n?|\n)")


def declared_separator(sample: str) -> str | None:
    """Excel's `sep=;` on the first line."""
    declaration = _DECLARATION.match(sample)
    return declaration[1] if declaration else None


def detect_dialect(sample: str, options: ReadOptions) -> CsvDialect:
    # Of 63 files in the tests, csv.Sniffer gets 44 right and CleverCSV 59: it splits one column at its decimal commas.
    # CleverCSV also takes 3 to 4 seconds over a sample of 128 kB, where this takes 0.1.
    separator = options.separator if options.separator is not None else declared_separator(sample)
    quote = options.quote if options.quote is not None else _detect_quote(sample)
    if separator is None:
        separator = _detect_separator(sample, quote, options.header_row)
    if len(separator) != 1 or separator in "\r\n\0":
        raise InputError("The separator must be one character, such as a comma, a semicolon or a tab.")
    if len(quote) > 1 or quote in ("\r", "\n", "\0", " ", "\\", separator):
        raise InputError("The quote must be one character that is not the separator, or none.")
    return CsvDialect(separator, quote)


def _detect_quote(sample: str) -> str:
    """Apostrophes also open 's-Hertogenbosch and Excel's '0042, so they quote only when they come in pairs."""
    single, double = (re.findall(f"{_FIELD_START}{q}[^{q}\r\n]*{q}{_FIELD_END}", sample) for q in "'\"")
    opening = len(re.findall(f"{_FIELD_START}'", sample))
    if len(single) <= max(1, 0.7 * opening, 10 * len(double)):
        return '"'
    lines = sample.splitlines()
    is_on_most_lines = sum("'" in line for line in lines) > 0.9 * len(lines)
    return "'" if is_on_most_lines or any(re.search(r"[,;\t|]", field) for field in single) else '"'


def _detect_separator(sample: str, quote: str, header_row: int | None) -> str:
    for candidates in (_SEPARATORS, _RARE_SEPARATORS):
        scores = {one: _score(sample, CsvDialect(one, quote), header_row) for one in candidates if one in sample}
        if any(scores.values()):
            return max(scores, key=scores.__getitem__)
    # One column: whatever looks like a separator in it is text.
    return next((one for one in reversed(_SEPARATORS) if one not in sample), ",")


def _score(sample: str, dialect: CsvDialect, header_row: int | None) -> float:
    """Scores a dialect: high if the rows agree on a width and no cell holds another separator; 0 for no table."""
    rows: list[FileRow] = []
    with suppress(OpenQuote):
        rows.extend(itertools.islice((row for row in dialect.rows(sample) if row.filled), ROWS_JUDGED))
    rows = [row for row in rows if row.line >= (header_row or 0)]
    if not rows:
        return 0.1  # nothing but separators
    header = rows[0] if header_row else find_header(rows)
    if len(header.cells) < 2:
        return 0
    split = [row.cells for row in rows if len(row.cells) > 1]
    [(_, agreeing)] = Counter(map(len, split)).most_common(1)
    cells = [cell for row in split for cell in row[:50]]
    clean = sum(not _STRAY_SEPARATOR.search(cell) for cell in cells) / len(cells)
    # A "title" with separators in it is more likely the header, split by the wrong one.
    is_doubtful = any(_STRAY_SEPARATOR.search(cell) for row in rows[: rows.index(header)] for cell in row.cells)
    return (agreeing + len(split)) * (0.5 + clean) * (0.5 if is_doubtful else 1)
