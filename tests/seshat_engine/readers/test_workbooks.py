import datetime as dt
import io
import zipfile
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow as pa
import pytest

from seshat_engine.errors import InputError
from seshat_engine.readers.files import preview
from seshat_engine.readers.inputs import ReadOptions
from tests.seshat_engine.readers.reading import file_of, parquet_of, read, remarks, saved, xlsx_of, zip_of

ODS = """<office:document-content xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
 xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0"
 xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0">
<office:body><office:spreadsheet><table:table table:name="Sales"><table:table-row>\
<table:table-cell office:value-type="string"><text:p>qty</text:p></table:table-cell>\
<table:table-cell office:value-type="string"><text:p>sold</text:p></table:table-cell></table:table-row>\
<table:table-row><table:table-cell office:value-type="float" office:value="12"/>\
<table:table-cell office:value-type="date" office:date-value="2024-03-01"/></table:table-row>\
</table:table></office:spreadsheet></office:body></office:document-content>"""


def test_cells_land_as_the_text_a_person_would_write():
    cells = {
        "12": 12.0,
        "0.3": 0.1 + 0.2,
        "0.00000015": 1.5e-7,
        "4006381333931123": 4006381333931123,
        "0042": "0042",
        "TRUE": True,
        "2024-03-01": dt.date(2024, 3, 1),
        "13:08:00": dt.time(13, 8),
        "26:05:00": dt.timedelta(hours=26, minutes=5),
        "#N/A": "#N/A",
        "": None,
    }
    assert read(xlsx_of([[f"c{n}" for n in range(len(cells))], list(cells.values())]))[1] == list(cells)


def test_midnight_keeps_the_format_of_its_column():
    moments = [[dt.datetime.fromisoformat(text)] for text in ("2024-03-01", "2024-03-01T09:30")]
    assert read(xlsx_of([["sold"], *moments]))[1:] == [["2024-03-01T00:00:00"], ["2024-03-01T09:30:00"]]


def test_zeros_that_a_format_shows_are_kept_wherever_the_table_starts():
    book = openpyxl.Workbook()
    for place, value in {"B1": "Stores", "B3": "zip", "C3": "plus4", "B4": 2134, "C4": 21340001, "C5": "#REF!"}.items():
        book.active[place] = value
    book.active["B4"].number_format, book.active["C4"].number_format = "00000", r"00000\-0000"
    assert read(saved(book)) == [["zip", "plus4"], ["02134", "02134-0001"], ["", "#REF!"]]
    assert preview(file_of(saved(book)), ReadOptions()).options.header_row == 3


def test_a_formula_that_was_never_calculated_is_reported():
    assert "no saved result landed as blank: 1." in remarks(xlsx_of([["qty", "twice"], [2, "=A2*2"]]))


def test_the_largest_visible_sheet_is_read_unless_one_is_named():
    book = openpyxl.Workbook()
    for name, rows in {"Notes": 1, "Sales": 3, "Lookup": 9}.items():
        sheet = book.create_sheet(name)
        for _ in range(rows):
            sheet.append([name])
    book["Lookup"].sheet_state = "hidden"
    seen = preview(file_of(saved(book)), ReadOptions())
    assert (seen.options.sheet, seen.sheets) == ("Sales", ["Sheet", "Notes", "Sales", "Lookup"])
    assert '"Notes"' in seen.notices[0]
    assert read(saved(book), sheet="notes") == [["Notes"]]
    with pytest.raises(InputError, match="Choose one of: Sheet, Notes"):
        read(saved(book), sheet="Returns")
    with pytest.raises(InputError, match="empty"):
        read(saved(book), sheet="Sheet")


def test_xls_and_ods_are_read():
    ods = zip_of(
        {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "META-INF/manifest.xml": "", "content.xml": ODS}
    )
    xls = Path(__file__).with_name("one_sale.xls").read_bytes()
    assert read(ods) == read(xls) == [["qty", "sold"], ["12", "2024-03-01"]]


def test_a_stray_cell_in_the_far_corner_is_refused_and_takes_nothing_down():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    with pytest.raises(InputError, match="stray cells"):
        read(saved(book))


def test_a_workbook_that_needs_too_much_memory_is_refused(monkeypatch):
    monkeypatch.setenv("SESHAT_WEB_MAX_WORKBOOK_MEMORY_BYTES", str(200 * 2**20))
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["Z1000000"] = "x"
    with pytest.raises(InputError, match="SESHAT_WEB_MAX_WORKBOOK_MEMORY_BYTES"):
        read(saved(book))
    assert read(xlsx_of([["sku"], ["A"]])) == [["sku"], ["A"]]


def test_the_unzipped_size_is_limited(monkeypatch):
    monkeypatch.setenv("SESHAT_WEB_MAX_UNZIPPED_BYTES", "1000")
    with pytest.raises(InputError, match="SESHAT_WEB_MAX_UNZIPPED_BYTES"):
        read(xlsx_of([["sku"], ["A"]]))


def test_a_zip_bomb_is_refused_even_when_it_lies_about_its_size():
    bomb = zip_of({"xl/sharedStrings.xml": b" " * 70 * 2**20})
    with pytest.raises(InputError, match="zip bomb"):
        read(bomb)
    size = zipfile.ZipFile(io.BytesIO(bomb)).infolist()[0].file_size.to_bytes(4, "little")
    with pytest.raises(InputError, match="damaged or cut short"):
        read(bomb.replace(size, (100).to_bytes(4, "little")))


def test_parquet_types_land_as_text():
    moment = dt.datetime(2024, 3, 1, 10, 0, 0, tzinfo=dt.UTC)
    columns = {
        "12": pa.array([12.0]),
        "1.1": pa.array([1.1], pa.float32()),
        "9007199254740993": pa.array([2**53 + 1]),
        "0.00000000": pa.array([Decimal(0)], pa.decimal128(12, 8)),
        "10.50": pa.array([Decimal("10.5")], pa.decimal128(12, 2)),
        "2024-03-01": pa.array([moment.date()]),
        "2024-03-01 10:00:00": pa.array([moment], pa.timestamp("ns")),
        "2024-03-01 10:00:00Z": pa.array([moment], pa.timestamp("us", "Asia/Tokyo")),
        "10:00:00.25": pa.array([dt.time(10, 0, 0, 250_000)]),
        "true": pa.array([True]),
        "cash": pa.array(["cash"]).dictionary_encode(),
        '[{"a": "é"}]': pa.array([[{"a": "é"}]]),
        r"\x00ff": pa.array([b"\0\xff"]),
        None: pa.nulls(1),
    }
    assert read(parquet_of(pa.table(list(columns.values()), names=["same"] * len(columns))))[1] == list(columns)
