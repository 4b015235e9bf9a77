import pytest

from seshat_engine.errors import InputError
from seshat_engine.readers.files import preview
from seshat_engine.readers.inputs import ReadOptions, parse_lines
from tests.seshat_engine.readers.reading import file_of, read, remarks, xlsx_of
from tests.seshat_engine.readers.test_properties import in_blocks_of

SALES = "Receipt,Date,Item,Amount\nR1,2024-03-14,Tea,10.50\nR2,2024-03-15,Mug,7.25\n"
PAYMENTS = "Method,Count,,Amount\nCash,1,,10.50\nCard,1,,7.25\n"
GROUPED = [
    ["Sales by product"],
    [],
    [None, "Date", "Num", "Amount"],
    ["Tea"],
    [None, "03/14/2024", 1001, 21],
    [None, "03/15/2024", 1002, 10.5],
    ["Total for Tea", None, None, 31.5],
    ["Mugs"],
    [None, "03/16/2024", 1003, 14.5],
    ["Total for Mugs", None, None, 14.5],
    ["TOTAL", None, None, 46],
]


def lines(text, **options):
    """The table as `a,b|1,2`, from a text that is written likewise."""
    return "|".join(map(",".join, read(text.replace("|", "\n"), **options)))


def layout_of(content, **options):
    return preview(file_of(content), ReadOptions(**options)).layout


def test_group_headings_are_set_aside_and_can_become_a_column():
    book = xlsx_of(GROUPED)
    rows = [["03/14/2024", "1001", "21"], ["03/15/2024", "1002", "10.5"], ["03/16/2024", "1003", "14.5"]]
    assert read(book) == [["Date", "Num", "Amount"], *rows]
    assert layout_of(book).has_headings
    assert [row[-1] for row in read(book, group_column=True)] == ["group", "Tea", "Tea", "Mugs"]
    assert len(read(book, keep_footer=True)) == len(GROUPED) - 2


@pytest.mark.parametrize(
    ("text", "table"),
    [
        (
            "Date,Qty|North|Tea|2024-03-14,1|Mugs|2024-03-15,5|South|Jam|2024-03-16,2",
            "Date,Qty,group,group_2|2024-03-14,1,North,Tea|2024-03-15,5,North,Mugs|2024-03-16,2,South,Jam",
        ),
        (
            "Name,Item,Qty|North,,12|Ann,Tea,5|Bo,Mug,7|South,,4|Cy,Tea,1|Di,Jam,3",
            "Name,Item,Qty,group|Ann,Tea,5,North|Bo,Mug,7,North|Cy,Tea,1,South|Di,Jam,3,South",
        ),
    ],
)
def test_nested_headings_and_totals_over_their_group_give_the_groups(text, table):
    assert lines(text, group_column=True) == table


def test_a_row_that_may_be_a_heading_is_kept_until_a_person_says_so():
    text = "Item,Qty|Drinks,|Tea,1|Milk,5|Food,|Jam,2|Rice,9"
    assert lines(text) == text
    assert "(lines 2, 5) that may be a group's heading" in remarks(text.replace("|", "\n"))
    assert lines(text, group_column=True) == "Item,Qty,group|Tea,1,Drinks|Milk,5,Drinks|Jam,2,Food|Rice,9,Food"


def test_blank_cells_are_filled_down_only_where_asked():
    text = "Store,Item,Qty,Note|North,Tea,1,gift|,Mug,5,|North Total,,6,|South,Tea,2,|,Jam,9,|South Total,,11,"
    assert layout_of(text.replace("|", "\n")).fillable == ["Store"]
    assert layout_of(SALES).fillable == []
    filled = "Store,Item,Qty,Note|North,Tea,1,gift|North,Mug,5,|South,Tea,2,|South,Jam,9,"
    assert lines(text, fill_down=["Store"]) == filled
    assert "Filled 2 blank cells" in remarks(text.replace("|", "\n"), fill_down=["Store"])
    assert "Nothing was filled down in Shop" in remarks(SALES, fill_down=["Shop"])


def test_groups_and_filled_cells_carry_on_across_blocks():
    rows = "".join(f"S{n},\n" + f"T{n},2024-03-14\n" + ",2024-03-15\n" * 700 for n in range(4))
    text = "Till,Date,Qty\n" + rows.replace("4\n", "4,1\n").replace("5\n", "5,1\n").replace(",\n", ",,\n")
    with in_blocks_of(2**10):
        table = read(text, group_column=True, fill_down=["Till"])
    assert [(row[0], row[-1]) for row in table[1:]] == [(f"T{n}", f"S{n}") for n in range(4) for _ in range(701)]


@pytest.mark.parametrize(
    ("below", "header_row"),
    [
        ("\n" + PAYMENTS, 5),
        (",,,\nPayments,,,\n" + PAYMENTS, 6),
        ("\nPayments\n\n" + PAYMENTS, 7),
        ("Method,Count\nCash,1\nCard,1\n", 4),
        ("\nMethod,Count,Fee,Net,Gross\nCash,1,0,4,4\nCard,1,1,5,6\n", 5),
    ],
)
def test_a_second_table_is_set_aside_and_can_be_read_instead(below, header_row):
    assert read(SALES + below) == read(SALES)
    assert f"another table below the first. To read it instead, set the header row to {header_row}." in remarks(
        SALES + below
    )
    assert [row[0] for row in read(SALES + below, header_row=header_row)] == ["Method", "Cash", "Card"]


def test_keeping_the_footer_keeps_a_second_table_with_a_warning():
    assert len(read(f"{SALES}\n{PAYMENTS}", keep_footer=True)) == 6
    assert "(line 5) that may be the header" in remarks(f"{SALES}\n{PAYMENTS}", keep_footer=True)


def test_a_summary_above_a_longer_table_is_named():
    text = "Method,Count\nCash,1\nCard,1\n\n" + SALES + "R3,2024-03-16,Jam,12.00\nR4,2024-03-16,Oil,3.00\n"
    assert read(text)[0][0] == "Receipt"
    assert "set the header row to 1." in remarks(text)
    assert read(text, header_row=1) == [["Method", "Count"], ["Cash", "1"], ["Card", "1"]]


def test_a_total_above_a_second_table_is_found_and_the_first_table_may_go_on():
    assert read(f"{SALES}Total,,,17.75\n\n{PAYMENTS}\n{SALES}") == read(SALES) + read(SALES)[1:]


@pytest.mark.parametrize(
    ("text", "line"), [("Item,Qty|Tea,1|Jam,7||Mug,sold out|Oil,4", 5), ((SALES + PAYMENTS).replace("\n", "|"), 4)]
)
def test_what_may_be_another_table_is_kept_and_named(text, line):
    assert lines(text) == text.replace("||", "|").rstrip("|")
    assert f"(line {line}) that may be the header of another table" in remarks(text.replace("|", "\n"))


@pytest.mark.parametrize(
    ("below", "rows"),
    [
        ("Name,Date,Amount|Bo,2024-04-14,20", "2024-04-14,Bo,20"),
        ('\ufeff"AMOUNT",date, Name|20,2024-04-14,Bo', "2024-04-14,Bo,20"),
        ("Amount,Date|20,2024-04-14", "2024-04-14,,20"),
        ("Name,Date,Amount|Bo,2024-04-14,20|Date,Name,Amount|2024-05-14,Cy,7", "2024-04-14,Bo,20|2024-05-14,Cy,7"),
    ],
)
def test_rows_follow_a_repeated_header_by_name(below, rows):
    first = "Date,Name,Amount|2024-03-14,Ann,10"
    assert lines(f"{first}|{below}") == f"{first}|{rows}"


def test_a_table_under_a_moved_header_is_shown_as_it_was_written():
    text = f"{SALES}Amount,Receipt,Date,Item\n4.00,R3,2024-03-16,Jam\n\nName,Visits,Owed\nAnn,1,4.5\nBo,2,5.5\n"
    assert [row.cells[0] for row in layout_of(text).marked_rows] == ["Amount", "Name", "Ann", "Bo"]


def test_a_moved_header_is_followed_through_whole_blocks():
    with in_blocks_of(2**10):
        table = read("Name,Qty\n" + "Ann,1\n" * 1500 + "Qty,Name\n" + "1,Ann\n" * 1500)
    assert table[1:] == [["Ann", "1"]] * 3000


def test_titles_that_come_again_with_the_header_are_set_aside():
    assert read(f"Sales in March\n{SALES}Sales in April\n{SALES}") == read(SALES) + read(SALES)[1:]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (
            "Store,January,,February,|,Units,Sales,Units,Sales",
            "Store,January Units,January Sales,February Units,February Sales",
        ),
        ("Report||,2023,,2024,|Store,Units,Sales,Units,Sales", "Store,2023 Units,2023 Sales,2024 Units,2024 Sales"),
        ("Store,Q1,Q1,Q2,Q2|Store,Units,Sales,Units,Sales", "Store,Q1 Units,Q1 Sales,Q2 Units,Q2 Sales"),
        (",Units,,Sales,|Store,2023,2024,2023,2024", "Store,Units 2023,Units 2024,Sales 2023,Sales 2024"),
        (",Net,Gross,,|Store,Sales,Sales,Tax,Fee", "Store,Net Sales,Gross Sales,Tax,Fee"),
        (
            "Store,Units,Net,Units,Gross|Name,Sold,Sales,Back,Sales",
            "Store Name,Units Sold,Net Sales,Units Back,Gross Sales",
        ),
        (",Q1,Q2,Q3,Q4|Store,Net,Net,Net,Net", "Store,Q1 Net,Q2 Net,Q3 Net,Q4 Net"),
        ("Style,36,38,40,42", "Style,36,38,40,42"),
        ("Style,7,7.5,8,8.5", "Style,7,7.5,8,8.5"),
        ("Pack,250,500,750,2000", "Pack,250,500,750,2000"),
    ],
)
def test_headers_of_two_rows_and_of_numbers(header, names):
    body = "North,10,4,12,3|South,5,50,6,60|East,2,20,3,1"
    assert lines(f"{header}|{body}") == f"{names}|{body}"
    stored = preview(file_of(f"{header}|{body}".replace("|", "\n")), ReadOptions()).options
    assert lines(f"{header}|{body}", **stored.to_plain()) == f"{names}|{body}"


@pytest.mark.parametrize(
    "top",
    [
        "Sample,Site,Lead,Zinc|S1,North,<0.5,<2",
        "Sample,Site,Lead,Zinc|S1,North,<0.5,<0.5",
        ",Site,Lead,Zinc|S1,North,<0.5,<0.5",
        "Item,Region,Qty,Price|Gift wrap,North,free,included",
        "Sample,Site,Lead,Zinc|Code,Name,in soil,in water",
    ],
)
def test_words_under_a_complete_header_stay_data_with_a_warning(top):
    text = f"{top}|S2,South,3,4.50|S3,East,2,9.10|S4,West,1,3.00"
    assert lines(text).removeprefix("column_1") == text
    assert "Kept line 2 as data" in remarks(text.replace("|", "\n"))
    assert "Kept line 2" not in remarks(text.replace("|", "\n"), header_rows=1)
    assert lines(text, header_rows=2).count("|") == 3


def test_a_header_row_that_is_given_is_one_row_unless_more_are_asked_for():
    text = "Store,January,|,Net,Net|,Units,Sales|North,1,20"
    assert lines(text, header_row=1).startswith("Store,January,column_3|,Net,Net")
    assert lines(text, header_row=1, header_rows=3) == "Store,January Net Units,January Net Sales|North,1,20"


def test_both_rows_of_a_repeated_header_are_set_aside():
    page = "Store,Jan,,Feb,|,Units,Sales,Units,Sales|North,1,20,3,45|South,7,2,5,9"
    assert lines(f"{page}|{page}").count("|") == 4


@pytest.mark.parametrize(
    "text",
    ["A,2,4,6,8|B,3,5,9,11|C,1,7,8,9", "Tea,10,20,30|Soap,5,3,8|Rice,7,2,1|Oil,9,9,4", "Tea,100,200|Soap,5,3|Rice,7,2"],
)
def test_rising_numbers_are_data_where_the_other_rows_are_alike_or_the_numbers_are_few(text):
    assert lines(text).partition("|")[2] == text


def test_numbers_that_are_read_as_names_give_a_warning_until_the_header_is_given():
    text = "Style,36,38,40\nCoat,4,7,2\nSkirt,1,3,5\n"
    assert read(text)[0] == ["Style", "36", "38", "40"]
    assert "numbers in line 1 were read as column names" in remarks(text)
    assert remarks(text, header_row=1) == remarks(text.replace("36,38,40", "2022,2023,2024")) == ""


def test_any_row_that_was_set_aside_can_be_kept():
    text = f"Sales,,,\n{SALES}\n{PAYMENTS}"
    assert [row[0] for row in read(text, keep_lines=[1, 8])[1:]] == ["Sales", "R1", "R2", "Card"]
    assert [row[0] for row in read(text, keep_lines=[6])[1:]] == ["R1", "R2", "Method", "Cash", "Card"]


def test_lines_are_typed_as_numbers_and_ranges():
    assert parse_lines(" 9; 4,7 - 9 12") == [4, 7, 8, 9, 12]
    for text in ("0", "x", "9-7", "1-999999999"):
        with pytest.raises(InputError, match=r"line numbers|at most"):
            parse_lines(text)
    assert "Could not set aside 1 row (line 40)" in remarks(SALES, set_aside_lines=[2, 40])
    with pytest.raises(InputError, match="Line 2 is both"):
        read(SALES, keep_lines=[2], set_aside_lines=[2])
