"""The subprocess of `workbook.py`: reads a request and a workbook, and writes JSON lines."""

import bisect
import datetime as dt
import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any

import python_calamine as calamine

from seshat_engine.errors import InputError
from seshat_engine.plurals import join_names
from seshat_engine.readers.calamine_book import PARSER_ERRORS, CalamineBook, refusal_for
from seshat_engine.readers.parsed_sheet import MergedCell, ParsedBook, ParsedSheet, WorkbookRefusal

_CELLS_AT_ONCE = 50_000
_EXACT_WHOLE = 2**53
_SHEETS_NAMED = 20


def main() -> None:
    request = json.loads(sys.stdin.buffer.readline())
    with suppress(ImportError, ValueError, OSError):  # Windows has neither limit, and macOS lacks the second
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a dump would put the cells on disk
        resource.setrlimit(resource.RLIMIT_AS, (request["memory"], request["memory"]))
    try:
        _send(_parse(sys.stdin.buffer.read(), request))
    except InputError as error:
        _send({"refusal": str(error)})
    except WorkbookRefusal as refusal:
        _send({"refusal": f"{request['name']} {refusal}"})
    except PARSER_ERRORS as error:
        _send({"refusal": f"{request['name']} {refusal_for(error)}"})


def _send(reply: object) -> None:
    sys.stdout.buffer.write(json.dumps(reply, ensure_ascii=False).encode() + b"\n")
    sys.stdout.buffer.flush()


def _parse(content: bytes, request: dict[str, Any]) -> dict[str, Any]:
    if request["syntax"] == "binary":
        return _read(CalamineBook(content), request["sheet"], [])
    from seshat_engine.readers.markup_book import MarkupFile  # slow to import

    file = MarkupFile(request["name"], request["encoding"], request["code_pages"])
    book = file.parse(content, request["syntax"])
    return _read(book, request["sheet"], file.notices) | {"encoding": file.encoding}


def _read(book: CalamineBook | ParsedBook, wanted: str | None, notices: list[str]) -> dict[str, Any]:
    """Sends the rows of one sheet, and returns its summary."""
    if not book.names:
        raise WorkbookRefusal("is empty: it has no worksheet.")
    sheet = book.largest((book.visible or book.names) if wanted is None else [_find_sheet(wanted, book.names)])
    filled_lines = _send_rows(sheet)
    if wanted is None and (others := [f'"{name}"' for name in book.names if name not in (sheet.name, *sheet.parts)]):
        notices.append(
            f'Read the largest visible sheet, "{sheet.name}", and not {join_names(others, _SHEETS_NAMED)}. '
            "Set the sheet to read another."
        )
    return {
        "sheet": sheet.name,
        "sheets": book.names,
        "notices": notices + sheet.notices,
        "warnings": sheet.warnings,
        "has_merged": bool(sheet.merged),
        "merged_down": [cell for cell in sheet.merged if _spans_rows(cell, filled_lines)],
        "currencies": sorted(sheet.formats.mixed_currencies.items()),
    }


def _find_sheet(wanted: str, names: list[str]) -> str:
    alike = [wanted] if wanted in names else [name for name in names if name.strip().lower() == wanted.strip().lower()]
    if len(alike) != 1:
        raise WorkbookRefusal(f'has no sheet "{wanted}". Choose one of: {", ".join(names)}.')
    return alike[0]


def _send_rows(sheet: ParsedSheet) -> list[int]:
    """Returns the lines that are not empty."""
    filled_lines, chunk, cells = [], [], 0
    for line, texts in enumerate(_rows(sheet), 1):
        if is_filled := any(texts):
            filled_lines.append(line)
        chunk.append((line, texts if is_filled else []))
        if (cells := cells + len(texts)) > _CELLS_AT_ONCE:
            _send(chunk)
            chunk, cells = [], 0
    _send(chunk)
    return filled_lines


def _spans_rows(cell: MergedCell, filled_lines: list[int]) -> bool:
    """Whether it reaches a further row that has values. Over empty rows, it only makes its own row taller."""
    return bisect.bisect(filled_lines, cell.last_line) > bisect.bisect(filled_lines, cell.line)


def _rows(sheet: ParsedSheet) -> Iterator[list[str]]:
    # The parser gives midnight as a bare date, which would leave a column of moments with two formats.
    with_moments = (row for row in sheet.rows() if dt.datetime in map(type, row))
    timed = {place for row in with_moments for place, cell in enumerate(row) if type(cell) is dt.datetime}
    for line, row in enumerate(sheet.rows(), 1):
        texts = [""] * sheet.left + [cell.replace("\0", "") if type(cell) is str else _text(cell) for cell in row]
        for place in timed:
            if place < len(row) and type(row[place]) is dt.date:
                texts[sheet.left + place] += "T00:00:00"
        sheet.formats.apply(line, texts)
        yield texts


def _text(cell: object) -> str:
    if type(cell) is float:
        if cell.is_integer() and abs(cell) < _EXACT_WHOLE:
            return str(int(cell))
        text = f"{cell:.15g}"  # what a spreadsheet shows; further digits are noise from binary fractions
        return f"{Decimal(text):f}" if "e" in text else text
    match cell:
        case bool():
            return "TRUE" if cell else "FALSE"
        case calamine.CellError():
            return cell.value
        case dt.date() | dt.time():
            return cell.isoformat()
        case dt.timedelta():
            minutes, seconds = divmod(abs(cell), dt.timedelta(minutes=1))
            clock = dt.time(0, 0, seconds.seconds, seconds.microseconds).isoformat()[5:]
            return f"{'-' if cell.days < 0 else ''}{minutes // 60:02}:{minutes % 60:02}{clock}"
    return str(cell)


if __name__ == "__main__":
    main()
