import tracemalloc
from datetime import date
from decimal import Decimal

import pytest

from seshat_engine.errors import InputError
from seshat_engine.maps.document import SourceMap
from seshat_engine.metrics.evaluate import MOST_PARTS, evaluate
from seshat_engine.metrics.fields import Fields
from seshat_engine.metrics.results import Query
from seshat_engine.metrics.retail import offers
from seshat_engine.profile.model import ColumnProfile, Profile
from tests.seshat_engine.dryrun.maps import keep, measure, plain_map
from tests.seshat_engine.metrics.shop import NET, ROWS, SILVER, clause, formula, shop_map, term


def failed_checks(star, metric):
    return [check.title for check in evaluate(star, Query.overall(metric)).checks if not check.passed]


def test_the_trailing_month_is_shown_and_flagged_but_never_compared(star):
    result = evaluate(star, Query.overall(NET))
    assert [(one.name, one.complete) for one in result.periods[-2:]] == [("Apr 2024", True), ("May 2024", False)]
    assert (result.change.before.name, result.change.after.name) == ("Mar 2024", "Apr 2024")
    assert result.sum_of_complete == sum(Decimal(sale.amount) for sale in SILVER if sale.day.month < 5)
    assert result.passed


def test_a_period_cut_by_the_range_or_still_running_at_the_snapshot_is_incomplete(star):
    query = Query(formula=NET, period="month", start=date(2024, 1, 15), end=date(2024, 3, 31))
    assert [one.complete for one in evaluate(star, query).periods] == [False, True, True]
    assert [one.complete for one in evaluate(star, query, taken_on=date(2024, 3, 31)).periods] == [False, True, False]


@pytest.mark.parametrize(
    ("asked", "first", "last", "left_out"),
    [
        ({}, date(2024, 1, 1), date(2024, 4, 30), "May 2024"),
        ({"period": "quarter"}, date(2024, 1, 1), date(2024, 3, 31), "2024 Q2"),
        (
            {"period": "month", "start": date(2024, 2, 10), "end": date(2024, 4, 20)},
            date(2024, 2, 10),
            date(2024, 4, 20),
            None,
        ),
        ({"period": "month", "start": date(2024, 5, 1)}, date(2024, 5, 1), SILVER[-1].day, None),
    ],
)
def test_a_rate_and_its_parts_stop_before_the_trailing_period_but_keep_to_the_dates_asked(
    star, asked, first, last, left_out
):
    result = evaluate(star, Query(formula=formula(term("sum", "amount"), term("count")), breakdown="store", **asked))
    amounts = [Decimal(sale.amount) for sale in SILVER if first <= sale.day <= last]
    assert (result.total.top, result.total.bottom, result.days) == (sum(amounts), len(amounts), (first, last))
    assert sum(part.top for part in result.parts) == sum(amounts)
    assert (result.left_out and result.left_out.name) == left_out


def test_a_row_dated_in_the_future_completes_no_period(star_with):
    star = star_with(rows=[*ROWS, ROWS[0]._replace(id="new", sold_at="2042-01-01T10:00:00")])
    assert evaluate(star, Query.overall(NET), taken_on=date(2024, 9, 9)).change.after.name == "Apr 2024"


def test_a_month_with_no_rows_is_zero_and_a_range_with_none_is_empty(star_with):
    star = star_with(rows=[sale for sale in ROWS if sale.day.month != 2])
    assert evaluate(star, Query.overall(NET)).periods[1].value == 0
    for metric in (NET, formula(term("count_distinct", "item")), formula(term("min", "qty"), term("count"))):
        beyond = evaluate(star, Query(formula=metric, period="day", breakdown="item", start=date(2030, 1, 1)))
        assert (beyond.total.rows, beyond.periods, beyond.parts) == (0, [], [])


def test_the_calendars_ends_and_a_time_zone_are_respected(star_with):
    moments = ["0001-01-01T00:00:00", "9999-12-31T23:00:00"]
    star = star_with(rows=[ROWS[n]._replace(sold_at=moment) for n, moment in enumerate(moments)])
    assert [one.rows for one in evaluate(star, Query(formula=NET, period="week")).periods] == [1, 1]
    zoned = shop_map(sold_at={"silver_type": "timestamptz", "time_zone": "Asia/Tokyo"})
    star = star_with(zoned, [ROWS[0]._replace(sold_at="2024-01-31T20:00:00Z")])
    assert evaluate(star, Query.overall(NET)).first_day == date(2024, 2, 1)


def test_parts_add_up_with_the_rest_and_the_unknown_in_buckets_of_their_own(star):
    by_order = evaluate(star, Query(formula=NET, breakdown="order_no"))
    assert [part.kind for part in by_order.parts] == ["value"] * MOST_PARTS + ["other"]
    by_store = evaluate(star, Query(formula=NET, breakdown="store"))
    assert by_store.parts[-1].value == sum(Decimal(sale.amount) for sale in SILVER if not sale.store)
    for result in (by_order, by_store):
        assert (sum(part.value for part in result.parts), result.adds_up) == (result.total.value, True)
    assert not evaluate(star, Query(formula=formula(term("count_distinct", "order_no")), breakdown="store")).adds_up


def test_no_digit_of_a_huge_sum_is_lost(star_with):
    huge = "9" * 36 + ".99"
    star = star_with(plain_map([keep("id"), measure("a", "numeric(38,2)")]), [("1", huge), ("2", huge)], ["id", "a"])
    result = evaluate(star, Query(formula=formula(term("sum", "a"), time_column=None), breakdown="id"))
    assert (str(result.total.value), result.adds_up) == ("1" + "9" * 36 + ".98", True)


def test_rows_with_nothing_to_add_are_counted(star):
    found = [evaluate(star, Query.overall(formula(term("sum", name)))).blanks for name in ("qty", "amount")]
    assert found == [{"qty": sum(not sale.qty for sale in SILVER)}, {}]


def test_each_check_can_fail(star, star_with):
    misspelt = formula(term("sum", "amount"), where=[clause("store", "is", "North", "south")])
    assert failed_checks(star, misspelt) == ["Each value that a filter names occurs"]
    by_zero = formula(term("sum", "amount"), term("count", None, clause("qty", "above", "99")))
    assert failed_checks(star, by_zero) == ["It has a value"]
    all_blank = formula(term("sum", "qty"), where=[clause("qty", "unknown")])
    assert failed_checks(star, all_blank) == ["It has a value"]
    spoiled = star_with(rows=[*ROWS, ROWS[0]._replace(id="new", sold_at="")])
    assert failed_checks(spoiled, NET) == [
        "The approved map runs cleanly on this snapshot",
        "Every row falls in a period",
    ]


def test_a_personal_column_and_all_that_shows_it_is_refused():
    fields = Fields(SourceMap.from_plain(shop_map()), masked={"order_no"})
    assert fields.breakdowns == ["id", "item", "category", "store"]
    for query in (
        Query(formula=NET, breakdown="order_no"),
        Query(formula=NET, where=[clause("is_return", "is", "true")]),
        Query(formula=formula(term("count_distinct", "order_no"))),
    ):
        with pytest.raises(InputError, match="personal data"):
            query.require_valid(fields)


@pytest.mark.parametrize(
    ("negative_rows", "masked", "expected"),
    [
        (9, [], ["Gross sales", "Net sales", "Return rate", "Orders", "Average order value"]),
        (0, [], ["Gross sales", "Return rate", "Orders", "Average order value"]),
        (9, ["order_no"], ["Gross sales"]),
    ],
)
def test_the_usual_metrics_are_offered_only_where_the_map_supports_them(negative_rows, masked, expected):
    source_map = SourceMap.from_plain(shop_map())
    amount = ColumnProfile(name="amount", negative_rows=negative_rows)
    found = offers(
        source_map, Fields(source_map, masked), Profile(table="t", kind="csv", column_count=1, columns=[amount])
    )
    assert [offer.name for offer in found] == expected
    assert all(offer.formula.top.flip_sign == bool(negative_rows) for offer in found if offer.name == "Return rate")


def test_gross_sales_come_from_the_gross_column_where_there_is_a_net_one_too():
    plain, names = shop_map(), ["gross_total", "net_total"]
    plain["columns"] += map(measure, names)
    plain["gold_star"]["fact"] |= {"measures": ["qty", "amount", *names], "additive_money_measures": names}
    source_map, columns = SourceMap.from_plain(plain), [ColumnProfile(name=name, negative_rows=1) for name in names]
    found = offers(source_map, Fields(source_map), Profile(table="t", kind="csv", column_count=2, columns=columns))
    assert [(offer.name, {term.column for term in offer.formula.terms}) for offer in found[:3]] == [
        ("Gross sales", {"gross_total"}),
        ("Net sales", {"net_total"}),
        ("Return rate", {"gross_total"}),
    ]


def test_memory_does_not_grow_with_the_values_that_a_filter_names(star_with):
    rows = [ROWS[0]._replace(id=f"S{number}", store=f"Store {number % 200}") for number in range(50_000)]
    star = star_with(rows=rows)
    assert failed_checks(star, NET) == []
    named = formula(term("sum", "amount"), where=[clause("store", "is", *(f"Store {number}" for number in range(200)))])
    tracemalloc.start()
    try:
        assert failed_checks(star, named) == []
        held_bytes, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held_bytes < 50 * len(rows)  # a mask for each value would be 200 bytes a row


@pytest.mark.parametrize("period", [None, "month", "year"])
def test_one_stray_early_date_does_not_become_a_rates_total(star_with, period):
    may = [sale for sale in SILVER if sale.day.month == 5]
    star = star_with(rows=[*may, may[0]._replace(id="stray", sold_at="1999-01-01T10:00:00", amount="1.25")])
    result = evaluate(star, Query(formula=formula(term("average", "amount")), period=period))
    expected = (sum(Decimal(sale.amount) for sale in may) + Decimal("1.25")) / (len(may) + 1)
    assert (result.total.value, result.rows_left_out, result.days.end) == (round(expected, 6), 0, may[-1].day)


def test_one_stray_late_date_completes_no_month(star_with):
    sales = [sale._replace(id=f"{sale.id}-{copy}") for sale in SILVER for copy in range(3)]
    usual = evaluate(star_with(rows=sales), Query.overall(NET))
    result = evaluate(
        star_with(rows=[*sales, sales[0]._replace(id="stray", sold_at="2024-07-08T10:00:00")]), Query.overall(NET)
    )
    assert [one.name for one in result.periods if not one.complete][-3:] == ["May 2024", "Jun 2024", "Jul 2024"]
    assert result.change == usual.change


def test_a_month_whose_amounts_are_all_blank_has_no_value_and_one_without_rows_has_zero(star_with):
    sales = [sale._replace(amount="") if sale.day.month == 4 else sale for sale in SILVER if sale.day.month != 2]
    result = evaluate(star_with(rows=sales), Query.overall(NET))
    values = {one.name: one.value for one in result.periods}
    assert (values["Feb 2024"], values["Apr 2024"], result.change.percent) == (0, None, None)
