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


def test_a_departure_cites_a_measured_fact_and_takes_a_reason(pages_at):
    pages = pages_at(samples.office_orders(300))
    pages.choose("keep", "keep_or_drop", columns=["Country"], decision="keep")
    assert "Departs from RC3 Country is kept. Say why" in pages.read("keep")
    assert "Cite one of the facts" in text_of(pages.post("keep", "explain", "RC3", reason="Soon.", fact="A guess."))
    pages.choose("keep", "explain", "RC3", reason="Canada opens in May.")
    [record] = [one for one in pages.map.defaults.deviations if one.id == "RC3"]
    assert (record.reason, record.fact) == ("Canada opens in May.", "Country has one value in 300 of 300 rows.")


def test_a_dropped_key_part_is_restored_from_step_2(pages_at):
    pages = pages_at(SHOP)
    pages.choose("keep", "keep_or_drop", columns=["id"], decision="drop")
    assert "The key needs id, which the map does not keep. Restore it" in pages.read("grain")
    pages.choose("grain", "key", columns=["id"])
    assert pages.state.outcome.key.is_unique
    assert "id" not in pages.undecided(1)


def test_another_key_is_proved_and_one_that_repeats_can_be_numbered(pages_at):
    pages = pages_at(SHOP)
    pages.choose("grain", "key", columns=["qty"])
    assert "repeats on 2 rows" in pages.read("grain")
    pages.choose("grain", "grain", occurrence="on", surrogate="on", grain="one row = one sale")
    assert "Unique and never blank in all 5 silver rows" in pages.read("grain")
    assert {one.generate for one in pages.map.derived_columns} == {"occurrence", "surrogate"}


def test_marking_hashing_and_clearing_go_to_governance(pages_at):
    pages = pages_at(SHOP)
    pages.choose("personal", "accept_all")
    pages.choose("personal", "protect", "item", holds="personal")
    assert "Soup" not in pages.read("personal", column="item")
    assert pages.undecided(3) == ["item"]
    pages.choose("personal", "protect", "item", handling="hash")
    assert "May item be kept as a keyed hash?" in pages.read("personal")
    pages.choose("personal", "protect", columns=["item"], holds="none")
    assert "Is it right that item identifies nobody?" in pages.read("personal")


def test_an_ambiguous_date_is_read_as_chosen_and_takes_the_calendar(pages_at):
    pages = pages_at(SHOP)
    assert "Read it as day first (%d/%m/%Y)" in pages.read("columns", column="day")
    formats = [one.date_format for one in pages.state.profile.by_name["day"].readings]
    pages.choose("columns", "column", "day", reading=formats.index("%d/%m/%Y"))
    assert "every day, 2026-02-01 to 2026-06-05" in pages.read("columns")


def test_a_column_is_named_placed_and_given_a_sentinel_in_one_go(pages_at):
    pages = pages_at(SHOP)
    fields = {"silver_name": "dish", "new_dimension": "menu", "missing": "sentinel", "sentinel": "NOT KNOWN"}
    pages.choose("columns", "column", "item", **fields)
    item = pages.map.column("item")
    assert (item.gold_placement, item.missing_policy) == ("dim:dim_menu.dish", "sentinel:'NOT KNOWN'")
    assert pages.state.outcome.columns["dish"].filled == 1


def test_a_refused_field_saves_nothing_and_loses_nothing(pages_at):
    pages = pages_at(SHOP)
    page = pages.post("columns", "column", "qty", query="?column=qty", silver_name="Not Snake", silver_type="bigint")
    assert "Not saved." in text_of(page)
    assert 'value="Not Snake"' in page.text
    assert pages.state.draft.revision.number == 1


def test_a_type_that_fails_is_counted_and_linked_to_its_column(pages_at):
    pages = pages_at(SHOP)
    pages.choose("columns", "columns", columns=["item", "price"], silver_type="integer")
    page = pages.get("filters")
    assert "Failed casts, item 4 Lossy casts, price 2" in text_of(page)
    assert "/steps/columns/?column=item#open" in page.text


def test_formats_and_null_tokens_change_the_total(pages_at):
    pages = pages_at(b'id,amount\n1,"1.234,50"\n2,"2,25"\n3,later\n')
    pages.choose("columns", "propose_star")
    fields = {"silver_type": "numeric(12,2)", "null_tokens": "later\r\n", "place": "fact_measure"}
    pages.choose("columns", "column", "amount", **fields)
    pages.choose("columns", "column", "amount", decimal=",", thousands=".", currency="eur")
    assert pages.state.outcome.sums == {"amount": Decimal("1236.75")}
    assert pages.map.column("amount").currency == "EUR"


def test_fan_out_takes_a_remedy_and_the_star_can_be_reshaped(pages_at):
    pages = pages_at(samples.office_orders(300))
    assert "SKU has more than one Product for 5 values" in pages.read("columns", column="Product")
    pages.choose("columns", "column", "Product", remedy="latest")
    [products] = [one for one in pages.map.gold_star.dimensions if one.fan_out == "latest"]
    pages.choose("columns", "rename_table", old=products.name.removeprefix("gold."), new="dim_article")
    assert "dim_article" in pages.state.outcome.dimensions
    pages.choose("columns", "propose_star", only_a_dimension="true")
    assert "This table is only a dimension" in pages.read("columns")


def test_filters_show_their_overlap_and_the_money_that_leaves(pages_at):
    pages = pages_at(SHOP)
    pages.choose("filters", "take_filter", offer="blank:item")
    pages.choose("filters", "filter", column_0="total", test_0="greater_than", values_0="5", reason="Test sales.")
    page = pages.read("filters")
    assert "5 source rows − 2 dropped = 3 in silver 19.00 of total leaves with them" in page
    assert "Overlap: 1 row matches more than one filter" in page
    pages.choose(
        "filters", "filter", "F2", column_0="item", test_0="not_one_of", values_0="Tea\r\nCake", reason="Menu."
    )
    assert "Tea\nCake</textarea>" in pages.get("filters", edit="F2").text
    pages.choose("filters", "remove_filter", "F2")
    assert pages.state.outcome.silver_rows == 4


def test_a_value_without_a_test_for_it_is_refused_not_ignored(pages_at):
    pages = pages_at(SHOP)
    page = pages.post(
        "filters", "filter", query="?add=filter", column_0="item", test_0="blank", values_0="Tea", reason="x"
    )
    assert "A value needs a column, and a test" in text_of(page)
    assert not pages.map.row_filters


def test_returns_come_from_a_mark_and_never_from_a_sign(pages_at):
    pages = pages_at(samples.web_invoices(600))
    by_sign = {"name": "is_return", "column_0": "units", "test_0": "less_than", "values_0": "0"}
    assert "units is an amount" in text_of(pages.post("derive", "flag", **by_sign))
    pages.choose("derive", "returns", offer=quote("invoice_ref starts with “C”"))
    assert pages.state.outcome.flags == {"is_return": pages.state.profile.returns_candidates[0].rows}


def test_spellings_are_unified_to_the_one_chosen_and_undone(pages_at):
    pages = pages_at(samples.office_orders(300))
    pages.choose("derive", "unify", "Delivery", spelling="Next-day")
    assert [(one.old, one.new) for one in pages.map.column("Delivery").value_map] == [("Next day", "Next-day")]
    pages.choose("derive", "remap", "Delivery", column="Delivery", pairs="Freight -> Lorry")
    assert [one.old for one in pages.map.column("Delivery").value_map] == ["Freight"]
    pages.choose("derive", "remove_rule", "Delivery", rule="remap")
    assert not pages.map.column("Delivery").value_map


def test_a_rollup_is_typed_or_uploaded_and_counts_what_it_does_not_list(pages_at):
    pages, named = pages_at(SHOP), {"name": "course", "column": "item", "origin": "The chef."}
    pages.choose("derive", "rollup", pairs="Tea -> Drinks", **named)
    assert "2 rows UNMAPPED" in pages.read("derive")
    table = SimpleUploadedFile("menu.csv", b"item,course\nTea,Drinks\nCake,Food\n")
    pages.choose("derive", "rollup", "course", file=table, **named)
    page = pages.get("derive", add="rollup", edit="course")
    assert "1 row UNMAPPED" in text_of(page)
    assert "Tea\tDrinks\nCake\tFood" in page.text


def test_arithmetic_makes_a_measure_and_fills_a_gap(pages_at):
    pages = pages_at(SHOP)
    pages.choose("derive", "formula", name="gross", formula="qty * price", silver_type="numeric(12,2)")
    pages.choose("derive", "mark_money", "gross", is_money="on")
    pages.choose("derive", "fill", column="total", formula="qty * price")
    sums = pages.state.outcome.sums
    assert sums["gross"] == sums["total"] == Decimal("30.50")
    assert "gross" in pages.map.gold_star.fact.additive_money_measures
    assert 'value="qty * price"' in pages.get("derive", add="formula", edit="gross").text
