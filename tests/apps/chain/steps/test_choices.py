"""Each step's choices, from the form to the map and the dry run."""

from decimal import Decimal
from urllib.parse import quote

from django.core.files.uploadedfile import SimpleUploadedFile

from tests import samples
from tests.apps.chain.steps.working import text_of

SHOP = b"""id,item,qty,price,total,day
1,Tea,2,1.50,3.00,01/02/2026
2,Cake,1,4.00,4.00,02/03/2026
3,Tea,3,1.50,,03/04/2026
4,,1,9.00,9.00,04/05/2026
5,Soup,2,5.00,10.00,05/06/2026
"""


def test_a_departure_cites_a_measured_fact_and_takes_a_reason(desk_at):
    desk = desk_at(samples.office_orders(300))
    desk.choose("keep", "keep_or_drop", columns=["Country"], decision="keep")
    assert "Departs from RC3 Country is kept. Say why" in desk.read("keep")
    assert "Cite one of the facts" in text_of(desk.post("keep", "explain", "RC3", reason="Soon.", fact="A guess."))
    desk.choose("keep", "explain", "RC3", reason="Canada opens in May.")
    [record] = [one for one in desk.map.defaults.deviations if one.id == "RC3"]
    assert (record.reason, record.fact) == ("Canada opens in May.", "Country has one value in 300 of 300 rows.")


def test_a_dropped_key_part_is_restored_from_step_2(desk_at):
    desk = desk_at(SHOP)
    desk.choose("keep", "keep_or_drop", columns=["id"], decision="drop")
    assert "The key needs id, which the map does not keep. Restore it" in desk.read("grain")
    desk.choose("grain", "key", columns=["id"])
    assert desk.state.outcome.key.is_unique
    assert "id" not in desk.undecided(1)


def test_another_key_is_proved_and_one_that_repeats_can_be_numbered(desk_at):
    desk = desk_at(SHOP)
    desk.choose("grain", "key", columns=["qty"])
    assert "repeats on 2 rows" in desk.read("grain")
    desk.choose("grain", "grain", occurrence="on", surrogate="on", grain="one row = one sale")
    assert "Unique and never blank in all 5 silver rows" in desk.read("grain")
    assert {one.generate for one in desk.map.derived_columns} == {"occurrence", "surrogate"}


def test_marking_hashing_and_clearing_go_to_governance(desk_at):
    desk = desk_at(SHOP)
    desk.choose("personal", "accept_all")
    desk.choose("personal", "protect", "item", holds="personal")
    assert "Soup" not in desk.read("personal", column="item")
    assert desk.undecided(3) == ["item"]
    desk.choose("personal", "protect", "item", handling="hash")
    assert "May item be kept as a keyed hash?" in desk.read("personal")
    desk.choose("personal", "protect", columns=["item"], holds="none")
    assert "Is it right that item identifies nobody?" in desk.read("personal")


def test_an_ambiguous_date_is_read_as_chosen_and_takes_the_calendar(desk_at):
    desk = desk_at(SHOP)
    assert "Read it as day first (%d/%m/%Y)" in desk.read("columns", column="day")
    formats = [one.date_format for one in desk.state.profile.by_name["day"].readings]
    desk.choose("columns", "column", "day", reading=formats.index("%d/%m/%Y"))
    assert "every day, 2026-02-01 to 2026-06-05" in desk.read("columns")


def test_a_column_is_named_placed_and_given_a_sentinel_in_one_go(desk_at):
    desk = desk_at(SHOP)
    fields = {"silver_name": "dish", "new_dimension": "menu", "missing": "sentinel", "sentinel": "NOT KNOWN"}
    desk.choose("columns", "column", "item", **fields)
    item = desk.map.column("item")
    assert (item.gold_placement, item.missing_policy) == ("dim:dim_menu.dish", "sentinel:'NOT KNOWN'")
    assert desk.state.outcome.columns["dish"].filled == 1


def test_a_refused_field_saves_nothing_and_loses_nothing(desk_at):
    desk = desk_at(SHOP)
    page = desk.post("columns", "column", "qty", query="?column=qty", silver_name="Not Snake", silver_type="bigint")
    assert "Not saved." in text_of(page)
    assert 'value="Not Snake"' in page.text
    assert desk.state.draft.revision.number == 1


def test_a_type_that_fails_is_counted_and_linked_to_its_column(desk_at):
    desk = desk_at(SHOP)
    desk.choose("columns", "columns", columns=["item", "price"], silver_type="integer")
    page = desk.get("filters")
    assert "Failed casts, item 4 Lossy casts, price 2" in text_of(page)
    assert "/steps/columns/?column=item#open" in page.text


def test_formats_and_null_tokens_change_the_total(desk_at):
    desk = desk_at(b'id,amount\n1,"1.234,50"\n2,"2,25"\n3,later\n')
    desk.choose("columns", "propose_star")
    fields = {"silver_type": "numeric(12,2)", "null_tokens": "later\r\n", "place": "fact_measure"}
    desk.choose("columns", "column", "amount", **fields)
    desk.choose("columns", "column", "amount", decimal=",", thousands=".", currency="eur")
    assert desk.state.outcome.sums == {"amount": Decimal("1236.75")}
    assert desk.map.column("amount").currency == "EUR"


def test_fan_out_takes_a_remedy_and_the_star_can_be_reshaped(desk_at):
    desk = desk_at(samples.office_orders(300))
    assert "SKU has more than one Product for 5 values" in desk.read("columns", column="Product")
    desk.choose("columns", "column", "Product", remedy="latest")
    [products] = [one for one in desk.map.gold_star.dimensions if one.fan_out == "latest"]
    desk.choose("columns", "rename_table", old=products.name.removeprefix("gold."), new="dim_article")
    assert "dim_article" in desk.state.outcome.dimensions
    desk.choose("columns", "propose_star", only_a_dimension="true")
    assert "This table is only a dimension" in desk.read("columns")


def test_filters_show_their_overlap_and_the_money_that_leaves(desk_at):
    desk = desk_at(SHOP)
    desk.choose("filters", "take_filter", offer="blank:item")
    desk.choose("filters", "filter", column_0="total", test_0="greater_than", values_0="5", reason="Test sales.")
    page = desk.read("filters")
    assert "5 source rows − 2 dropped = 3 in silver 19.00 of total leaves with them" in page
    assert "Overlap: 1 row matches more than one filter" in page
    desk.choose("filters", "filter", "F2", column_0="item", test_0="not_one_of", values_0="Tea\r\nCake", reason="Menu.")
    assert "Tea\nCake</textarea>" in desk.get("filters", edit="F2").text
    desk.choose("filters", "remove_filter", "F2")
    assert desk.state.outcome.silver_rows == 4


def test_a_value_without_a_test_for_it_is_refused_not_ignored(desk_at):
    desk = desk_at(SHOP)
    page = desk.post(
        "filters", "filter", query="?add=filter", column_0="item", test_0="blank", values_0="Tea", reason="x"
    )
    assert "A value needs a column, and a test" in text_of(page)
    assert not desk.map.row_filters


def test_returns_come_from_a_mark_and_never_from_a_sign(desk_at):
    desk = desk_at(samples.web_invoices(600))
    by_sign = {"name": "is_return", "column_0": "units", "test_0": "less_than", "values_0": "0"}
    assert "units is an amount" in text_of(desk.post("derive", "flag", **by_sign))
    desk.choose("derive", "returns", offer=quote("invoice_ref starts with “C”"))
    assert desk.state.outcome.flags == {"is_return": desk.state.profile.returns_candidates[0].rows}


def test_spellings_are_unified_to_the_one_chosen_and_undone(desk_at):
    desk = desk_at(samples.office_orders(300))
    desk.choose("derive", "unify", "Delivery", spelling="Next-day")
    assert [(one.old, one.new) for one in desk.map.column("Delivery").value_map] == [("Next day", "Next-day")]
    desk.choose("derive", "remap", "Delivery", column="Delivery", pairs="Freight -> Lorry")
    assert [one.old for one in desk.map.column("Delivery").value_map] == ["Freight"]
    desk.choose("derive", "remove_rule", "Delivery", rule="remap")
    assert not desk.map.column("Delivery").value_map


def test_a_rollup_is_typed_or_uploaded_and_counts_what_it_does_not_list(desk_at):
    desk, named = desk_at(SHOP), {"name": "course", "column": "item", "origin": "The chef."}
    desk.choose("derive", "rollup", pairs="Tea -> Drinks", **named)
    assert "2 rows UNMAPPED" in desk.read("derive")
    table = SimpleUploadedFile("menu.csv", b"item,course\nTea,Drinks\nCake,Food\n")
    desk.choose("derive", "rollup", "course", file=table, **named)
    page = desk.get("derive", add="rollup", edit="course")
    assert "1 row UNMAPPED" in text_of(page)
    assert "Tea\tDrinks\nCake\tFood" in page.text


def test_arithmetic_makes_a_measure_and_fills_a_gap(desk_at):
    desk = desk_at(SHOP)
    desk.choose("derive", "formula", name="gross", formula="qty * price", silver_type="numeric(12,2)")
    desk.choose("derive", "mark_money", "gross", is_money="on")
    desk.choose("derive", "fill", column="total", formula="qty * price")
    sums = desk.state.outcome.sums
    assert sums["gross"] == sums["total"] == Decimal("30.50")
    assert "gross" in desk.map.gold_star.fact.additive_money_measures
    assert 'value="qty * price"' in desk.get("derive", add="formula", edit="gross").text
