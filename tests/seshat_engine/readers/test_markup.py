"""The HTML, MHTML and SpreadsheetML that systems save as .xls."""

import http.server
import threading
from email.message import EmailMessage

import pytest

from seshat_engine.errors import InputError
from seshat_engine.readers.files import preview
from seshat_engine.readers.inputs import ReadOptions
from tests.seshat_engine.readers.reading import file_of, read, refusal, remarks, source_of

SALES = [["sku", "qty"], ["A", "1"], ["B", "2"]]
NAMESPACE = "urn:schemas-microsoft-com:office:spreadsheet"


def html_table(rows):
    return "<table>" + "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows) + "</table>"


def cell(text, kind="String", attributes=""):
    return f'<Cell {attributes}><Data ss:Type="{kind}">{text}</Data></Cell>'


def worksheet(*rows, name="Sales", after=""):
    body = "".join(row if row.startswith(("<Row", "<Column")) else f"<Row>{row}</Row>" for row in rows)
    return f'<Worksheet ss:Name="{name}"><Table>{body}</Table>{after}</Worksheet>'


def workbook(*parts, start='<?xml version="1.0"?>\n<?mso-application progid="Excel.Sheet"?>\n'):
    return f'{start}<Workbook xmlns="{NAMESPACE}" xmlns:ss="{NAMESPACE}">{"".join(parts)}</Workbook>'


PAGES = {
    "bare": html_table(SALES),
    "XHTML": f'<?xml version="1.0"?><!DOCTYPE html><html><body>{html_table(SALES)}</body></html>',
    "a fragment": f"\ufeff\r\n<div><h1>Sales</h1>{html_table(SALES)}</div>",
    "after a title": f"Sales, March<br>{html_table(SALES)}",
    "after a line of text": "Sales\n" + html_table(SALES).replace("<tr>", "\n<tr>"),
    "after a comment": f'<!-- Sales, March -->\n<h1>27" screens</h1>\n\t{html_table(SALES)}',
    "after a bold title": f"<b>Sales, March</b>\n{html_table(SALES)}",
    "UTF-16": f"<html><meta charset=unicode>{html_table(SALES)}".encode("utf-16"),
    "unclosed tags": "<TABLE><TH>sku<TH>qty<TR><TD><FONT>A<TD><B>1<TR><TD>B<TD>2</TABLE>",
    "inside a frame of tables": html_table([["Shop"], [html_table(SALES)]]),
    "a table in a cell": html_table([SALES[0], [html_table([["A"]]), "1"], SALES[2]]),
    "a title": html_table(SALES).replace("<table>", "<table><caption>Q1</caption><tr><td colspan=2>Sales report<tr>"),
    "scripts": html_table([SALES[0], ["A<script>'<td>x'</script><!-- <td> -->", "<style>b{}</style>1"], SALES[2]]),
    "a table for each page": html_table(SALES[:2]) + "<p>Page 2</p>" + html_table(SALES[::2]),
}


@pytest.mark.parametrize("name", PAGES)
def test_each_page_gives_the_same_table(name):
    assert read(PAGES[name]) == SALES


@pytest.mark.parametrize(
    "text",
    ['<b>Name</b>,Body\nA,"{}"', "<b>Name</b>;Body\nA;See {}", 'Name,Body\nA,"<p>x</p>\n{}"', "Body\n{}"],
)
def test_a_table_in_a_field_leaves_the_file_delimited(text):
    (_, row) = read(text.format(html_table(SALES)) + "\n")
    assert row[-1].endswith(html_table(SALES))


def test_a_cell_lands_as_a_browser_shows_it():
    cells = {"R&amp;D &euro;": "R&D €", " a\n  <b>b</b>c ": "a bc", "a<br>b": "a\nb", "&nbsp;": "", "007": "007"}
    assert read(html_table([["a", "b", "c", "d", "e"], cells]))[1] == list(cells.values())


def test_spans_keep_cells_in_their_columns():
    page = """<table><thead><tr><th rowspan=9>store<th>sku<th>size<th>qty</thead>
        <tr><td rowspan="2">North<td colspan="2" rowspan=2>A<td>1<tr><td>2<tr><td>South<td>B<td>L<td>3</table>"""
    assert read(page)[1:] == [["North", "A", "", "1"], ["", "", "", "2"], ["South", "B", "L", "3"]]
    assert read(page, fill_merged=True)[2] == ["North", "A", "", "2"]
    assert "merged over several rows" in remarks(page)


def test_a_header_in_a_table_of_its_own_is_joined_to_the_rows():
    header, rows = ["sku", "item", "qty"], [["A", "Tea", "1"], ["B", "Jam", "2"]]
    assert read(html_table([header]) + html_table(rows)) == [header, *rows]
    assert read(html_table([header, rows[0]]) + html_table(rows[1:])) == [header, *rows]
    assert read(html_table([["Home", "Print", "Help"]]) + html_table([header, *rows])) == [header, *rows]


@pytest.mark.parametrize("start", ["<h2>By <b>day</b></h2><table>", "<table><caption>By day</caption>"])
def test_a_summary_under_its_own_heading_is_not_joined(start):
    rows = [["item", "day", "net"], ["a", "Mon", "10.25"], ["b", "Tue", "3.5"], ["c", "Tue", "4.15"]]
    summary = html_table([["Mon", "1", "10.25"], ["Tue", "2", "7.65"]])
    seen = preview(file_of(html_table(rows) + summary.replace("<table>", start)), ReadOptions())
    assert seen.rows == rows[1:]
    assert "a heading and no header: Table 2" in seen.warnings[0]
    assert "If one is a summary" in preview(file_of(html_table(rows) + summary), ReadOptions()).warnings[0]


def test_tables_with_one_header_are_joined_with_a_warning_if_their_headings_differ():
    sales = f"<h2>Sales</h2>{html_table(SALES)}"
    assert preview(file_of(sales * 2), ReadOptions()).warnings == []
    assert "Joined 2" in preview(file_of(sales + sales.replace("Sales", "Returns")), ReadOptions()).warnings[0]


def test_hidden_text_is_left_out_of_a_cell_unless_excel_cut_it_off():
    cells = {
        '<span style="DISPLAY: none">0001<b>0</b><br>25</span>10.25': "10.25",
        "<input hidden><span hidden>2050</span>20.50": "20.50",
        "Tea<div hidden>never closed": "Tea",
        "Green t<span style='display:none'>ea</span>": "Green t",
    }
    page = html_table([["a", "b", "c", "d"], cells])
    assert read(page)[1] == list(cells.values())
    assert read(f'<html xmlns:x="urn:schemas-microsoft-com:office:excel">{page}')[1][::3] == ["10.25", "Green tea"]


def test_a_number_that_excel_shows_cut_or_rounded_lands_whole():
    cells = {
        '"1234567.891">########': "1234567.891",
        '"123456789012">1.23E+11': "123456789012",
        '"1010.2549999999999">1,010.25': "1010.255",
        '"45366">3/15/2024': "3/15/2024",
        '"2134">02134': "02134",
        '"">10.50': "10.50",
    }
    page = "<table><tr><th>sku<th>value" + "".join(f"<tr><td>A<td x:num={cell}" for cell in cells) + "</table>"
    assert [row[1] for row in read(page)[1:]] == list(cells.values())


def test_the_largest_table_is_read_unless_one_is_named():
    page = html_table([["Store", "North"]]) + html_table(SALES) + html_table(SALES[:2])
    seen = preview(file_of(page), ReadOptions())
    assert (seen.kind, seen.sheets) == ("html", ["Table 1", "Table 2", "Table 3", "Table 2 and those like it"])
    assert 'and not "Table 1". ' in seen.notices[0]
    assert read(page, **seen.options.model_dump()) == [*SALES, SALES[1]]
    assert read(page, sheet="table 2") == SALES


@pytest.mark.parametrize(
    ("label", "encoding", "text"),
    [
        ("windows-1250", "cp1250", "Łódź"),
        ("ISO-8859-1", "cp1252", "5 €"),
        ("x-sjis", "cp932", "①東京"),
        ("utf-16", "utf-8", "é"),
    ],
)
def test_a_declared_charset_is_used(label, encoding, text):
    page = f'<meta http-equiv=Content-Type content="text/html; charset={label}">{html_table([["town"], [text]])}'
    book = workbook(worksheet(cell("town"), cell(text)), start=f"<?xml version='1.0' encoding='{label}'?>")
    for content in (page.encode(encoding), book.encode(encoding)):
        seen = preview(file_of(content), ReadOptions())
        assert (seen.rows, seen.options.encoding) == ([[text]], encoding)


def test_a_charset_that_is_absent_or_wrong_can_be_corrected():
    page = html_table([["item"], ["Crème brûlée"]])
    assert "was read as cp1252" in remarks(page.encode("cp1252"))
    mislabelled = f"<meta charset=utf-8>{page}".encode("cp1252")
    with pytest.raises(InputError, match=r"not valid utf-8.*set the encoding"):
        read(mislabelled)
    assert read(mislabelled, encoding="cp1252")[1] == ["Crème brûlée"]


@pytest.mark.parametrize("transfer", ["quoted-printable", "base64"])
def test_a_web_archive_offers_the_tables_of_all_its_pages(transfer):
    message = EmailMessage()
    message["MIME-Version"] = "1.0"
    pages = {"a.htm": "<frameset></frameset>", "sheet001.htm": html_table([["город"], ["Тверь"]])}
    for name, page in (pages | {"sheet002.htm": html_table(SALES), "tabstrip.htm": html_table([["Tab"]])}).items():
        message.add_related(page, subtype="html", charset="koi8-r", cte=transfer, headers=[f"Content-Location: {name}"])
    seen = preview(file_of(message.as_bytes()), ReadOptions())
    assert (seen.sheets, seen.rows) == (["Table 1", "Table 2"], SALES[1:])
    assert read(message.as_bytes(), sheet="Table 1") == [["город"], ["Тверь"]]
    with pytest.raises(InputError, match=r"MHTML.*cut short"):
        read(message.as_bytes()[:-90])


def test_a_page_that_was_cut_short_gives_a_warning():
    assert "cut short" in remarks(html_table(SALES)[:-14])
    assert remarks(html_table(SALES)) == ""


def test_spreadsheetml_cells_land_as_those_of_xlsx():
    cells = {
        "10.2": cell("10.199999999999999", "Number"),
        "12345678901234567890": cell("12345678901234567890", "Number"),
        "02134": cell("2134", "Number", 'ss:StyleID="child"'),
        "n/a": cell("n/a", "Number"),
        "2024-03-01": cell("2024-03-01T00:00:00.000", "DateTime"),
        "2024-03-01T09:30:00": cell("2024-03-01T09:30:00.000", "DateTime"),
        "13:08:00": cell("1899-12-31T13:08:00.000", "DateTime"),
        "TRUE": cell("1", "Boolean"),
        "#N/A": cell("#N/A", "Error"),
        "a b": '<Cell><ss:Data ss:Type="String" xmlns="http://www.w3.org/TR/REC-html40"><B>a</B> b</ss:Data></Cell>',
        "": "<Cell><Comment><Data>A note</Data></Comment></Cell>",
    }
    styles = '<Style ss:ID="zip"><NumberFormat ss:Format="00000"/></Style><Style ss:ID="child" ss:Parent="zip"/>'
    header = "".join(cell(f"c{number}") for number in range(len(cells)))
    assert read(workbook(f"<Styles>{styles}</Styles>", worksheet(header, "".join(cells.values()))))[1] == list(cells)


def test_spreadsheetml_places_cells_by_index_and_merge():
    book = workbook(
        worksheet(
            f'<Row ss:Index="3">{cell("store")}{cell("sku")}{cell("qty")}</Row>',
            cell("North", attributes='ss:MergeDown="1"') + cell(1, "Number", 'ss:Index="3"'),
            cell("B", attributes='ss:Index="2"') + cell(2, "Number"),
            cell("South", attributes='ss:MergeAcross="1"') + cell(5, "Number"),
        ),
        start="\n",
    )
    assert read(book)[1:] == [["North", "", "1"], ["", "B", "2"], ["South", "", "5"]]
    assert read(book, fill_merged=True)[2] == ["North", "B", "2"]
    assert preview(file_of(book), ReadOptions()).options.header_row == 3


def test_spreadsheetml_passes_over_hidden_sheets_and_keeps_currencies():
    styles = '<Style ss:ID="e"><NumberFormat ss:Format="Euro Currency"/></Style>'
    styles += '<Style ss:ID="p"><NumberFormat ss:Format="&quot;£&quot;0.00"/></Style>'
    hidden = "<WorksheetOptions><Visible>SheetHidden</Visible></WorksheetOptions>"
    book = workbook(
        f"<Styles>{styles}</Styles>",
        worksheet(*[cell("x")] * 9, name="Lookup", after=hidden),
        worksheet('<Column ss:StyleID="e"/>', cell("Net"), cell(1, "Number"), cell(2, "Number", 'ss:StyleID="p"')),
    )
    assert read(book) == [["Net"], ["€1"], ["£2"]]


REFUSED = {
    "no table in it": '<?xml version="1.0"?><sales><sale>wombat</sale></sales>',
    "cut short at line 3": workbook(worksheet(cell("wombat")))[:-20],
    "no number": workbook(worksheet(cell("a", attributes='ss:Index="wombat"'))),
    "spans too many cells": workbook(worksheet(f'<Row ss:Index="2000000000">{cell("a")}</Row>')),
    "stray cells far": "<table><tr>" + "<td colspan=1000>wombat" * 20,
    "declares entities": workbook(
        worksheet(cell("&a;")), start='<?xml version="1.0"?><!DOCTYPE x [<!ENTITY a "wombat">]>'
    ),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refusals_name_the_cause_and_no_value(cause):
    said = refusal(source_of(REFUSED[cause]))
    assert cause in said
    assert "wombat" not in said


def test_nothing_is_fetched_and_no_entity_is_expanded(tmp_path):
    asked = []

    class Recorder(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    (dtd := tmp_path / "own.dtd").write_text('<!ENTITY a "wombat">')
    with http.server.HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        try:
            for address in (url, dtd.as_uri()):
                doctype = f'<!DOCTYPE x SYSTEM "{address}">'
                page = f'{doctype}<link href="{url}"><img src="{url}">{html_table([["sku"], ["&a;"]])}'
                book = workbook(worksheet(cell("sku"), cell("&a;")), start=doctype)
                assert read(page) == read(book) == [["sku"], ["&a;"]]
        finally:
            server.shutdown()
    assert not asked
