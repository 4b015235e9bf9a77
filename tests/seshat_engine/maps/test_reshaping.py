import pytest

from seshat_engine.errors import InputError
from seshat_engine.maps.chain import STEPS
from seshat_engine.maps.star import edits
from seshat_engine.maps.star.layout import gold_names, places
from seshat_engine.maps.steps import columns, derive, derive_offers, filters, grain, keep
from tests.seshat_engine.maps.tables import deviations


def test_renamed_gold_tables_take_their_placements_and_surrogate_along(shop):
    source_map = grain.use_surrogate(shop.profile, shop.map, True)
    for old, new in [("fct_shop_sales", "fct_till"), ("dim_item", "dim_product"), ("dim_date", "dim_date_till")]:
        source_map = edits.rename_gold_table(shop.profile, source_map, old, new)
    assert source_map.gold_star.fact.business_key == "fct_till_sk"
    assert (source_map.column("Item").gold_placement, shop.blockers(source_map)) == ("dim:dim_product.item", set())
    with pytest.raises(InputError, match="already in use"):
        edits.rename_gold_table(shop.profile, source_map, "dim_product", "dim_sku", taken_names=["gold.dim_sku"])


def test_a_table_becomes_only_a_dimension_and_back(shop):
    alone = edits.propose_star(shop.profile, shop.map, only_a_dimension=True)
    assert (gold_names(alone), shop.blockers(alone)) == ({"dim_sale"}, set())
    assert {"RC14", "RC15"} <= set(deviations(alone))
    back = edits.propose_star(shop.profile, alone)
    assert (places(back), back.defaults) == (places(shop.map), shop.map.defaults)


def test_a_fact_may_do_without_a_date(shop):
    undated = columns.set_type(shop.profile, shop.map, ["Sale Date"], "text")
    assert (undated.gold_star.date_dimension, shop.blockers(undated)) == (None, set())
    assert {"RC7", "RC15"} <= set(deviations(undated))


def test_a_filter_is_added_changed_and_removed(shop):
    small, large = ([filters.condition("Total", "less_than", ["5"], negate=negate)] for negate in (False, True))
    added = filters.add_filter(shop.profile, shop.map, small, "Too small")
    changed = filters.change_filter(shop.profile, added, "F1", large, "Too large")
    assert 0 < shop.run(added).dropped_rows != shop.run(changed).dropped_rows
    assert STEPS[4].summary(shop.profile, added, shop.run(added)) == f"{shop.run(added).dropped_rows} rows dropped"
    with pytest.raises(InputError, match="used by F1"):
        keep.drop(shop.profile, added, ["Total"])
    assert filters.remove_filter(shop.profile, changed, "F1") == shop.map


def test_a_column_that_left_the_source_is_forgotten(shop):
    later = shop.profile.model_validate(
        shop.profile.to_plain() | {"columns": [c.to_plain() for c in shop.profile.columns if c.name != "Paid By"]}
    )
    forgotten = keep.forget(later, shop.map, ["Paid By"])
    assert (forgotten.column("Paid By"), gold_names(shop.map) - gold_names(forgotten)) == (None, {"dim_paid_by"})


@pytest.mark.parametrize("name", ["office_orders", "web_invoices", "till_lines", "cafe_sales"])
def test_every_reading_on_offer_changes_the_map_and_keeps_it_sound(sample, name):
    table = sample(name)
    source_map = table.map
    for offer in derive_offers.fill_offers(table.profile, source_map)[:1]:
        source_map = derive.fill_from(table.profile, source_map, offer.column, offer.term)
    options = [option for question in table.questions(source_map).values() for option in question.options]
    assert options
    for option in options:
        changed = option.apply(source_map)
        assert changed != source_map, option.label
        assert table.blockers(changed) <= table.blockers(source_map), option.label
