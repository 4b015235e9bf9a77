"""Each kind of metric against SQL written by hand, on the star that the drafts build in PostgreSQL."""

from datetime import date

import pytest

from seshat_engine.maps.document import SourceMap
from seshat_engine.metrics.definitions import RETURNS, SALES
from seshat_engine.metrics.evaluate import evaluate
from seshat_engine.metrics.periods import PERIODS
from seshat_engine.metrics.results import Query
from seshat_engine.metrics.star import star_of
from tests.seshat_engine.metrics.shop import ALL, NET, ROWS, Sale, cells_by_name, clause, formula, shop_map, term
from tests.seshat_engine.sql.building import approved, new_database

STAR = "gold.fct_sales JOIN gold.dim_item USING (item_sk) JOIN gold.dim_date USING (date_sk)"
GROSS = term("sum", "amount", SALES)
KINDS = {
    "sum(amount)": NET,
    "sum(qty)": formula(term("sum", "qty")),
    "count(*)": formula(term("count")),
    "count(qty)": formula(term("count", "qty")),
    "count(DISTINCT order_no)": formula(term("count_distinct", "order_no")),
    "count(DISTINCT nullif(store, 'NO STORE'))": formula(term("count_distinct", "store")),
    "round(avg(qty), 6)": formula(term("average", "qty")),
    "min(amount)": formula(term("min", "amount")),
    "max(qty)": formula(term("max", "qty")),
    "round(sum(amount) FILTER (WHERE NOT is_return) / nullif(count(DISTINCT order_no) FILTER (WHERE NOT is_return), 0), 6)": formula(  # noqa: E501
        GROSS, term("count_distinct", "order_no", SALES)
    ),
    "round(-100 * coalesce(sum(amount) FILTER (WHERE is_return), 0) / sum(amount) FILTER (WHERE NOT is_return), 6)": formula(  # noqa: E501
        term("sum", "amount", RETURNS, flip_sign=True), GROSS, is_percent=True
    ),
}
FILTERS = {
    "store IN ('North', 'O''Hare; --')": clause("store", "is", "North", "O'Hare; --"),
    "qty IS DISTINCT FROM 2": clause("qty", "is_not", "2"),
    "amount >= 20.005": clause("amount", "at_least", "20.005"),
    "qty <= 3": clause("qty", "at_most", "3"),
    "qty > 3": clause("qty", "above", "3"),
    "full_date < '2024-03-10'": clause("sold_at", "below", "2024-03-10"),
    "store = 'NO STORE'": clause("store", "unknown"),
    "item_sk <> -1": clause("category", "known"),
    "category = 'Food'": clause("category", "is", "Food"),
}


@pytest.fixture(scope="module", params=["commonest", "latest"])
def built(request, warehouse, tmp_path_factory):
    plain = shop_map(request.param)
    case = approved(tmp_path_factory.mktemp("shop"), plain, Sale._fields, ROWS)
    with new_database(warehouse) as database, star_of(case.snapshot, SourceMap.from_plain(plain)) as star:
        database.deploy(case)
        yield star, database.sql


def test_every_kind_of_metric_equals_sql_in_total_by_period_and_by_part(built):
    star, sql = built
    for expression, metric in KINDS.items():
        for period in PERIODS:
            result = evaluate(star, Query(formula=metric, period=period))
            expected = sql(f"SELECT date_trunc('{period}', full_date)::date, {expression} FROM {STAR} GROUP BY 1")
            assert {one.start: one.value for one in result.periods if one.rows} == dict(expected), expression
        result = evaluate(star, Query(formula=metric, breakdown="category"))
        rows = f"{STAR} WHERE full_date < '2024-05-01'" if metric.is_rate else STAR  # May is incomplete
        assert [(result.total.value,)] == sql(f"SELECT {expression} FROM {rows}"), expression
        label = "CASE WHEN item_sk = -1 THEN 'Unknown' ELSE category END"
        expected = sql(f"SELECT {label}, {expression} FROM {rows} GROUP BY 1")
        assert {part.label: part.value for part in result.parts} == dict(expected), expression


def test_every_kind_of_metric_equals_sql_in_each_cell_and_subtotal_of_a_grid(built):
    star, sql = built
    axes = "date_trunc('month', full_date)::date, CASE WHEN item_sk <> -1 THEN category END, nullif(store, 'NO STORE')"
    for expression, metric in KINDS.items():
        result = evaluate(star, Query(formula=metric, period="month", by=["category", "store"], end=date(2024, 4, 30)))
        rows = f"{STAR} WHERE full_date < '2024-05-01'"
        found = sql(f"SELECT grouping({axes}), {axes}, {expression}, count(*) FROM {rows} GROUP BY CUBE ({axes})")
        expected = {
            tuple(ALL if totals & bit else one for bit, one in zip((4, 2, 1), members, strict=True)): (value, count)
            for totals, *members, value, count in found
        }
        assert cells_by_name(result) == expected, expression


def test_every_kind_of_filter_equals_sql(built):
    star, sql = built
    for condition, one in FILTERS.items():
        total = evaluate(star, Query(formula=NET, where=[one])).total
        expected = sql(f"SELECT coalesce(sum(amount), 0), count(*) FROM {STAR} WHERE {condition}")
        assert [(total.value, total.rows)] == expected, condition
