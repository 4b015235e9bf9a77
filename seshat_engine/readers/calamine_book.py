"""Parses xlsx, xls and ods workbooks."""

import io
import zipfile
from contextlib import suppress
from xml.etree import ElementTree
from xml.parsers import expat

import python_calamine as calamine

from seshat_engine.readers.parsed_sheet import TOO_MANY_CELLS, MergedCell, ParsedSheet, WorkbookRefusal
from seshat_engine.readers.xlsx_details import XlsxDetails

PARSER_ERRORS = (calamine.CalamineError, zipfile.BadZipFile, ElementTree.ParseError, expat.ExpatError)


class CalamineBook:
    def __init__(self, content: bytes) -> None:
        self._content = content
        self._book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        tabs = [tab for tab in self._book.sheets_metadata if tab.typ == calamine.SheetTypeEnum.WorkSheet]
        self.names = [tab.name for tab in tabs]
        self.visible = [tab.name for tab in tabs if tab.visible == calamine.SheetVisibleEnum.Visible]

    def largest(self, names: list[str]) -> ParsedSheet:
        sheet = max(map(self._load, names), key=lambda one: one.size)
        if details := self._details(sheet.name):
            sheet.formats = details.formats
            if details.uncalculated:
                sheet.warnings.append(
                    f"Formulas with no saved result landed as blank: {details.uncalculated:,}. "
                    "Open the workbook in a spreadsheet program and save it."
                )
        else:
            sheet.notices.append(
                "Only xlsx keeps the zeros and currencies that a cell's format adds, and ods loses merged cells too. "
                "If any matter, save the workbook as xlsx."
            )
        return sheet

    def _load(self, name: str) -> ParsedSheet:
        try:
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=True)
            ranges = sheet.merged_cell_ranges
        except calamine.MergedCellsNotSupported:
            sheet, ranges = self._book.get_sheet_by_name(name, load_merged_cells=False), []
        size = sheet.height * sheet.width
        return ParsedSheet(
            name,
            size,
            lambda: sheet.iter_rows(preserve_errors=True) if size else iter(()),
            left=sheet.start[1] if sheet.start else 0,
            merged=[MergedCell(top + 1, left, bottom + 1) for (top, left), (bottom, _) in ranges],
        )

    def _details(self, sheet: str) -> XlsxDetails | None:
        if self._content.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(self._content)) as archive, suppress(KeyError):
                return XlsxDetails(archive, sheet)
        return None


def refusal_for(error: Exception) -> WorkbookRefusal:
    if isinstance(error, calamine.PasswordError):
        return WorkbookRefusal("is protected by a password. Save a copy without one.")
    if "limit exceeded" in str(error):
        return WorkbookRefusal(TOO_MANY_CELLS)
    return WorkbookRefusal("is damaged, or is not an xlsx, xls or ods workbook. Save it again.")
