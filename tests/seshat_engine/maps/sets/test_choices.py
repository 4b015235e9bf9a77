import pytest

from seshat_engine.errors import InputError
from seshat_engine.maps.sets.amounts import exact_type, offered_amounts, parse_amount
from seshat_engine.maps.sets.paths import paths_from
from tests.seshat_engine.maps.sets.asking import TrialSet


def labels(columns):
    return [one.label for one in columns]


def test_price_times_quantity_is_offered_with_and_without_the_discount(shop):
    offers = {name: [one.formula for one in offered_amounts(name, table)] for name, table in shop.tables.items()}
    assert offers["order_lines"] == ["unit_price * quantity * (1 - discount)", "unit_price * quantity", "quantity"]
    assert (offers["orders"], offers["products"]) == (["freight"], [])


def test_both_countries_are_on_offer_and_no_masked_column_is(shop):
    reach = shop.reach("order_lines")
    assert labels(reach.dates) == ["orders.order_date"]
    assert {"orders.ship_country", "customers.country"} <= set(labels(reach.breakdowns))
    assert {"customers.email", "orders.customer_id", "orders.freight"}.isdisjoint(labels(reach.breakdowns))
    assert "Masked in orders until governance rules that they may be shown: customer_id." in reach.obstacles


def test_a_table_that_cannot_be_reached_names_its_cause(tmp_path):
    texts = {
        "sales": "sale_id,sku,boss_sale_id,amount\nS1,A,S1,1.50\nS2,B,S1,2.50",
        "tags": "sku,tag\nA,red\nA,big\nB,red",
        "notes": "note\nhello",
    }
    tags = TrialSet.of(tmp_path, texts, "sales.sku > tags.sku", "sales.boss_sale_id > sales.sale_id")
    repeats, unrelated, own = tags.reach("sales").obstacles
    assert repeats.startswith("tags cannot be reached: tags.sku repeats in 2 rows")
    assert unrelated.startswith("notes cannot be reached: no relationship leads there")
    assert "a table cannot look itself up" in own


def test_a_circle_of_relationships_ends(tmp_path):
    texts = {"staff": "staff_id,team_id\nA,T1\nB,T1", "teams": "team_id,lead_id\nT1,A"}
    circle = TrialSet.of(tmp_path, texts, "staff.team_id > teams.team_id", "teams.lead_id > staff.staff_id")
    assert [len(path) for path in paths_from("staff", circle.relationships)] == [0, 1]


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("price * quantity", "neither has nor reaches a column price. Its numbers are: unit_price, quantity, discount"),
        ("quantity * product_id", "order_lines.product_id is not read as a number"),
        ("quantity * customers.email", "customers.email is masked"),
        ("orders.freight", "at least one column of order_lines itself"),
        ("quantity *", "Write the formula with"),
        ("2", "at least one column"),
    ],
)
def test_a_bad_formula_names_its_cause(shop, formula, cause):
    with pytest.raises(InputError, match=cause):
        parse_amount(formula, shop.reach("order_lines"))


@pytest.mark.parametrize(
    ("formula", "places"),
    [
        ("unit_price * quantity * (1 - discount)", 4),
        ("unit_price + 0.125", 3),
        ("quantity * 2", 0),
        ("unit_price / 3", 8),
    ],
)
def test_the_type_has_every_decimal(shop, formula, places):
    term = parse_amount(formula, shop.reach("order_lines")).term
    assert exact_type(term, shop.tables["order_lines"].type_of).scale == places


def test_one_breakdown_cannot_be_chosen_twice(shop):
    with pytest.raises(InputError, match="two different breakdowns"):
        shop.question("order_lines", "quantity", None, "customers.country", "customers.country")
