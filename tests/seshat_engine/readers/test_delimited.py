import io

import pytest

from seshat_engine.errors import InputError
from seshat_engine.readers.files import preview
from seshat_engine.readers.inputs import InputFile, ReadOptions
from tests.seshat_engine.readers.reading import file_of, read, remarks, source_of, table_of

CLEAN = [["sku", "qty", "store"], ["A", "1", "North"], ["B", "2", "South"]]
HEADER, BODY = "sku,qty,store\n", "A,1,North\nB,2,South\n"
PLAIN = HEADER + BODY


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.replace(",", ";"),
        PLAIN.replace(",", "\t"),
        PLAIN.replace(",", "|"),
        PLAIN.replace(",", "^"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("\n", "\r\r\n"),
        PLAIN.rstrip(),
        PLAIN + "\x1a",
        "\ufeff" + PLAIN,
        PLAIN.encode("utf-16"),
        PLAIN.encode("utf-16-be"),
        PLAIN.encode("utf-32"),
        '"sku", "qty", "store"\n"A", "1", "North"\n"B", "2", "South"\n',
        "'sku','qty','store'\n'A',1,'North'\n'B',2,'South'\n",
    ],
)
def test_every_way_of_saving_gives_the_same_table(content):
    assert read(content) == CLEAN


@pytest.mark.parametrize(
    ("content", "notice"),
    [
        ("sep=:\n" + PLAIN.replace(",", ":"), "names the separator"),
        ("Sales for March\n\n" + PLAIN, "1 title row (line 1)"),
        ("Sales,,\n,,\n" + PLAIN, "1 title row (line 1)"),
        ("Sales, March\n" + PLAIN, "1 title row (line 1)"),
        ("Sales, March\n" + PLAIN.replace(",", ";"), "1 title row (line 1)"),
        ("Store:,North\nPrinted,2024-03-01\n" + PLAIN, "2 title rows (lines 1, 2)"),
        ("# made by a, b, c and d\n" + PLAIN, "1 title row (line 1)"),
        ("Item,Amounts,\n" + PLAIN, "1 title row (line 1)"),
        (HEADER + ",pcs,\n" + BODY, "(line 2) of units"),
        (HEADER + "---,---,-----\n" + BODY, "(line 2) of units or dashes"),
        (HEADER + "-,-,-\n" + BODY, "(line 2) of units or dashes"),
        (HEADER + "A,1,North\n \n,,\nB,2,South\n", "2 empty rows (lines 3, 4)"),
        (HEADER + 'A,1,North\n\ufeff"sku",qty,store\nB,2,South\n', "1 repeated header row (line 3)"),
        (PLAIN + "Total,3,\n", "1 total row (line 4)"),
        (PLAIN + "\n(2 rows affected)\nsecond note\n", "2 footer rows (lines 5, 6)"),
        ("```csv\n" + PLAIN + "```\n", "1 footer row (line 5)"),
        (PLAIN.replace("\n", ",\n"), "1 empty column"),
        (HEADER + BODY.replace("\n", ",,\n"), "empty fields after the last column in 2 rows"),
        (PLAIN.replace("North", "North\0"), "1 NUL"),
    ],
)
def test_what_is_not_data_is_skipped_with_a_notice(content, notice):
    assert read(content) == CLEAN
    assert notice in remarks(content)


@pytest.mark.parametrize(
    ("field", "text"),
    [
        ("0042", "0042"),
        (" NULL ", " NULL "),
        ('12" pan', '12" pan'),
        ('"Big" mug', '"Big" mug'),
        ('"say ""hi"""', 'say "hi"'),
        (r'"say \"hi\" twice"', 'say "hi" twice'),
        ('"C:\\"', "C:\\"),
        ('"two\r\nlines, more"', "two\r\nlines, more"),
        ("'s-Hertogenbosch", "'s-Hertogenbosch"),
        ("a|b;c\td\u2028e", "a|b;c\td\u2028e"),
    ],
)
def test_cells_land_as_written(field, text):
    assert read(f"id,note,qty\n1,{field},5\n2,{field},6\n")[1:] == [["1", text, "5"], ["2", text, "6"]]


@pytest.mark.parametrize(
    "table",
    [
        [["amount"], ["1,5"], ["2,5"]],
        [["name"], ["Ann"], ["Lee, Bob"], ["Cy"]],
        [["Name, first", "Price, EUR"], ["Lee, Ann", "1,5"]],
        [["sku", "2023", "2024"], ["A", "1", "2"]],
        [["sku", "2024"], ["A", "1"]],
        [["# sku", "name"], ["A", "tea"], ["B", "rice"]],
        [["sku", "note", "memo"], ["A", "", ""], ["B", "x", "y"], ["C", "", ""]],
        [["brand", "litres"], ["Shell", "1"], ["Aral", "2"], ["Total", "9"]],
        [["status", "qty", "note"], ["Paid", "1", "x"], ["Created", "5", ""]],
        [["sku", "qty"], ["A", "ERROR"], ["B", "1"], ["C", "2"]],
        [["sku", "qty"]],
        [["name"], ["Lee, Ann"], ["Doe, Jo"]],
        [["store", "2024-01-01", "2024-02-01"], ["A", "n/a", "-"], ["B", "1", "2"], ["C", "3", "4"]],
    ],
)
def test_data_that_resembles_a_title_or_a_footer_is_kept(table):
    assert read("".join(";".join(row) + "\n" for row in table)) == table


@pytest.mark.parametrize(
    ("content", "header"),
    [
        ("Store,North\nPeriod,March\n\nsku,qty\nA,1\nB,2\n", ["sku", "qty"]),
        ("Sales report, March\n\nsku,qty\nA,1\nB,2\n", ["sku", "qty"]),
        ("Report\nMarch\n\nsku,qty\n", ["sku", "qty"]),
        ("sku,qty\n\nA,N/A\nB,1\nC,2\n", ["sku", "qty"]),
        (",name,city\n\nx,Ann,Leeds\ny,Bob,York\n", ["column_1", "name", "city"]),
    ],
)
def test_a_gap_alone_does_not_make_a_title(content, header):
    assert read(content)[0] == header


def test_empty_and_repeated_headers_get_stable_names():
    assert read(",qty, qty ,qty_2,Qty\n0,1,5,3,4\n")[0] == ["column_1", "qty", "qty_3", "qty_2", "Qty"]


def test_a_file_with_no_header_loses_no_row():
    assert read("Ann,12\nBob,7\n") == [["column_1", "column_2"], ["Ann", "12"], ["Bob", "7"]]
    assert read("Ann,12\nBob,7\n", header_row=1) == [["Ann", "12"], ["Bob", "7"]]


def test_ragged_rows_are_refused_by_line_until_they_are_set_aside():
    content = 'sku,note\nA,"two\nlines"\nB,secret,x\nC,fine\nD,1,2\n'
    with pytest.raises(InputError, match=r"2 rows \(lines 4, 6\)") as caught:
        read(content)
    assert "secret" not in str(caught.value)
    assert preview(file_of(content), ReadOptions()).ragged_lines == [4, 6]
    source = source_of(content, set_aside_ragged=True)
    assert [row[0] for row in table_of(source)] == ["sku", "A", "C"]
    assert source.info.rows_set_aside == 2


def test_a_short_row_is_filled_with_blanks_and_reported():
    assert read(PLAIN + "C,3")[-1] == ["C", "3", ""]
    assert "1 row (line 4) with fewer fields" in remarks(PLAIN + "C,3")


@pytest.mark.parametrize("later", ["C,y", 'C,"y"'])
def test_a_stray_quote_never_swallows_rows(later):
    content = f'sku,note\nA,"open\nB,x\n{later}\n'
    with pytest.raises(InputError, match=r"quote opens in the row at line 2"):
        read(content)
    assert len(read(content, quote="")) == 4


def test_what_comes_late_in_a_long_file_is_not_missed():
    content = b"sku,qty,\n" + b"A" * 90 + b",1,\n"
    content += content[9:] * 40_000 + "café,2,late\n".encode("cp1252")
    seen = preview(file_of(content), ReadOptions())
    table = read(content, **seen.options.to_plain())
    assert (table[0], table[-1], len(table)) == (["sku", "qty", "column_3"], ["café", "2", "late"], 40_003)


def test_a_preview_reads_only_the_start_of_a_big_file():
    class Watched(io.BytesIO):
        furthest = 0

        def read(self, size=-1):
            Watched.furthest = max(Watched.furthest, self.tell())
            return super().read(size)

    content = (HEADER + BODY * 2_000_000).encode()
    seen = preview(InputFile("big.csv", lambda: Watched(content)), ReadOptions())
    assert (seen.header, seen.rows[:2], seen.is_complete) == (CLEAN[0], CLEAN[1:], False)
    assert seen.options.encoding is None
    assert Watched.furthest < len(content) / 2


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("\n ,\n", {}, "empty"),
        ("a,b\n1,2,3\n4,5,6\n", {}, "2 rows .* more fields"),
        (b"\x1f\x8b\x08", {}, "compressed"),
        ("<html><table>", {}, "HTML"),
        ('[{"sku": 1}', {}, "JSON"),
        (bytes(range(256)), {}, "not a text file"),
        (PLAIN, {"encoding": "rot13"}, "not a known encoding"),
        (PLAIN, {"separator": "::"}, "one character"),
        (PLAIN, {"header_row": 9}, "Line 9"),
    ],
)
def test_refusals_name_the_cause(content, options, cause):
    with pytest.raises(InputError, match=cause):
        read(content, **options)


@pytest.mark.parametrize(
    ("content", "header"),
    [
        ("Sales in March 2024\n\nsku\nA1\nA2\n", "sku"),
        ("Price list\nnet price\n1.5\n2.5\n", "net price"),
        ("Report: all\nPrinted 2024-01-01\n\namount\n1.5\n2.5\n", "amount"),
        ("Customer name\n\nAnn\nBob\nCy\n", "Customer name"),
        ("Net unit price\nunknown\n1.5\n2.5\n", "Net unit price"),
        ("Name of product\nMug\nCup\nPot\n", "Name of product"),
    ],
)
def test_a_title_above_one_column_is_skipped_only_when_two_signs_agree(content, header):
    assert read(content)[0] == [header]


def test_an_e_mail_address_is_a_value_and_not_a_header():
    assert read("Ann Lee,ann@example.com\nBob Ray,bob@example.com\n")[:2] == [
        ["column_1", "column_2"],
        ["Ann Lee", "ann@example.com"],
    ]
