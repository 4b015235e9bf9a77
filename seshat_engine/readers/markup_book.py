"""Decodes the HTML, MHTML and SpreadsheetML that systems save as `.xls`, and hands each to its parser."""

import email
import io
import re

import webencodings

from seshat_engine.readers.html_tables import html_book
from seshat_engine.readers.inputs import InputFile
from seshat_engine.readers.parsed_sheet import ParsedBook, WorkbookRefusal
from seshat_engine.readers.spreadsheetml import spreadsheetml_book
from seshat_engine.readers.whole_text import WholeText

_DECLARATION = re.compile(rb"""<(?:meta|\?xml)[^>]{0,200}?(?:charset|encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_DECLARED_WITHIN = 8192


class MarkupFile:
    def __init__(self, name: str, encoding: str | None, code_pages: list[str]) -> None:
        self._name, self._given, self._code_pages = name, encoding, code_pages
        self.encoding = encoding
        self.notices: list[str] = []

    def parse(self, content: bytes, syntax: str) -> ParsedBook:
        if syntax == "spreadsheetml":
            return spreadsheetml_book(self._decoded(content))
        return html_book(self._pages(content) if syntax == "mhtml" else [self._decoded(content)])

    def _pages(self, content: bytes) -> list[bytes]:
        message = email.message_from_bytes(content.removeprefix(b"\xef\xbb\xbf").lstrip())
        if message.defects:
            raise WorkbookRefusal("is a web archive (MHTML) that is damaged or cut short. Export it again.")
        return [
            self._decoded(page, part.get_content_charset())
            for part in message.walk()
            if part.get_content_type() == "text/html" and isinstance(page := part.get_payload(decode=True), bytes)
            if not str(part["Content-Location"]).endswith("tabstrip.htm")  # Excel's row of sheet tabs
        ]

    def _decoded(self, content: bytes, label: str | None = None) -> bytes:
        file = InputFile(self._name, lambda: io.BytesIO(content))
        text = WholeText(file, self._given or _declared(content, label), self._code_pages)
        decoded = b"".join(text.chunks())
        if not self.encoding or not content.isascii():  # a page in ASCII says nothing about the others
            self.encoding = text.encoding
        self.notices += [notice for notice in text.notices if notice not in self.notices]
        return decoded


def _declared(content: bytes, label: str | None) -> str | None:
    """None leaves it to detection. A byte order mark overrules a declaration, as it does in a browser."""
    if not label and (declaration := _DECLARATION.search(content, 0, _DECLARED_WITHIN)):
        label = declaration[1].decode()
    known = webencodings.lookup(label or "")
    # .NET declares UTF-16 in text that it then saves as UTF-8. True UTF-16 is found without a declaration.
    if not known or known.name.startswith(("utf-16", "replacement", "x-user")) or content.startswith(b"\xef\xbb\xbf"):
        return None
    return str(known.codec_info.name)
