"""Parses the tables of HTML pages, each as a sheet. A cell gives the text that a browser would show."""

import re
from collections import defaultdict
from contextlib import suppress
from decimal import Decimal

from lxml import etree

from seshat_engine.plurals import join_names
from seshat_engine.readers.parsed_sheet import MergedCell, ParsedBook, ParsedSheet, WorkbookRefusal, put_cell, sheet_of

_ROW_GROUPS = frozenset({"thead", "tbody", "tfoot"})
_UNSEEN = frozenset({"script", "style", "title", "template"})
_LINE_BREAKS = frozenset({"br", "p", "div", "li"})
_HEADINGS = frozenset({"caption", "h1", "h2", "h3", "h4", "h5", "h6"})
_TABLE_TAGS = frozenset({"table", "tr", "td", "th", *_ROW_GROUPS})
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_SHORTENED_NUMBER = re.compile(r"#+|-?[0-9.,]+E[-+][0-9]+")
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9,]*)(\.[0-9]+)?")
_SPACES = re.compile(r"[ \t\r\n\f]+")
_MOST_COLUMNS_SPANNED, _MOST_ROWS_SPANNED = 1000, 65_534  # HTML's own limits


class _HtmlTable:
    def __init__(self) -> None:
        self.rows: list[list[str]] = []
        self.merged: list[MergedCell] = []
        self.has_heading_cells = False
        self.texts: list[str] | None = None  # of the open cell
        self.hidden_depth = 0  # how many tags are open in a hidden part of that cell
        self.heading = ""
        self._number = ""  # the open cell's value, where Excel gives it
        self._spanning: list[tuple[int, int]] = []  # each cell from above: its position in `merged`, and its width
        self._covered: set[int] = set()
        self._place = self._width = 0
        self._is_in_row = False

    @property
    def lacks_header(self) -> bool:
        return not self.has_heading_cells and any(cell[:1].isdigit() for cell in max(self.rows[:3], key=len))

    def start_row(self) -> None:
        self.end_cell()
        self.rows.append([])
        self._spanning = [(one, width) for one, width in self._spanning if self.merged[one].last_line >= len(self.rows)]
        self._covered = {self.merged[one].place + step for one, width in self._spanning for step in range(width)}
        self._place, self._is_in_row = 0, True

    def end_row(self) -> None:
        self.end_cell()
        self._is_in_row = False

    def end_group(self) -> None:
        """No cell reaches beyond its head, body or foot."""
        self.end_row()
        for one, _ in self._spanning:
            cell = self.merged[one]
            self.merged[one] = cell._replace(last_line=min(cell.last_line, len(self.rows)))
        self._spanning = []

    def start_cell(self, attributes: dict[str, str]) -> None:
        self.end_cell()
        if not self._is_in_row:
            self.start_row()
        while self._place in self._covered:
            self._place += 1
        self.texts, self._width, height = [], 1, 1
        self.hidden_depth, self._number = 0, attributes.get("x:num", "")
        if attributes:
            self._width = min(_span(attributes.get("colspan", "")), _MOST_COLUMNS_SPANNED) or 1
            height = _span(attributes.get("rowspan", "")) or _MOST_ROWS_SPANNED
        if height > 1:
            self._spanning.append((len(self.merged), self._width))
        if height > 1 or self._width > 1:
            self.merged.append(MergedCell(len(self.rows), self._place, len(self.rows) + height - 1))

    def end_cell(self) -> None:
        if self.texts is not None:
            lines = (" ".join(filter(None, line.split(" "))) for line in "".join(self.texts).split("\n"))
            text = "\n".join(filter(None, lines))
            text = _full_number(text, self._number) if self._number else text
            put_cell(self.rows[-1], self._place, text if text.strip() else "")  # &nbsp; holds an empty cell open
            self.texts, self.hidden_depth, self._place = None, 0, self._place + self._width


class _TableCollector:
    """The target of lxml's parser. No tree is built, so tags that are never closed lose no rows."""

    def __init__(self, *, is_from_excel: bool) -> None:
        self._is_from_excel = is_from_excel
        self._heading, self._is_in_heading = "", False  # since the last cell
        self._tables: list[_HtmlTable] = []
        self._open: list[_HtmlTable] = []
        self._is_unseen = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag not in _TABLE_TAGS and self._open and (table := self._open[-1]).texts is not None:
            table.hidden_depth += bool(table.hidden_depth or (attributes and self._hides(attributes, table.texts)))
        elif tag in _HEADINGS:
            self._is_in_heading = True
        if tag == "table":
            self._open.append(_HtmlTable())
            self._tables.append(self._open[-1])
        elif tag in _UNSEEN:
            self._is_unseen = True
        elif not self._open:
            return
        elif tag in ("td", "th"):
            self._open[-1].start_cell(attributes)
            self._open[-1].heading += self._heading
            self._heading, self._is_in_heading = "", False
            self._open[-1].has_heading_cells |= tag == "th"
        elif tag == "tr":
            self._open[-1].start_row()
        elif tag in _ROW_GROUPS:
            self._open[-1].end_group()
        elif tag in _LINE_BREAKS:
            self._add_text("\n")

    def end(self, tag: str) -> None:
        if tag not in _TABLE_TAGS and self._open and self._open[-1].hidden_depth:
            self._open[-1].hidden_depth -= 1
        elif tag in _HEADINGS:
            self._is_in_heading = False
        if tag in _UNSEEN:
            self._is_unseen = False
        elif not self._open:
            return
        elif tag in ("td", "th"):
            self._open[-1].end_cell()
        elif tag == "tr":
            self._open[-1].end_row()
        elif tag in _ROW_GROUPS:
            self._open[-1].end_group()
        elif tag == "table":
            self._end_table()
        elif tag in _LINE_BREAKS:
            self._add_text("\n")

    def data(self, text: str) -> None:
        if self._is_in_heading:
            self._heading += "".join(text.split())
        elif not self._is_unseen:
            self._add_text(_SPACES.sub(" ", text))

    def close(self) -> list[_HtmlTable]:
        return [table for table in self._tables if any(map(any, table.rows))]

    def _hides(self, attributes: dict[str, str], texts: list[str]) -> bool:
        if self._is_from_excel and "".join(texts).strip():
            return False  # Excel hides the end of a text that is too long for its column
        return "hidden" in attributes or bool(_HIDING_STYLE.search(attributes.get("style", "")))

    def _add_text(self, text: str) -> None:
        if self._open and self._open[-1].texts is not None and not self._open[-1].hidden_depth:
            self._open[-1].texts.append(text)

    def _end_table(self) -> None:
        table = self._open.pop()
        table.end_group()
        if self._open and len(table.rows) == 1:  # report writers use such a table to position a cell's text
            self._add_text(f" {' '.join(table.rows.pop())} ")


def html_book(pages: list[bytes]) -> ParsedBook:
    """The pages are in UTF-8. The parser loads nothing that they link to, and knows only HTML's own entities."""
    sheets: list[ParsedSheet] = []
    joined: list[ParsedSheet] = []
    for page in pages:
        collector = _TableCollector(is_from_excel=b"urn:schemas-microsoft-com:office:excel" in page)
        parser = etree.HTMLParser(target=collector, encoding="utf-8", huge_tree=True)
        parser.feed(page)
        tables: dict[int, _HtmlTable] = dict(enumerate(parser.close(), len(sheets) + 1))
        warnings = ["The page ends inside a table. Check that it was not cut short."] if _is_cut_short(page) else []
        groups = _parts_of_one_table(tables, warnings)
        sheets += [_as_sheet({number: table}, warnings) for number, table in tables.items()]
        joined += [_as_sheet(parts, warnings) for parts in groups if len(parts) > 1]
    if not sheets:
        raise WorkbookRefusal(
            "is HTML or XML with no table in it. If its sheets are in a folder beside it, bring one of those. "
            "Otherwise save it again as xlsx or CSV."
        )
    return ParsedBook(sheets + joined, hidden=set())


def _parts_of_one_table(tables: dict[int, _HtmlTable], warnings: list[str]) -> list[dict[int, _HtmlTable]]:
    """A report has a table for each page, and a scrolling grid keeps its header in a table apart."""
    groups: dict[tuple[str, ...], dict[int, _HtmlTable]] = defaultdict(dict)
    header: list[str] = []
    heading, apart = "", []
    for number, table in tables.items():
        first = max(table.rows[:3], key=len)
        goes_on = table.lacks_header and len(first) == len(header) > 2
        if goes_on and table.heading not in ("", heading):
            goes_on = False
            apart.append(f"Table {number}")
        if not goes_on:
            header, heading = first, table.heading
        groups[tuple(header)][number] = table
    if apart:
        warnings.append(f"Not joined to the table above, for having a heading and no header: {join_names(apart)}.")
    return list(groups.values())


def _as_sheet(parts: dict[int, _HtmlTable], warnings: list[str]) -> ParsedSheet:
    rows: list[list[str]] = []
    merged = []
    for table in parts.values():
        merged += [MergedCell(line + len(rows), place, last + len(rows)) for line, place, last in table.merged]
        rows += table.rows
    names = [f"Table {number}" for number in parts]
    sheet = sheet_of(names[0], rows, merged=merged, warnings=warnings)
    if len(parts) > 1:
        sheet.name, sheet.parts = f"{names[0]} and those like it", names
        joined = f"Joined {len(parts):,} tables that go with one header."
        with_rows = [table for table in parts.values() if len(table.rows) > 1 or table.lacks_header]
        if any(table.lacks_header or table.heading not in ("", with_rows[0].heading) for table in with_rows[1:]):
            advice = "If one is a summary or holds other things, set the sheet to read just one, or sums will be wrong."
            sheet.warnings = [*warnings, f"{joined} {advice}"]
        else:
            sheet.notices.append(f"{joined} Set the sheet to read just one.")
    return sheet


def _full_number(shown: str, value: str) -> str:
    """The value of a cell that Excel shows cut or rounded. A date has one too, and stays as shown."""
    with suppress(ValueError):
        number = float(value)
        is_rounded = _PLAIN_NUMBER.fullmatch(shown) and 0 < abs(float(shown.replace(",", "")) - number) < 1
        if is_rounded or _SHORTENED_NUMBER.fullmatch(shown):
            return f"{Decimal(f'{number:.15g}'):f}"
    return shown


def _is_cut_short(page: bytes) -> bool:
    lower = page.lower()
    return lower.rfind(b"<td") > max(lower.rfind(b"</table"), lower.rfind(b"</body"))


def _span(text: str) -> int:
    digits = re.match(r"\s*([0-9]{1,9})", text)
    return int(digits[1]) if digits else 1
