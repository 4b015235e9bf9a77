"""What a workbook says beside its values: currencies, merged cells and formulas."""

import io
import re
import zipfile

import openpyxl
import pytest
import xlsxwriter

from seshat_engine.readers.cell_formats import currency_of
from tests.seshat_engine.readers.reading import read, remarks, saved, source_of, table_of, zip_of

DOLLARS, EUROS = "[$$-409]#,##0.00", "#,##0.00\\ [$€-407]"


def book_of(rows, merged=()):
    """A cell is a value, or a value and its format."""
    book = openpyxl.Workbook()
    for line, row in enumerate(rows, 1):
        for place, cell in enumerate(row, 1):
            value, code = cell if isinstance(cell, tuple) else (cell, "General")
            book.active.cell(line, place, value).number_format = code
    for cells in merged:
        book.active.merge_cells(cells)
    return saved(book)


@pytest.mark.parametrize(
    ("code", "currency"),
    [
        (DOLLARS, "$"),
        (EUROS, "€"),
        ("[$USD] 0", "$"),
        ("[$$-1009]0", "CAD"),
        ("[$$-en-AU]0", "AUD"),
        ("[$￥-804]0", "CNY"),
        ("0 [$kr.-406]", "DKK"),
        ('_("£"* #,##0.00_);_("£"* \\(#,##0.00\\);_("£"* "-"??_);_(@_)', "£"),
        ("[Blue]\\$0.00", "$"),
        ('#,##0.00 "zł"', "zł"),
        ("0\\ \\C\\H\\F", "CHF"),
        ('"R$" 0', "R$"),
        ("_-* #,##0.00\\ _€_-", ""),  # only as much space as the sign would take
        ("[$-409]d-mmm-yy", ""),
        ("MMM", ""),
        ('0.0 "kg"', ""),
        ("0.00E+00", ""),
        ("General", ""),
    ],
)
def test_the_currency_of_a_format(code, currency):
    assert currency_of(code) == currency


def test_cells_in_several_currencies_land_with_them():
    amounts = [(10.5, EUROS), (-3, DOLLARS), (20, '"CHF" 0'), 7, (None, "[$¥-411]0"), ("free", EUROS)]
    rows = [[None, f"R{number}", amount, (number, EUROS)] for number, amount in enumerate(amounts)]
    source = source_of(book_of([["Sales"], [], [None, "Order", "Amount", "Fee"], *rows]))
    _, landed, fees = zip(*table_of(source)[1:], strict=True)
    assert (landed, fees) == (("€10.5", "-$3", "CHF 20", "7", "", "free"), tuple("012345"))
    assert [warning.partition(". ")[0] for warning in source.info.warnings] == [
        "The cells of Amount are formatted in several currencies: $, CHF and €"
    ]


def test_one_currency_in_several_formats_lands_as_plain_numbers():
    content = book_of([["Net", "Cost"], [(1, EUROS), (3, DOLLARS)], [(2, '0 "EUR"'), (4, '"$"0')]])
    assert (read(content)[1:], remarks(content)) == ([["1", "3"], ["2", "4"]], "")


def test_cells_with_no_reference_and_formats_that_are_built_in_are_understood():
    content = book_of([["Order", "Net"], ["A", (1, '"$"#,##0.00_);("$"#,##0.00)')], ["B", (2, EUROS)]])
    archive = zipfile.ZipFile(io.BytesIO(content))
    bare = zip_of({name: re.sub(rb' r="\w+"', b"", archive.read(name)) for name in archive.namelist()})
    assert read(content)[1:] == read(bare)[1:] == [["A", "$1"], ["B", "€2"]]


def test_only_formulas_with_no_result_are_counted():
    with xlsxwriter.Workbook(stream := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["qty", "=1+1", "=2+2", "=3+3", '=""'])
    archive = zipfile.ZipFile(stream)
    parts = {name: archive.read(name) for name in archive.namelist()}
    xml = parts["xl/worksheets/sheet1.xml"].replace(b"2+2</f><v>0</v>", b"2+2</f>")
    xml = xml.replace(b"3+3</f><v>0</v>", b"3+3</f><v/>").replace(b'><f>""</f><v>0', b' t="str"><f>""</f><v>')
    assert "landed as blank: 2." in remarks(zip_of(parts | {"xl/worksheets/sheet1.xml": xml}))
    assert remarks(stream.getvalue()) == ""


STORES = [["Store", "Item", "Qty"], ["North", "Tea", 1], [None, "Jam", 5], [None, "Oil", 2], ["South", "Tea", 4]]


def test_a_cell_merged_over_rows_gives_a_warning_or_its_value_to_each():
    content = book_of([*STORES, [None, "Bun", 3]], ["A2:A4"])
    assert [row[0] for row in read(content)[1:]] == ["North", "", "", "South", ""]
    assert "Found 1 cell (line 2) merged over several rows" in remarks(content)
    source = source_of(content, fill_merged=True)
    assert [row[0] for row in table_of(source)[1:]] == ["North", "North", "North", "South", ""]
    assert not source.info.warnings


def test_filling_leaves_the_header_and_adds_no_rows():
    content = book_of([STORES[0], [], STORES[1], [], STORES[4]], [f"{x}{y}:{x}{y + 1}" for x in "ABC" for y in (1, 3)])
    assert read(content, fill_merged=True) == read(content) == [STORES[0], ["North", "Tea", "1"], ["South", "Tea", "4"]]
    assert "several rows" not in remarks(content)
    two_rows = book_of([["Store", "Sold", None], [None, "Item", "Qty"], *STORES[1:]], ["A1:A2", "B1:C1"])
    assert read(two_rows, fill_merged=True) == read(two_rows)
    assert "several rows" not in remarks(two_rows)
