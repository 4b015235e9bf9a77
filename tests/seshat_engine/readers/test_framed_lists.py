import os
import subprocess

import pytest

from seshat_engine.errors import InputError
from seshat_engine.readers.delimited import DelimitedFile
from seshat_engine.readers.files import preview
from seshat_engine.readers.inputs import ReadOptions
from seshat_web.embedded.binaries import postgres_folder
from tests.seshat_engine.readers.reading import file_of, read, remarks

CLEAN = [["sku", "name", "amount"], ["A1", "Tea, green", "2.50"], ["B2", "", "11.00"], ["C3", '"Big" mug', "4.25"]]
MYSQL = """\
mysql> select sku, name, amount from sales;
+-----+------------+--------+
| sku | name       | amount |
+-----+------------+--------+
| A1  | Tea, green |   2.50 |
| B2  |            |  11.00 |
| C3  | "Big" mug  |   4.25 |
+-----+------------+--------+
3 rows in set (0.00 sec)
"""
PSQL = """\
       Sales in March
 sku |    name    | amount
-----+------------+--------
 A1  | Tea, green |   2.50
 B2  |            |  11.00
 C3  | "Big" mug  |   4.25
(3 Zeilen)

Time: 0.412 ms
"""
SAP = """\
31.03.2024   Dynamic List Display   1
--------------------------
|Data statistics|Number of|
|-------------------------|
|Records passed |       3 |
--------------------------

------------------------
|Sales by material     |
|----------------------|
|sku|name      | amount|
|----------------------|
|A1 |Tea, green|  2.50 |
|B2 |          | 11.00 |
------------------------
\f31.03.2024   Dynamic List Display   2
------------------------
|Sales by material     |
|----------------------|
|sku|name      | amount|
|----------------------|
|C3 |"Big" mug |  4.25 |
------------------------
"""
MARKDOWN = """\
# Sales

Figures for March, before tax.

| sku | name | amount |
|:--|:-:|--:|
| A1 | Tea, green | 2.50 |
| B2 | | 11.00
| C3 | "Big" mug | 4.25 |

Ask the shop for more.
"""
BOX = """\
┏━━━━━┳━━━━━━━━━━━━┳━━━━━━━━┓
┃ sku ┃ name       ┃ amount ┃
┡━━━━━╇━━━━━━━━━━━━╇━━━━━━━━┩
│ A1  │ Tea, green │   2.50 │
├─────┼────────────┼────────┤
│ B2  │            │  11.00 │
├─────┼────────────┼────────┤
│ C3  │ "Big" mug  │   4.25 │
├─────┴────────────┴────────┤
│ 3 rows          3 columns │
└───────────────────────────┘
"""
BARE_MARKDOWN = 'sku | name | amount\n--- | --- | ---\nA1 | Tea, green | 2.50\nB2 | | 11.00\nC3 | "Big" mug | 4.25\n'
LISTS = {"mysql": MYSQL, "psql": PSQL, "sap": SAP, "markdown": MARKDOWN, "bare": BARE_MARKDOWN, "box": BOX}


def rows_of(content):
    return list(DelimitedFile(file_of(content), ReadOptions()).pieces())


@pytest.mark.parametrize("name", LISTS)
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text,
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: "".join(f"    {line}  \n" for line in text.split("\n")),
        lambda text: f"```\n{text}```",
    ],
    ids=["as printed", "on Windows", "indented", "fenced"],
)
def test_a_framed_list_gives_the_clean_table_each_time(name, save):
    content = save(LISTS[name])
    assert read(content) == CLEAN
    confirmed = preview(file_of(content), ReadOptions()).options
    assert confirmed.separator == "frame"
    assert read(content, **confirmed.to_plain()) == CLEAN


def test_rows_keep_their_lines_and_what_is_left_out_is_named():
    assert [row.line for row in rows_of(SAP)] == [11, 13, 14, 20, 22]
    assert "Skipped 6 lines (lines 1, 3, 5, 9, 16 and more) of text around the list" in remarks(SAP)
    assert "Skipped 2 lines (lines 1, 9) of text around the list" in remarks(MYSQL)


def test_a_list_of_many_pages_loses_no_row():
    page = "Report 7 | Page {}\n------------\n|sku  |qty |\n|----------|\n" + "|A1   |  2 |\n" * 50 + "------------\n\f"
    assert read("".join(map(page.format, range(2000)))) == [["sku", "qty"], *[["A1", "2"]] * 100_000]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (MYSQL.replace("Tea, green", "Tea| green"), "Tea| green"),
        (MYSQL.replace("Tea, green", "緑茶|green"), "緑茶|green"),
        (MYSQL.replace("Tea, green", "Tea\n\ngreen"), "Tea\n\ngreen"),
        (MYSQL.replace("Tea, green", "Tea green+"), "Tea green+"),
        (MYSQL.replace("Tea, green", "----------"), "----------"),
        (PSQL.replace("Tea, green", "Tea | mint"), "Tea | mint"),
        (SAP.replace("Tea, green", "Tea|green+"), "Tea|green+"),
        (MARKDOWN.replace("Tea, green", r"Tea \| green"), "Tea | green"),
        (BOX.replace("Tea, green", "Tea| green"), "Tea| green"),
    ],
)
def test_a_value_may_hold_what_frames_are_made_of(content, name):
    assert read(content) == [CLEAN[0], ["A1", name, "2.50"], *CLEAN[2:]]


def test_a_row_of_placeholders_is_no_rule():
    assert read(MYSQL.replace("| B2  |            |  11.00 |", "| -   | --         |      - |"))[2] == ["-", "--", "-"]


def test_a_cell_that_spans_columns_leaves_the_others_in_place():
    spanning = SAP.replace("|B2 |          | 11.00 |", "|* Plant 1000  | 11.00 |\n|B2 |            11.00 |")
    assert [row.cells for row in rows_of(spanning)[2:4]] == [["* Plant 1000", "", "11.00"], ["B2", "", "11.00"]]


def test_a_bar_that_cannot_be_placed_is_refused_by_line():
    with pytest.raises(InputError, match=r"line 7\) with more fields"):
        read(MARKDOWN.replace("Tea, green", "Tea | green"))


def test_a_value_that_never_ends_is_refused(monkeypatch):
    monkeypatch.setenv("SESHAT_WEB_MAX_CELL_BYTES", "1000")
    with pytest.raises(InputError, match=r"row at line 3 .* SESHAT_WEB_MAX_CELL_BYTES"):
        read(" a | b\n---+---\n" + " x+| 1\n" * 1000)


def test_one_column_and_no_rows():
    assert read("+-----+\n| sku |\n+-----+\n| A1  |\n| B2  |\n+-----+\n2 rows in set\n") == [["sku"], ["A1"], ["B2"]]
    assert read(" sku | qty\n-----+-----\n(0 rows)\n") == [["sku", "qty"]]


@pytest.mark.parametrize(
    "content",
    [
        'sku|name\n---|---\nA1|"Tea|green"\nB2|Rice\n',
        'Sales\n-----\nsku|name\nA1|"Tea|green"\nB2|Rice\n',
        "Sales | March\n-------------\nsku,name\nA1,Tea\nB2,Rice\n",
        "+-------+\n| Sales |\n+-------+\nsku,name\nA1,Tea\nB2,Rice\n",
        "sku | qty\nA1 | 1\nB2 | 2\n--------\nTotal | 3\n",
        "sku,tags\nA1,a | b\n-----\nB2,c | d\n",
        "  Sales\n---------\n sku,name\nA1,Tea\n",
    ],
)
def test_bars_and_dashes_in_an_ordinary_file_make_no_frame(content):
    assert DelimitedFile(file_of(content), ReadOptions()).options.separator != "frame"


def test_a_given_separator_decides():
    """Uploads that were confirmed with the bar as their separator are therefore read as they were."""
    assert read(BARE_MARKDOWN, separator="|", quote="")[1] == ["A1 ", " Tea, green ", " 2.50"]
    assert read(MARKDOWN + "More prose.\n" * 40, separator="frame") == CLEAN
    with pytest.raises(InputError, match="Choose another separator"):
        read("sku,qty\nA,1\n", separator="frame")


@pytest.mark.parametrize("style", ["border=1", "border=2", "linestyle=unicode", "linestyle=unicode border=2"])
@pytest.mark.parametrize("columns", ["id, name, note", "name"])
def test_what_psql_prints_is_read_back(warehouse, style, columns):
    values = ["A+", "Tea | mint", "two\nlines", "緑茶 | 大", "a longer value +", "-x"]
    names = ", ".join(f"({number}, '{name}')" for number, name in enumerate(values, 1))
    query = f"SELECT {columns} FROM (VALUES {names}) AS t(id, name), lower(name) AS note"
    command = [postgres_folder(None) / "psql", "-X", *(f"-P{one}" for one in style.split()), warehouse.owner]
    environment = os.environ | {"PGCLIENTENCODING": "UTF8"}
    printed = subprocess.run(command, input=query.encode(), capture_output=True, check=True, env=environment)
    rows = [[str(number), name, name.lower()] if "," in columns else [name] for number, name in enumerate(values, 1)]
    assert read(printed.stdout) == [columns.split(", "), *rows]
