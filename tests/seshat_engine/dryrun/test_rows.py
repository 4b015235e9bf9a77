import re

import pytest

from seshat_engine.dryrun.queries import RowQuery
from seshat_engine.dryrun.rows import MASK, rows_behind, sample_rows
from seshat_engine.errors import InputError
from tests.seshat_engine.dryrun.maps import CALENDAR, build_map, keep, measure, when

ITEM, LABEL = keep("item", placement="dim:dim_item.item"), keep("label", placement="dim:dim_item.label")
ROLLUP = {"name": "kind", "derived_from": "item", "value_map": [{"from": "tea", "to": "Hot"}], "unmapped_default": "X"}
SALES = build_map(
    [keep("id"), ITEM, LABEL, measure("qty", "integer"), keep("day", "date", CALENDAR)],
    filters=[[when("qty", "blank")], [when("id", "one_of", values=["y", "z"])]],
    derived=[ROLLUP, {"name": "big", "when": [when("qty", "greater_than", value="5")]}],
)


@pytest.fixture
def sales(table):
    return table(
        id=["a", "b", "a ", "b", "", "y", "z"],
        item=["tea", "pie", "tea", "", "pie", "tea", "tea"],
        label=["Tea", "Pie", "Chai", "None", "", "T", "T"],
        qty=["1", "x", "2.5", "9", "1", "", "1"],
        day=["2024-01-01"] * 4 + [""] * 3,
    )


@pytest.mark.parametrize(
    ("kind", "name", "numbers"),
    [
        ("dropped", "", [6, 7]),
        ("filter", "F1", [6]),
        ("only_this", "F2", [7]),
        ("key_repeats", "", [1, 3, 2, 4]),
        ("key_missing", "", [5]),
        ("cast_failures", "qty", [2]),
        ("lossy_casts", "qty", [3]),
        ("unmapped", "kind", [2, 5]),
        ("fan_out", "dim_item", [1, 3]),
        ("unknown_member", "dim_item", [4]),
        ("missing_date", "", [5]),
        ("flag", "big", [4]),
    ],
)
def test_each_count_opens_its_rows(sales, kind, name, numbers):
    query = RowQuery(kind=kind, name=name)
    assert [row.number for row in rows_behind(sales, SALES, query, masked=()).rows] == numbers
    page = rows_behind(sales, SALES, query, masked=(), limit=1, offset=1)
    assert (page.total, [row.number for row in page.rows]) == (len(numbers), numbers[1:2])


def test_a_query_travels_in_a_url_and_a_stale_one_is_explained(sales):
    query = RowQuery(kind="filter", name="a/b?ç-1")
    assert re.fullmatch("[A-Za-z0-9_-]+", query.token)
    assert RowQuery.from_token(query.token) == query
    with pytest.raises(InputError, match="no such count"):
        rows_behind(sales, SALES, query, masked=())
    with pytest.raises(InputError, match="names no rows"):
        RowQuery.from_token("filter-é")


def test_a_sample_shows_rows_before_and_after_and_reaches_for_a_dropped_one(sales):
    first, _, dropped = sample_rows(sales, SALES, masked=(), limit=3).rows
    assert (first.before["qty"], first.after["kind"], first.after["big"]) == ("1", "Hot", "false")
    assert (dropped.number, dropped.after, dropped.dropped_by) == (6, None, ["F1", "F2"])


def test_masking_follows_a_value_into_what_is_derived_from_it(sales):
    page = sample_rows(sales, SALES, masked={"item"}, pending=())
    assert (page.rows[0].before["item"], page.rows[0].after["item"], page.rows[0].after["kind"]) == (MASK,) * 3
    assert not re.search("tea|pie|Hot", page.model_dump_json())
    assert "kind" not in sample_rows(sales, SALES, masked={"item"}).silver_columns


def test_row_numbers_do_not_rank_a_masked_column(table):
    source_map = build_map([keep("id"), keep("pay")], derived=[{"name": "fct_sales_sk", "derived_from": "id"}])
    pages = [sample_rows(table(id=["a", "a"], pay=pay), source_map, masked={"pay"}) for pay in (["1", "2"], ["2", "1"])]
    assert pages[0] == pages[1]
