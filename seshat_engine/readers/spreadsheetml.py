"""Parses SpreadsheetML, the XML workbook of Excel 2003."""

import datetime as dt
import io
from contextlib import suppress
from typing import Any

from lxml import etree

from seshat_engine.readers.cell_formats import CellFormats
from seshat_engine.readers.parsed_sheet import (
    SPREADSHEET_COLUMNS,
    SPREADSHEET_ROWS,
    TOO_MANY_CELLS,
    MergedCell,
    ParsedBook,
    ParsedSheet,
    WorkbookRefusal,
    put_cell,
    sheet_of,
)

_NAMED_FORMATS = {"Currency": "$0", "Euro Currency": "€0"}
_DAY_OF_A_TIME = dt.date(1899, 12, 31)


class _XmlSheet:
    def __init__(self, codes: dict[str, str]) -> None:
        self._codes = codes  # number formats, by style
        self._rows: list[list[object]] = []
        self._merged: list[MergedCell] = []
        self._formats = CellFormats()
        self._column_styles: list[str] = []

    def add_column(self, column: Any) -> None:
        attributes = _attributes(column)
        first = int(attributes.get("Index", len(self._column_styles) + 1)) - 1
        for place in range(first, min(first + int(attributes.get("Span", 0)) + 1, SPREADSHEET_COLUMNS)):
            put_cell(self._column_styles, place, attributes.get("StyleID", ""))

    def add_row(self, row: Any) -> None:
        attributes = _attributes(row)
        self._skip_rows(int(attributes.get("Index", 0)) - len(self._rows) - 1)
        cells: list[object] = []
        self._rows.append(cells)
        place = 0
        for cell in row.iterchildren("{*}Cell"):
            own = _attributes(cell)
            place = max(place, int(own.get("Index", 0)) - 1)
            across, down = max(0, int(own.get("MergeAcross", 0))), int(own.get("MergeDown", 0))
            if across or down:
                self._merged.append(MergedCell(len(self._rows), place, len(self._rows) + down))
            if (data := next(cell.iterchildren("{*}Data"), None)) is not None:
                kind = _attributes(data).get("Type", "")
                put_cell(cells, place, _value("".join(data.itertext()), kind))
                if kind == "Number":
                    self._note_format(place, own.get("StyleID") or attributes.get("StyleID"))
            place += 1 + across
        self._skip_rows(int(attributes.get("Span", 0)))

    def finish(self, name: str) -> ParsedSheet:
        while self._rows and not self._rows[-1]:
            self._rows.pop()
        return sheet_of(name, self._rows, merged=self._merged, formats=self._formats)

    def _skip_rows(self, count: int) -> None:
        if count > 0 and len(self._rows) + count > SPREADSHEET_ROWS:
            raise WorkbookRefusal(TOO_MANY_CELLS)
        self._rows += [[] for _ in range(count)]

    def _note_format(self, place: int, style: str | None) -> None:
        if not style and place < len(self._column_styles):
            style = self._column_styles[place]
        self._formats.note(len(self._rows), place, self._codes.get(style or "Default", ""))


def spreadsheetml_book(xml: bytes) -> ParsedBook:
    """The text is in UTF-8, whatever it declares."""
    if b"<!ENTITY" in xml:
        raise WorkbookRefusal("is XML that declares entities, which no workbook does. Save it again as xlsx or CSV.")
    try:
        return _parse(xml.lstrip())
    except etree.XMLSyntaxError as error:
        raise WorkbookRefusal(
            f"is an XML workbook that is damaged or cut short at line {error.lineno}. Export it again."
        ) from None
    except ValueError:
        raise WorkbookRefusal("is an XML workbook with a position that is no number. Export it again.") from None


def _parse(xml: bytes) -> ParsedBook:
    codes: dict[str, str] = {}
    sheets: list[ParsedSheet] = []
    hidden, sheet = set(), _XmlSheet(codes)
    tags = ["{*}Style", "{*}Column", "{*}Row", "{*}Worksheet"]
    for _, element in etree.iterparse(
        io.BytesIO(xml), tag=tags, encoding="utf-8", resolve_entities=False, huge_tree=True
    ):
        match element.tag.rpartition("}")[2]:
            case "Style":
                codes[_attributes(element).get("ID", "")] = _number_format(element, codes)
            case "Column":
                sheet.add_column(element)
            case "Row":
                sheet.add_row(element)
            case "Worksheet":
                sheets.append(sheet.finish(_attributes(element).get("Name") or f"Sheet{len(sheets) + 1}"))
                if "Hidden" in element.findtext("{*}WorksheetOptions/{*}Visible", ""):
                    hidden.add(sheets[-1].name)
                sheet = _XmlSheet(codes)
        element.clear()
    if len({one.name for one in sheets}) < len(sheets):
        raise WorkbookRefusal("has two sheets of one name. Rename one of them.")
    return ParsedBook(sheets, hidden)


def _attributes(element: Any) -> dict[str, str]:
    """Without their namespace, which many writers leave off."""
    return {name.rpartition("}")[2]: value for name, value in element.items()}


def _number_format(style: Any, codes: dict[str, str]) -> str:
    own = style.find("{*}NumberFormat")
    if own is None:
        return codes.get(_attributes(style).get("Parent", ""), "")
    code = _attributes(own).get("Format", "")
    return _NAMED_FORMATS.get(code, code)


def _value(text: str, kind: str) -> object:
    """The value as calamine would give it. A text that is not of its declared type stays as it is."""
    with suppress(ValueError, KeyError):
        if kind == "Number":
            return text if text.lstrip("-").isdigit() else float(text)
        if kind == "Boolean":
            return {"0": False, "1": True}[text]
        if kind == "DateTime":
            moment = dt.datetime.fromisoformat(text)
            if moment.date() == _DAY_OF_A_TIME:
                return moment.time()
            return moment.date() if moment.timetz() == dt.time() else moment
    return text
