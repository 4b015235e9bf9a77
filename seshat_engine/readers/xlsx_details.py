"""What calamine leaves out of an xlsx sheet: the formats of its numbers, and formulas with no saved result."""

import posixpath
import string
import zipfile
from functools import cache, reduce
from xml.etree import ElementTree
from xml.parsers import expat

from seshat_engine.readers.cell_formats import CellFormats, currencies_of, zeros_of

_BUILT_IN_CODES = dict.fromkeys(("5", "6", "7", "8", "42", "44"), "$0")  # some writers leave these undefined
_NO_RESULT = (b"f></", b"v/>", b"v />", b"v></v>")


class XlsxDetails:
    """Raises KeyError for a workbook of another format."""

    def __init__(self, archive: zipfile.ZipFile, sheet: str) -> None:
        self.formats = CellFormats()
        self.uncalculated = 0
        self._codes = _codes_that_matter(archive)
        self._line, self._reference, self._cells_since = 0, "", 0  # a cell need not give its own reference
        self._cell: dict[str, str] = {}
        self._awaits_result = False
        path = _sheet_path(archive, sheet)
        # On 500,000 cells calamine takes 0.45 s, expat 0.5 s more, and openpyxl 2.6 s. So most sheets are spared this.
        if self._codes or _may_lack_results(archive, path):
            self._parser = expat.ParserCreate()
            self._parser.StartElementHandler = self._start
            with archive.open(path) as part:
                self._parser.ParseFile(part)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        """Runs for every element, so it leaves all that it can to `_note_value`."""
        name = tag.rpartition(":")[2] if ":" in tag else tag
        if name == "c":
            self._cell, self._awaits_result = attributes, False
            if "r" in attributes:
                self._reference, self._cells_since = attributes["r"], 0
            else:
                self._cells_since += 1
        elif name == "v":
            if self._awaits_result or self._cell.get("s", "0") in self._codes:
                self._parser.CharacterDataHandler = self._note_value
                self._parser.EndElementHandler = self._end_value
        elif name == "row":
            self._line, self._reference, self._cells_since = int(attributes.get("r", self._line + 1)), "", 0
        elif name == "f" and tag != "xm:f":  # that one belongs to a validation or a chart
            self.uncalculated += 1
            self._awaits_result = True

    def _note_value(self, text: str) -> None:
        self._note_result()
        if self._cell.get("t", "n") == "n" and (code := self._codes.get(self._cell.get("s", "0"))):
            self.formats.note(self._line, _place_of(self._reference.rstrip(string.digits)) + self._cells_since, code)

    def _end_value(self, tag: str) -> None:
        self._parser.CharacterDataHandler = self._parser.EndElementHandler = None
        if self._cell.get("t") == "str":  # an empty text is a result too
            self._note_result()

    def _note_result(self) -> None:
        if self._awaits_result:
            self.uncalculated -= 1
            self._awaits_result = False


@cache
def _place_of(letters: str) -> int:
    return reduce(lambda number, letter: number * 26 + ord(letter) - 64, letters.upper(), 0) - 1


def _may_lack_results(archive: zipfile.ZipFile, path: str) -> bool:
    xml = b""
    with archive.open(path) as part:
        while chunk := part.read(2**22):
            xml = xml[-100:] + chunk
            if b"f>" in xml and any(mark in xml for mark in _NO_RESULT):
                return True
    return False


def _sheet_path(archive: zipfile.ZipFile, sheet: str) -> str:
    tabs = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    ids = {tab.get("name"): value for tab in tabs for key, value in tab.attrib.items() if key.endswith("}id")}
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    return posixpath.normpath(posixpath.join("/xl", targets[ids[sheet]])).lstrip("/")


def _codes_that_matter(archive: zipfile.ZipFile) -> dict[str, str]:
    """Number formats by the number of their style. Currencies matter only if the workbook has several."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    defined = {one.get("numFmtId", ""): one.get("formatCode", "") for one in styles.iterfind("{*}numFmts/{*}numFmt")}
    by_id = _BUILT_IN_CODES | defined
    codes = [by_id.get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/{*}xf")]
    has_several = len(currencies_of(codes)) > 1
    return {str(number): code for number, code in enumerate(codes) if zeros_of(code) or (has_several and code)}
