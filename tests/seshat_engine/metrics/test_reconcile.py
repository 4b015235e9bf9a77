import io
import random
from collections import defaultdict
from datetime import date, timedelta
from decimal import Decimal

import pytest
import xlsxwriter

from seshat_engine.errors import InputError
from seshat_engine.metrics.comparison import Reference, ReferenceFigure, Tolerance, compare
from seshat_engine.metrics.reconcile import reconcile
from seshat_engine.metrics.reference_sheet import read_figure, read_sheet
from seshat_engine.readers.inputs import InputFile
from tests.seshat_engine.metrics.shop import NET, ROWS, SILVER, clause, formula, shop_map, term

WITH_TESTS, WITH_COPIES = list(dict.fromkeys(ROWS)), [sale for sale in ROWS if sale.mode != "test"]
SOLD = [sale for sale in SILVER if sale.order_no.startswith("O")]
NO_TOLERANCE = Tolerance()


def sheet(star, content, metric=NET, **options):
    content = content if isinstance(content, bytes) else content.encode()
    return read_sheet(InputFile("finance.csv", lambda: io.BytesIO(content)), metric, star.fields, **options)


def finance(sales, delay=0):
    """February to April by month, added up without the engine."""
    months = defaultdict(Decimal)
    for sale in sales:
        if 2 <= (day := sale.day + timedelta(delay)).month <= 4:
            months[f"{day:%Y-%m}"] += Decimal(sale.amount)
    return months


def against(star, months, metric=NET, tolerance=NO_TOLERANCE):
    text = "Month,Sales\n" + "".join(f"{month},{amount}\n" for month, amount in months.items())
    return reconcile(star, metric, sheet(star, text), tolerance, star.fields)


def total(months):
    return sum(months.values())


def test_the_same_figures_reconcile(star):
    found = against(star, finance(SILVER))
    assert (found.is_matched, found.bands["exact"], found.line_count, found.diagnosis) == (True, 3, 3, None)


@pytest.mark.parametrize(
    ("theirs", "kind", "words"),
    [
        (finance(WITH_TESTS), "filter", "filter F1"),
        (finance(WITH_COPIES), "duplicates", "filter F2"),
        (finance(SOLD), "returns", "left out"),
        (finance([sale._replace(amount=sale.amount.lstrip("-")) for sale in SILVER]), "returns", "opposite sign"),
        (finance(SILVER, delay=2), "edges", "2 days later"),
    ],
)
def test_a_planted_cause_is_found_and_accounts_for_the_whole_gap(star, theirs, kind, words):
    found = against(star, theirs)
    [part] = found.diagnosis.parts
    assert (part.kind, words in part.title, found.is_matched) == (kind, True, False)
    assert part.amount == found.net_gap == total(theirs) - total(finance(SILVER))
    assert found.diagnosis.unexplained_gross == 0


def test_several_causes_and_an_unexplained_rest_add_up_exactly(star):
    theirs = finance(ROWS, delay=1)
    theirs["2024-03"] += Decimal("0.07")
    found = against(star, theirs)
    assert sorted(part.kind for part in found.diagnosis.parts) == ["duplicates", "edges", "filter"]
    assert found.diagnosis.unexplained == Decimal("0.07")
    assert sum(part.amount for part in found.diagnosis.parts) + found.diagnosis.unexplained == found.net_gap


def test_a_typed_figure_that_leaves_out_the_last_day_and_ignores_the_metrics_filter_is_diagnosed(star):
    theirs = sum(Decimal(sale.amount) for sale in SILVER if date(2024, 3, 1) <= sale.day < date(2024, 3, 31))
    reference = Reference(entries=[ReferenceFigure(value=theirs)], start=date(2024, 3, 1), end=date(2024, 3, 31))
    north = formula(term("sum", "amount"), where=[clause("store", "is", "North")])
    diagnosis = reconcile(star, north, reference, NO_TOLERANCE, star.fields).diagnosis
    assert [part.title for part in diagnosis.parts] == [
        "Without the metric's condition that store is North",
        "The period ending 1 day earlier",
    ]


@pytest.mark.parametrize("tolerance", [NO_TOLERANCE, Tolerance(size=150), Tolerance(size=1, is_percent=True)])
def test_plus_100_and_minus_100_do_not_reconcile(star, tolerance):
    theirs = finance(SILVER)
    theirs["2024-02"] += 100
    theirs["2024-03"] -= 100
    found = against(star, theirs, tolerance=tolerance)
    assert (found.net_gap, found.gross_gap, found.is_matched) == (0, 200, False)
    assert "2 of 3 lines differ" in found.faults[0]


def test_gaps_that_are_each_within_the_tolerance_must_also_be_so_together():
    found = compare(by_month(20_100, 19_900), by_month(20_000, 20_000), Tolerance(size=150))
    assert found.faults == ["Each line is within the tolerance, but the gross gap is not."]


def test_no_cause_is_named_for_a_gap_that_none_accounts_for(star):
    theirs = finance(SILVER)
    theirs["2024-03"] += 100_000
    diagnosis = against(star, theirs).diagnosis
    assert (diagnosis.parts, diagnosis.unexplained) == ([], 100_000)
    assert {"filter", "duplicates", "returns", "edges"} <= {other.kind for other in diagnosis.others if other.amount}


def test_a_made_up_gap_in_one_figure_is_seldom_given_a_cause_and_the_parts_always_add_up(star):
    pick, named = random.Random(1), 0
    for _ in range(20):
        theirs = finance(SILVER)["2024-03"] + Decimal(pick.randrange(-60_000, 60_000)) / 100
        reference = Reference(entries=[ReferenceFigure(value=theirs)], start=date(2024, 3, 1), end=date(2024, 3, 31))
        found = reconcile(star, NET, reference, NO_TOLERANCE, star.fields)
        assert sum(part.amount for part in found.diagnosis.parts) + found.diagnosis.unexplained == found.net_gap
        named += bool(found.diagnosis.parts)
    assert named <= 2


def test_a_tax_on_every_line_is_not_put_down_to_returns(star):
    taxed = {month: round(amount * Decimal("1.2"), 2) for month, amount in finance(SILVER).items()}
    assert against(star, taxed).diagnosis.parts == []


def test_one_wild_line_does_not_hide_the_cause_that_closes_the_others(star):
    theirs = finance(WITH_TESTS)
    theirs["2024-03"] += 100_000
    diagnosis = against(star, theirs).diagnosis
    assert ([part.kind for part in diagnosis.parts], diagnosis.unexplained) == (["filter"], 100_000)
    assert [(line.start, line.gap) for line in diagnosis.unexplained_lines] == [(date(2024, 3, 1), 100_000)]


def test_lines_fall_in_bands_and_a_line_on_one_side_only_never_matches():
    def lines(**amounts):
        return {(None, (name,)): Decimal(amount) for name, amount in amounts.items()}

    loose = Tolerance(size=10, is_percent=True)
    found = compare(lines(a=100, b=99, c=95, d=110, e=89, f=1), lines(a=100, b=100, c=100, d=100, e=100, g=1), loose)
    assert set(found.bands.values()) == {1}
    assert compare(lines(a=99), lines(a=100), loose).is_matched
    assert not compare(lines(a=100, f=1), lines(a=100), loose).is_matched
    assert not compare({}, lines(a=0), loose).is_matched


def test_a_small_line_on_one_side_only_is_listed_however_many_wider_gaps_there_are():
    ours = {(None, (str(number),)): Decimal(100) for number in range(600)}
    found = compare(ours, dict.fromkeys(ours, Decimal(200)) | {(None, ("Online",)): Decimal(1)}, NO_TOLERANCE)
    assert ([line.labels for line in found.lone_lines], len(found.lines)) == ([("Online",)], 500)
    assert found.faults == ["600 of 601 lines differ and no tolerance was given.", "1 line is on one side only."]


def test_a_sheet_is_joined_at_the_finest_shared_grain_and_its_own_copies_are_found(star):
    lines = [f"{sale.day:%b %Y},{sale.store},till {sale.id},{sale.amount}\n" for sale in SILVER]
    reference = sheet(star, "".join(["Period,STORE,Till,Sales\n", *lines]))
    assert (reference.period, reference.columns) == ("month", ["store"])
    found = reconcile(star, NET, reference, NO_TOLERANCE, star.fields)
    assert (found.is_matched, found.line_count) == (True, 20)
    twice = sheet(star, "".join(["Period,STORE,Till,Sales\n", *lines, lines[9]]))
    [part] = reconcile(star, NET, twice, NO_TOLERANCE, star.fields).diagnosis.parts
    assert (part.title, part.amount) == ("Lines that the reference lists more than once", Decimal(SILVER[9].amount))


def test_a_workbook_with_month_ends_reconciles(star):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "dd/mm/yyyy"}) as workbook:
        page = workbook.add_worksheet()
        page.write_row(0, 0, ["Date", "Budget", "Net sales"])
        ends = [date(2024, 2, 29), date(2024, 3, 31), date(2024, 4, 30)]
        for row, (end, amount) in enumerate(zip(ends, finance(SILVER).values(), strict=True), 1):
            page.write_row(row, 0, [end, 5000, amount])
    reference = sheet(star, file.getvalue(), names=["Net sales"])
    assert reconcile(star, NET, reference, NO_TOLERANCE, star.fields).is_matched


@pytest.mark.parametrize(
    ("dates", "period", "end"),
    [
        (["2024-Q1", "2024-Q2"], "quarter", date(2024, 6, 30)),
        (["202401", "202411"], "month", date(2024, 11, 30)),
        (["2024-01-01 00:00:00", "2024-02-01 00:00:00"], "month", date(2024, 2, 29)),
        (["2023", "2024"], "year", date(2024, 12, 31)),
        (["2024-01-08", "2024-01-15"], "week", date(2024, 1, 21)),
        (["13/01/2024", "14/01/2024"], "day", date(2024, 1, 14)),
    ],
)
def test_the_period_is_read_from_the_dates(star, dates, period, end):
    reference = sheet(star, "Period,Sales\n" + "".join(f"{one},5\n" for one in dates))
    assert (reference.period, reference.end) == (period, end)


@pytest.mark.parametrize(
    ("period", "cells"),
    [("month", "1 6"), ("month", "January June"), ("quarter", "1 2"), ("quarter", "Q1 Q2")],
)
def test_a_year_and_its_part_in_two_columns_are_one_period(star, period, cells):
    reference = sheet(star, f"Year,{period},Sales\n" + "".join(f"2024,{cell},5\n" for cell in cells.split()))
    assert (reference.period, reference.start, reference.end) == (period, date(2024, 1, 1), date(2024, 6, 30))


def test_months_are_dates_even_where_the_map_has_a_column_named_month(star_with):
    plain = shop_map()
    next(column for column in plain["columns"] if column["source_name"] == "store")["rename_to"] = "month"
    named = plain["gold_star"]["degenerate_dimensions"]
    named[named.index("store")] = "month"
    star = star_with(plain)
    assert against(star, finance(SILVER)).is_matched
    assert sheet(star, "Month,Sales\nNorth,5\n").columns == ["month"]


def test_a_sheets_own_total_is_skipped_and_said_to_be(star):
    reference = sheet(star, "Month,Sales\n2024-01,5\n2024-02,6\nTotal,11\n")
    assert (sum(reference.values.values()), reference.notes[0]) == (
        11,
        "Skipped 1 total row (line 4), found by adding up the other rows.",
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Date,Sales\n01/02/2024,5\n01/03/2024,6\n", "day or month first"),
        ("Month,Sales\n2024-01,5\nsoon,6\n", "is a date"),
        ("Month,Sales\n2024-01,5\n2024-02,six\n", "Figure 2"),
        ("Month,Plan,Actual\n2024-01,5,6\n", "all hold figures"),
    ],
)
def test_a_sheet_that_cannot_be_read_one_way_is_refused(star, text, cause):
    with pytest.raises(InputError, match=cause):
        sheet(star, text)


def test_figures_are_read_as_finance_writes_them():
    written = [("$1,234.50", "."), ("(1 234,50 €)", ","), ("4.5%", "."), ("1.234", ","), ("1,23", "."), ("NaN", ".")]
    assert [str(read_figure(*one)) for one in written] == ["1234.50", "-1234.50", "4.5", "1234", "None", "None"]


def by_month(*figures):
    return {(date(2024, month, 1), ()): Decimal(figure) for month, figure in enumerate(figures, 1)}


def test_an_amount_that_is_small_for_the_sheet_does_not_excuse_a_line_that_is_far_out():
    theirs, tolerance = by_month(100_000, 100_000, 100), Tolerance(size=1000)
    found = compare(by_month(100_000, 100_000, 1000), theirs, tolerance)
    assert found.faults == ["1 of 3 lines differs by more than the tolerance, or than 1% of their figure."]
    assert found.closeness == "far"
    found = compare(by_month(100_000, 100_900, 101), theirs, tolerance)
    assert (found.is_matched, found.closeness) == (True, "close")


@pytest.mark.parametrize(
    ("ours", "theirs"), [(by_month(0, 0), by_month(0, 0)), (by_month(0), {(date(2030, 1, 1), ()): Decimal(0)})]
)
def test_zeros_alone_match_nothing(ours, theirs):
    found = compare(ours, theirs, NO_TOLERANCE)
    assert (found.is_matched, found.closeness) == (False, "nothing to compare")
    assert compare(ours | by_month(5), theirs | by_month(5), NO_TOLERANCE).closeness == "exact"
