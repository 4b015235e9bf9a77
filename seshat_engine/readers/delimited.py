"""Reads CSV and TSV. Regular blocks go through Arrow's parser, and others through ours, which tracks line numbers."""

import codecs
from collections.abc import Generator, Iterator
from contextlib import closing

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as csv

from seshat_engine import limits
from seshat_engine.errors import InputError
from seshat_engine.readers.dialect import CsvDialect, OpenQuote, declared_separator, detect_dialect
from seshat_engine.readers.framed import FRAMED, find_frame
from seshat_engine.readers.grid import FileRow, RowBlock, most_fields
from seshat_engine.readers.inputs import InputFile, ReadOptions
from seshat_engine.readers.text import TextFile, count_lines, longest_line
from seshat_engine.source import SourceKind

_SAMPLE_BYTES = 2**17


class DelimitedFile:
    def __init__(self, file: InputFile, options: ReadOptions) -> None:
        self._name, self._given = file.name, options
        self._text = TextFile(file, options.encoding, options.code_pages)
        with closing(self._text.blocks()) as blocks:
            first = next(blocks, b"")
        end = first.find(b"\n", _SAMPLE_BYTES) + 1 or first.find(b"\r", _SAMPLE_BYTES) + 1 or len(first)
        sample = first[: min(end, 8 * _SAMPLE_BYTES)].decode(errors="ignore")
        sample += "" if sample.endswith(("\n", "\r")) else "\n"
        self._frame = find_frame(sample, options.separator)
        self._dialect = CsvDialect(FRAMED, "") if self._frame else detect_dialect(sample, options)
        self._first_line = 2 if declared_separator(sample) else 1
        self.kind: SourceKind = "tsv" if self._dialect.separator == "\t" else "csv"
        self.sheets: list[str] = []
        self.warnings: list[str] = []

    @property
    def options(self) -> ReadOptions:
        found = {"encoding": self._text.encoding, "separator": self._dialect.separator, "quote": self._dialect.quote}
        return self._given.model_copy(update=found)

    @property
    def notices(self) -> list[str]:
        skipped = ["Line 1 only names the separator, and was skipped."] if self._first_line > 1 else []
        return self._text.notices + skipped + (self._frame.notices if self._frame else [])

    def pieces(self) -> Generator[FileRow | RowBlock, None, None]:
        line, unfinished = 1, b""
        with closing(self._text.blocks()) as blocks:
            if self._frame:
                lines = (one.decode() for block in blocks for one in block.splitlines())
                yield from self._checked(self._frame.rows(lines))
                return
            following = next(blocks, None)
            while following is not None:
                text, following = unfinished + following, next(blocks, None)
                # Finding titles and footers needs line numbers, so both ends of the file are read row by row.
                if line > 1 and following is not None and (regular := self._regular_part(text, line)):
                    block, size = regular
                    yield block
                    line, unfinished = line + count_lines(text[:size]), text[size:]
                    continue
                decoded = text.decode()
                try:
                    yield from self._rows(decoded, line)
                    line, unfinished = line + count_lines(text), b""
                except OpenQuote as quote:
                    line, unfinished = quote.line, decoded[quote.offset :].encode()
                    if following is None or not quote.may_close_later or len(unfinished) > longest_line():
                        raise InputError(
                            f"A quote opens in the row at line {line} of {self._name} and never closes properly. "
                            "Close it, or set the quote to none if quotes are ordinary text in this file."
                        ) from None

    def _rows(self, text: str, line: int) -> Iterator[FileRow]:
        return self._checked(self._dialect.rows(text, line))

    def _checked(self, rows: Iterator[FileRow]) -> Iterator[FileRow]:
        most = most_fields()
        for row in rows:
            if len(row.cells) > most:
                raise limits.COLUMNS.refusal(f"Line {row.line} of {self._name}")
            if row.line >= self._first_line:
                yield row

    def _regular_part(self, text: bytes, line: int) -> tuple[RowBlock, int] | None:
        """Parses the complete rows with Arrow, and returns them with their size. None if our parser might differ."""
        dialect = self._dialect
        if not (dialect.separator + dialect.quote).isascii() or dialect.separator == " ":
            return None
        if dialect.quote and dialect.quote.encode() in text:
            text = _whole_rows(text, dialect.quote.encode())
            if not pc.match_substring_regex(pa.scalar(text, pa.binary()), dialect.regular_pattern).as_py():
                return None
        if text.startswith(codecs.BOM_UTF8) or _first_line(text).count(dialect.separator.encode()) >= most_fields():
            return None
        try:
            table = csv.read_csv(
                pa.BufferReader(text),
                csv.ReadOptions(autogenerate_column_names=True, use_threads=False, block_size=len(text) + 1),
                csv.ParseOptions(
                    delimiter=dialect.separator,
                    quote_char=dialect.quote or False,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                ),
                csv.ConvertOptions(default_column_type=pa.string(), check_utf8=False),
            )
        except pa.ArrowInvalid:
            return None
        columns = [column.combine_chunks() for column in table.columns]
        return RowBlock(line, columns, lambda: self._rows(text.decode(), line)), len(text)


def _first_line(text: bytes) -> bytes:
    return text[: text.find(b"\n") + 1 or text.find(b"\r")]


def _whole_rows(text: bytes, quote: bytes) -> bytes:
    """Leaves off a last row that stops inside quotes. Only a guess, which the pattern then proves or refutes."""
    end, quotes = len(text), text.count(quote)
    for _ in range(100):
        if quotes % 2 == 0:
            return text[:end] or text
        start = text.rfind(b"\n", 0, end - 1) + 1
        end, quotes = start, quotes - text.count(quote, start, end)
    return text
