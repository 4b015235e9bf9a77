import io
import json

import openpyxl
import pytest

from seshat_engine.errors import InputError
from seshat_engine.maps import column_sheet
from seshat_engine.maps.chain import recommend_map
from seshat_engine.maps.differences import describe_changes
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.reuse import adopt_import, apply_default, extract_default, start_from
from seshat_engine.maps.star.layout import gold_names
from seshat_engine.maps.steps import columns, derive, filters, grain, keep, personal
from tests import samples


@pytest.fixture
def worked(shop):
    """The shop's map with a choice made in every step."""
    profile = shop.profile
    source_map = keep.drop(profile, shop.map, ["Coupon Used"])
    source_map = grain.use_surrogate(profile, source_map, True)
    source_map = personal.handle(profile, source_map, ["Paid By"], "drop")
    source_map = personal.handle(profile, source_map, ["Customer Email"], "keep")
    source_map = columns.rename(profile, source_map, "Total", "revenue")
    source_map = filters.take_offer(profile, source_map, "blank:Total")
    source_map = filters.add_filter(profile, source_map, [filters.condition("Customer Email", "one_of", ["x@y"])], "Us")
    source_map = derive.remap(profile, source_map, "Item", {"Tee": "Tea"})
    return derive.add_rollup(profile, source_map, "aisle", "Category", {"Dairy": "Cold"}, "The buyers")


@pytest.fixture
def branch(typed):
    """The same kind of table, with other headers and without one column."""
    sales = samples.shop_sales(600)
    rows = next(sales.batches()).drop_columns(["Quantity"])
    header = [name.upper().replace(" ", "_") for name in rows.schema.names]
    return typed(header, zip(*rows.to_pydict().values(), strict=True))


def test_another_tables_map_carries_everything_but_its_rulings(worked, branch):
    other = SourceMap.from_plain(worked.to_plain() | {"x_team": "north"})
    reused = start_from(branch.profile, recommend_map(branch.profile, "branch"), other)
    source_map = reused.source_map
    assert branch.blockers(source_map) == set()
    assert (source_map.column("TOTAL").rename_to, source_map.to_plain()["x_team"]) == ("revenue", "north")
    assert source_map.gold_star.fact.business_key == "fct_branch_sk"
    assert gold_names(source_map).isdisjoint(gold_names(other))
    assert not any(source_map.column(name).is_kept for name in ("CUSTOMER_EMAIL", "CUSTOMER_REF", "PAID_BY"))
    assert "x@y" not in str(source_map.to_plain())
    assert "This table does not have Quantity." in reused.notes


def test_an_import_stands_as_written_without_its_reviewer(shop, worked):
    plain = worked.to_plain()
    plain["meta"]["reviewed_by"] = "Someone"
    reused = adopt_import(shop.profile, SourceMap.from_plain(plain), "shop_sales")
    assert (reused.source_map.to_plain(), reused.notes) == (worked.to_plain(), [])


def test_a_map_of_something_else_is_refused(shop):
    with pytest.raises(InputError, match="shares no column"):
        adopt_import(shop.profile, SourceMap.from_plain({"columns": [{"source_name": "other"}]}), "shop_sales")


def test_team_defaults_repeat_each_step_but_no_ruling(shop, worked, branch):
    source_map = branch.map
    for step in range(1, 7):
        stored = json.dumps(extract_default(shop.profile, worked, step))
        assert "x@y" not in stored
        source_map = apply_default(branch.profile, source_map, json.loads(stored)).source_map
    dropped = {column.source_name for column in source_map.columns if not column.is_kept}
    assert dropped == {"COUPON_USED", "PAID_BY", "CUSTOMER_EMAIL"}
    assert [derived.name for derived in source_map.derived_columns] == ["fct_typed_sk", "aisle"]
    assert (source_map.column("TOTAL").rename_to, source_map.column("ITEM").value_map[0].new) == ("revenue", "Tea")
    assert (branch.blockers(source_map), len(source_map.row_filters)) == (set(), 1)


def test_a_default_that_does_not_fit_says_so(shop, worked, web):
    reused = apply_default(web.profile, web.map, extract_default(shop.profile, worked, 5))
    assert reused.source_map == web.map
    assert "no column named Total" in reused.notes[0]


@pytest.mark.parametrize("write", [column_sheet.write_csv, column_sheet.write_xlsx])
def test_a_sheet_carries_edits_and_formulas_stay_text(typed, write):
    table = typed(
        ["id", "=1+1", "'=quoted", "-x"], [(f"A{n}", f"a{n % 2}", f"b{n % 3}", f"c{n % 5}") for n in range(30)]
    )
    edited = columns.rename(table.profile, keep.drop(table.profile, table.map, ["-x"], "=HYPERLINK(1)"), "=1+1", "two")
    content = write(table.profile, edited)
    rows, _ = column_sheet.read_rows("columns", content)
    assert column_sheet.apply_sheet(table.profile, table.map, rows).source_map == edited
    if write is column_sheet.write_csv:
        assert b"'=1+1" in content
    else:
        book = openpyxl.load_workbook(io.BytesIO(content))
        assert "f" not in {cell.data_type for row in book.active for cell in row}


def test_an_unedited_sheet_changes_nothing(shop, worked):
    rows, _ = column_sheet.read_rows("columns.xlsx", column_sheet.write_xlsx(shop.profile, worked))
    assert column_sheet.apply_sheet(shop.profile, worked, rows).source_map.to_plain() == worked.to_plain()


def test_a_sheet_may_swap_two_names(shop):
    rows = [["Silver name", "Source column"], ["quantity", "Total"], ["total", "Quantity"]]
    swapped = column_sheet.apply_sheet(shop.profile, shop.map, rows).source_map
    assert (swapped.gold_star.fact.additive_money_measures, shop.blockers(swapped)) == (["quantity"], set())


def test_a_sheet_says_which_columns_it_did_not_read(shop):
    applied = column_sheet.apply_sheet(shop.profile, shop.map, [["Source column", "Silver nmae"], ["Total", "revenue"]])
    assert applied.warnings == ["These columns are not a column sheet's, and were not read: Silver nmae."]


def test_a_faulty_sheet_lists_every_problem(shop):
    rows = [["Source column", "Type", "Silver name"], ["Total", "float", ""], ["Item", "text", "Bad Name"], ["Gone"]]
    with pytest.raises(InputError, match=r"no column named “Gone”.*Total: Use one of.*Item: A name is"):
        column_sheet.apply_sheet(shop.profile, shop.map, rows)


def test_changes_read_as_the_analyst_made_them(shop, worked):
    told = {(c.step, c.column, c.sentence) for c in describe_changes(shop.map, worked) if not c.is_detail}
    assert told >= {
        (1, "Coupon Used", "Coupon Used is now dropped."),
        (3, "Paid By", "Paid By: the personal flag changes from no to yes."),
        (4, "Total", "Total: the silver name changes from “total” to “revenue”."),
        (5, None, "Filter F1 is added: drop a row when Total is blank."),
        (6, "Item", "Item: the remap turns “Tee” into “Tea”."),
    }


def _mappings(plain):
    if isinstance(plain, dict):
        yield plain
    for inner in plain.values() if isinstance(plain, dict) else plain if isinstance(plain, list) else ():
        yield from _mappings(inner)


def test_an_unknown_key_shows_up_wherever_it_is_put(worked):
    plain = worked.to_plain()
    for part in list(_mappings(plain)):
        part["x_new"] = None
        assert describe_changes(worked, SourceMap.from_plain(plain)), part
        del part["x_new"]
    plain["columns"].reverse()
    assert [c.sentence for c in describe_changes(worked, SourceMap.from_plain(plain))] == [
        "The columns are in a different order."
    ]
