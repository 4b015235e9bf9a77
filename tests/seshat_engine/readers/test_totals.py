import random
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seshat_engine.readers.files import preview
from seshat_engine.readers.inputs import ReadOptions
from seshat_engine.readers.survey import RowSurvey
from tests.examples import SLOW, examples
from tests.seshat_engine.readers.reading import file_of, read, remarks, source_of, table_of
from tests.seshat_engine.readers.reports import as_csv, clean_table, report
from tests.seshat_engine.readers.test_properties import in_blocks_of

SALES = "Receipt,Date,Item,Amount|R1,2024-03-14,Tea,10.50|R2,2024-03-15,Mug,7.25|R3,2024-03-16,Jam,12.00"
STORES = "Store,Amount|North,10.50|South,7.25|East,12.00"
seeds = st.integers(0, 599)


def verdicts(text, **options):
    """The lines that are set aside, and those that are kept with a warning. In `text`, a bar ends a line."""
    seen = preview(file_of(text.replace("|", "\n") + "\n"), ReadOptions(**options))
    marked = seen.layout.marked_rows
    return [row.line for row in marked if not row.is_kept], [row.line for row in marked if row.is_kept]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (f"{SALES}|Genel Toplam,,,29.75", [5]),
        (f"{SALES}|Total (3),,,29.75", [5]),
        (f"{SALES}|,,,29.75", [5]),
        (f"{SALES}|,,合計,29.75", [5]),
        (f"{SALES}|Yhteensä,-,-,29.75", [5]),
        (f"{SALES}|Total,,3 items,29.75", [5]),
        (f"{SALES}|Total,,,30", [5]),
        (f"{SALES}|Total,,,29.75|Average,,,9.92|Count,,,3", [5, 6, 7]),
        (f"{SALES}|Count,,,3|Total,,,29.75|Prices include VAT,,,", [5, 6, 7]),
        (f"{SALES}|---,---,---,---|Total,,,29.75|,,,=====", [5, 6, 7]),
        (f"{SALES}|Total,29.75", [5]),
        ("Mark,Item,Amount|,Tea,120.50|,Mug,30.25|*,,150.75|,Jam,45.10|*,,45.10|**,,195.85", [4, 6, 7]),
        (f"{SALES}|Total,,,50.00", [5]),
        (f"{SALES}|,,Subtotal,29.75|,,VAT 20%,5.95|,,Total,35.70", [5, 6, 7]),
        (f"{SALES}|Sum,,,29.75|Min,,,7.25|Max,,,12.00", [5, 6, 7]),
        ("Region,Sales|North,400|South,700|Total,1100", [4]),
        (f"{SALES}|Page,,,29.75|Brought forward,,,29.75|R4,2024-03-17,Oil,1.00|Carried,,,30.75", [5, 6, 8]),
        ("الفرع,المبلغ|شمال,١٠٫٥|جنوب,٧٫٢٥|شرق,١٢|المجموع,٢٩٫٧٥", [5]),
        ("Item,Date,Amount|Tea,2024-03-14,1050円|Mug,2024-03-14,725円|合計,,1775円", [4]),
        ("Store,Jan,Feb,Both|North,11,20,31|South,5,7,12|Alle,16,27,43", [4]),
        ("Item;Day;Amount|Tea;D1;2,1E+01|Mug;D2;1,05E+01|Alle;;3,15E+01", [4]),
        ("Item,Day,Amount|Tea,D1,２１．００|Mug,D2,１０．５０|合計,,３１．５０", [4]),
        (f"{STORES}|Alle,29.75", [5]),
        (f"{STORES}|Total,29.75|Average,9.92", [5, 6]),
        ("Store,Amount|Alle,29.75|North,10.50|South,7.25|East,12.00", [2]),
        ("Store,Amount|North,100|South,200||Total,300", [5]),
        ("Month,Amount|2024-01,100|2024-02,200|Total,300", [4]),
        ("Year,Amount|2023,100|2024,200|Total,300", [4]),
        ("Receipt,Date,Amount|R1,2024-03-14,10.50|Total,,10.50", [3]),
        ("Store;Amount|North;1.200,50|South;987,25|East;12|Summe;2.199,75", [5]),
        ("Store;Amount|North;1,200|South;987|East;15|Total;2,202", [5]),
        ("Store,Amount|North,1033|South,2034|East,3033|West,410|Total,6511", [6]),
        ("Store,Sales,Margin|North,10.50,31%|South,7.25,12%|East,12.00,40%|West,3.10,5%|Total,32.85,28%", [6]),
        ("Entry,Date,Amount|E1,2024-03-14,10.50|E2,2024-03-15,-7.25|E3,2024-03-16,-3.25|Balance,,0.00", [5]),
        ("Product,Date,Amount|Tea,2024-03-14,21|Tea,2024-03-15,10|Tea,,31|Mug,2024-03-16,14|Mug,,14|,,45", [4, 6, 7]),
        ("Store,Item,Qty|North,,3|,Tea,1|,Mug,2|South,,4|,Tea,4|East,,5|,Tea,2|,Jam,3", [2, 5, 7]),
        (
            "Item,Qty|Tea,1|Mug,1|Subtotal,2|Jam,3|Subtotal,3|Oil,2|Tea,4|Subtotal,6|Jam,4|Mug,5|Subtotal,9",
            [4, 6, 9, 12],
        ),
        (
            "Date,Item,Amount|2024-03-14,Tea,10.50|2024-03-14,Mug,7.25|2024-03-14,Day,17.75"
            "|2024-03-15,Jam,3.10|2024-03-15,Oil,8.00|2024-03-15,Day,11.10",
            [4, 7],
        ),
    ],
)
def test_totals_are_set_aside_whatever_their_label(text, lines):
    assert verdicts(text) == (lines, [])


@pytest.mark.parametrize(
    "text",
    [
        "Receipt,Date,Item,Amount|R1,2024-03-14,Tea,10.00|R2,2024-03-15,Mug,15.00|R3,2024-03-16,Total Care,25.00",
        "Receipt,Item,Note,Amount|R1,Tea,gift,10|R2,Mug,gift,15|R3,Oil,,25",
        "Brand,Litres|Shell,1|Total,9|Aral,2",
        "Brand,Kind,Litres|Shell,oil,1|Aral,gas,2|Total,wax,9",
        "No,Item,Qty|1,Tea,1|2,Mug,2|3,Jam,2|4,Oil,5",
        "Account,Amount|Till,10.50|Sales,10.50|Till,7.25|Sales,7.25|Till,3.10|Sales,3.10",
        "Item,Date,Qty|Tea,2024-03-14,1|Tea,,1|Mug,2024-03-15,1|Mug,2024-03-15,1|Jam,2024-03-16,1",
    ],
)
def test_a_real_row_that_equals_a_sum_stays_without_a_warning(text):
    assert verdicts(text) == ([], [])


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("Store,Qty|North,1|South,2|East,3", [4]),
        (f"{SALES}|R4,2024-03-17,Total,29.75", [5]),
        (f"{SALES}|Alle,,,50.00", [5]),
        ("Brand,Litres|Shell,1|Aral,2|Total,9", [4]),
        ("Amount|10.50|7.25|12.00|29.75", [5]),
        (f"{SALES}|Average,,,9.92", [5]),
        (f"{STORES}|West,3.10|Total,34.10", [6]),
        (f"{SALES}|Subtotal,,,31.00|R4,2024-03-17,Oil,20.25|R5,2024-03-17,Tea,1.00|Subtotal,,,25.00", [5, 8]),
    ],
)
def test_a_doubtful_total_is_kept_and_its_line_is_named(text, lines):
    assert verdicts(text) == ([], lines)
    assert f"{', '.join(map(str, lines))}) that may be a total" in remarks(text.replace("|", "\n"))


def test_a_result_under_the_last_total_is_named():
    text = "Account,Amount|Sales,1200.50|Fees,300.25|In,1500.75|Rent,400.00|Wages,650.10|Out,1050.10|Net,450.65"
    assert verdicts(text) == ([4, 7], [8])


def test_a_person_overrules_either_way():
    text = f"{SALES}|Total,,,29.75"
    assert verdicts(text, keep_lines=[5]) == verdicts(text, keep_footer=True) == ([], [5])
    content = text.replace("|", "\n")
    assert remarks(content, keep_lines=[5]) == "Kept 1 row (line 5) as asked."
    assert [row[0] for row in read(content, keep_lines=[5], set_aside_lines=[2])[1:]] == ["R2", "R3", "Total"]


def test_setting_a_row_aside_does_not_bring_its_total_back():
    assert verdicts(f"{SALES}|Total,,,29.75", set_aside_lines=[3]) == ([3, 5], [])


@examples(few=25, many=250, **SLOW)
@given(seeds)
def test_planted_totals_are_set_aside_or_named_and_no_other_row_goes(seed):
    planted = report(seed)
    left_out, doubtful = verdicts(as_csv(planted.rows).rstrip(), separator=";")
    assert set(left_out) <= set(planted.total_lines) <= {*left_out, *doubtful}


@pytest.mark.parametrize("seed", range(20))
def test_planted_totals_leave_exactly_the_data(seed):
    planted = report(seed)
    assert read(as_csv(planted.rows)) == planted.data


@examples(few=25, many=250, **SLOW)
@given(seeds)
def test_a_table_without_totals_loses_nothing(seed):
    table = clean_table(seed)
    assert read(as_csv(table), separator=";") == table


@pytest.mark.parametrize("seed", range(12))
def test_totals_of_more_rows_than_a_block_holds_are_found(seed):
    planted = report(seed, rows_in_group=(1, 300, 1500))
    with in_blocks_of(2**14):
        assert read(as_csv(planted.rows)) == planted.data


def long_table():
    chance = random.Random(1)
    return [["item", "amount"], *([chance.choice(["Tea", "Mug"]), f"{chance.uniform(1, 99):.2f}"] for _ in range(5000))]


@pytest.mark.parametrize("place", [1, 5001])
def test_an_unmarked_total_of_a_long_table_is_found(place):
    table = long_table()
    total = ["Alle", f"{sum(float(amount) for _, amount in table[1:]):,.2f}"]
    with in_blocks_of(2**12):
        assert read(as_csv([*table[:place], total, *table[place:]])) == table


def test_a_long_clean_table_is_not_read_again():
    table = [[str(number or "id"), *row] for number, row in enumerate(long_table())]
    with in_blocks_of(2**12), mock.patch.object(RowSurvey, "read_all", side_effect=AssertionError):
        assert read(as_csv(table)) == table


def test_lines_are_counted_through_cells_that_span_lines():
    table = [[f"{item}\nloose", amount] for item, amount in long_table()]
    with in_blocks_of(2**12):
        source = source_of(as_csv(table), set_aside_lines=[5001])
        assert table_of(source) == table[:2500] + table[2501:]
    assert source.info.notices == ["Skipped 1 row (line 5001) as asked."]


def test_the_word_for_a_total_settles_a_doubt_and_decides_nothing_alone():
    content = "region,qty\nNorth,1\nSouth,2\nTotal,3\n"
    assert read(content)[-1] == ["South", "2"]
    assert read(content, keep_footer=True)[-1] == ["Total", "3"]
    assert read(content.replace("Total", "East"))[-1] == ["East", "3"]
    assert read(content.replace("3", "9"))[-1] == ["Total", "9"]
    assert "(line 4) that may be a total" in remarks(content.replace("3", "9"))
    assert read("brand,kind,qty\nShell,oil,1\nTotal,fuel,1\nEsso,gas,2\nTotal,wax,4\n")[-1] == ["Total", "wax", "4"]


def test_a_closing_total_with_gaps_goes_though_rows_were_deleted_above_it():
    assert read("receipt,item,amount\nR1,Tea,10.00\nR2,Mug,15.00\nTotal,,99.00\n")[-1] == ["R2", "Mug", "15.00"]


@pytest.mark.parametrize("rows_around", [2, 100])
@pytest.mark.parametrize("row", ["Subtotal,,4,7", ",TOTAL:,4,7"])
def test_a_named_subtotal_that_does_not_add_up_is_pointed_out(row, rows_around):
    around = "tea,green,1,2\n" * rows_around
    assert f"(line {rows_around + 2}) that may be" in remarks(f"item,kind,qty,amount\n{around}{row}\n{around}")


def test_a_sale_under_the_last_total_stays():
    assert verdicts(f"{SALES}|Total,,,29.75|R4,2024-03-17,,5.00") == ([5], [])


@pytest.mark.parametrize(
    "spelling",
    ["Rs. {}", "Rs.{}", '="{}"', "kr {}", "{}CR", "Rp {}", "RM{}", "Fr. {}", "{}TL", "USD{}", "${} USD", "{} ج.م."],
)
@pytest.mark.parametrize("figures", [("12.50", "7.25", "1,030.00", "1,049.75"), ("125", "72", "1030", "1227")])
def test_amounts_add_up_in_any_currency_that_the_profile_knows(spelling, figures):
    rows = [[name, spelling.format(one)] for name, one in zip(("North", "South", "East", "Alle"), figures, strict=True)]
    assert verdicts(as_csv([["Store", "Amount"], *rows]).rstrip(), separator=";") == ([5], [])


@pytest.mark.parametrize("spelling", ["R {}", "S/ {}", "S/. {}", "KSh{}", "{} Euro"])
def test_any_short_word_beside_cents_is_a_currency(spelling):
    rows = "North;{}|South;{}|East;{}|Alle;{}".format(*map(spelling.format, ("12,50", "7,25", "30,00", "49,75")))
    assert verdicts(f"Store;Amount|{rows}", separator=";") == ([5], [])


def test_credits_count_against_debits_and_codes_are_no_amounts():
    assert verdicts("Account,Amount|Rent,120.50 DR|Fees,20.25 CR|Power,33.10 DR|Alle,133.35 DR") == ([5], [])
    assert verdicts("Item,Shelf|Tea,R 120|Mug,R 231|Jam,R 407|Oil,R 758") == ([], [])


def test_the_dot_of_a_currency_does_not_hide_the_total_of_a_long_table():
    header, *rows = long_table()
    table = [header, *([item, f"Rs. {amount}"] for item, amount in rows)]
    with in_blocks_of(2**12):
        assert read(as_csv([*table, ["Alle", f"Rs. {sum(float(amount) for _, amount in rows):.2f}"]])) == table


@pytest.mark.parametrize(
    ("header", "sale", "payment"),
    [
        ("Id,Type,Customer", "txn_{group}{line},charge,Ann", "txn_{group}9,payout,"),
        ("Id,Type,Customer", "10{group}{line},charge,Ann", "10{group}9,payout,"),
        ("Date,Type,Ref", "2024-0{group}-0{line},Invoice,I-{group}{line}", "2024-0{group}-28,Payment,"),
        ("Doc,Account,Centre,Side", "J{group},Rent,CC{line},D", "J{group},Bank,,C"),
        ("Receipt,Line,Kind,Item", "500{group},{line},Sale,Tea", "500{group},{line},Card,"),
    ],
)
@pytest.mark.parametrize("sizes", [(2, 3), (3,) * 8, (1, 4, 2, 3)])
def test_payments_with_ids_or_dates_of_their_own_stay(header, sale, payment, sizes):
    chance, rows = random.Random(2), [f"{header},Amount"]
    for group, size in enumerate(sizes, 1):
        cents = [chance.randint(1000, 90000) for _ in range(size)]
        for line, (labels, amount) in enumerate([*((sale, one) for one in cents), (payment, sum(cents))], 1):
            rows.append(f"{labels.format(group=group, line=line)},{amount / 100:.2f}")
    assert verdicts("|".join(rows))[0] == []


@pytest.mark.parametrize("label", ["Total", "Alle"])
def test_a_total_of_amounts_that_start_late_is_found(label):
    amounts = [""] * 1100 + [amount for _, amount in long_table()[1:201]]
    table = [["id", "item", "amount"], *([f"R{n}", "Tea", amount] for n, amount in enumerate(amounts))]
    assert read(as_csv([*table, [label, "", f"{sum(map(float, amounts[1100:])):.2f}"]])) == table


@pytest.mark.parametrize(("label", "length"), [("Total", 10), ("", 10), ("Total", 1200), ("", 1200)])
def test_a_total_of_one_column_in_the_middle_of_many_is_found(label, length):
    chance = random.Random(3)
    rows = [["Tea", *(f"{chance.uniform(1, 99):.2f}" for _ in range(40))] for _ in range(length)]
    table = [["item", *(f"c{n}" for n in range(40))], *rows]
    total = [label, *[""] * 19, f"{sum(float(row[20]) for row in rows):.2f}", *[""] * 20]
    assert read(as_csv([*table, total])) == table


def test_a_small_total_of_a_long_table_with_both_signs_is_found():
    table = [["item", "change"], *([item, f"{float(amount) - 50:.2f}"] for item, amount in long_table()[1:])]
    with in_blocks_of(2**12):
        assert read(as_csv([*table, ["Total", f"{sum(float(one) for _, one in table[1:]):.2f}"]])) == table


@pytest.mark.parametrize(
    "text", [f"{SALES}|Total,,,=SUM(D2:D4)", "Name,Job,Hours|A,Till,7:30|B,Bar,8:15|C,Bar,1:00|Total,,16:45"]
)
def test_a_closing_total_with_nothing_to_add_up_is_named(text):
    assert verdicts(text) == ([], [5])


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("Product,Stock,Price|Tea,4,2.50|Soap,3,1.20|Rice,9,3.10|Oil,,|Salt,,|Total,16,6.80|Counted by Ann,,", [7, 8]),
        ("Sku,Stock,Price|MISC,,|A1,4,2.50|A2,3,1.20|A3,9,3.10", []),
        ("Sku,Stock,Price|MISC,,|A1,4,2.50|A2,3,1.20|A3,9,3.10|Total,16,6.80", [6]),
        ("Sku,Stock,Price|Teas,,|A1,4,2.50|A2,3,1.20|A3,9,3.10|Total for Teas,16,6.80", [2, 6]),
    ],
)
def test_a_row_with_only_its_name_is_no_note_or_heading_without_another_sign(text, lines):
    assert verdicts(text) == (lines, [])


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("Shop,Item,Amount|Hill,Tea,10.25|,Soap,20.50|Razem,,30.75|Bay,Tea,11.35|,Jam,22.10|Razem,,33.45", [4, 7]),
        ("Shop,Item,Amount|Hill,Tea,10.25|,Soap,20.50|,Rice,7.15|Bay,Tea,11.35|,Jam,22.10", []),
        ("Account,Debit,Credit|Rent,1200.50,|Power,300.25,|Bank,,1500.75|Rent,100.10,|Bank,,100.10", []),
    ],
)
def test_blank_labels_and_the_two_sides_of_a_journal_raise_no_doubt(text, lines):
    assert verdicts(text) == (lines, [])
