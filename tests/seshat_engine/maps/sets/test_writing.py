import csv
from decimal import Decimal
from itertools import permutations

import pytest

from seshat_engine.maps import chain
from seshat_engine.maps.reliance import reliances
from seshat_engine.maps.steps import columns, personal
from tests.seshat_engine.maps.sets.asking import TrialSet

NET = "unit_price * quantity * (1 - discount)"
REVENUE = ("order_lines", NET, "orders.order_date", "categories.category_name", "customers.country")
FREIGHT = ("orders", "freight", "orders.order_date", "carriers.carrier_name")


def total(text, amount):
    rows = csv.DictReader(text.splitlines())
    return sum(
        amount(**{name: Decimal(cell) for name, cell in row.items() if cell[0].isdigit() and "-" not in cell})
        for row in rows
    )


def net(unit_price, quantity, discount, **_):
    return unit_price * quantity * (1 - discount)


def kept(source_map):
    return [column.source_name for column in source_map.kept]


@pytest.fixture(scope="module")
def answered(shop):
    return shop.write(shop.question(*REVENUE))[0]


def test_the_maps_give_the_exact_total_and_nothing_blocks_them(answered, shop_texts):
    expected = total(shop_texts["order_lines"], net)
    assert expected != round(expected, 2)
    assert answered.outcome("order_lines").sums["net"] == expected
    assert answered.blockers() == []
    assert answered.maps["order_lines"].gold_star.fact.additive_money_measures == ["net"]
    assert [one.name for one in answered.maps["order_lines"].date_columns] == ["order_date"]


def test_only_the_tables_on_the_path_are_mapped_and_keep_what_is_needed(answered):
    assert {name: kept(one) for name, one in answered.maps.items() if name != "order_lines"} == {
        "categories": ["category_id", "category_name"],
        "customers": ["customer_id", "country"],
        "orders": ["order_id", "customer_id", "order_date"],
        "products": ["product_id", "category_id"],
    }


def test_a_table_that_gives_a_breakdown_builds_the_dimension_with_all_its_members(answered):
    assert answered.dimensions("order_lines") == {
        "dim_product": ("product", ["product_id", "category_name"]),
        "dim_customer": ("customer", ["customer_id", "country"]),
    }
    assert answered.outcome("customers").dimensions["dim_customer"].members == 60


def test_writing_a_question_again_changes_nothing(shop, answered):
    again, written = answered.write(shop.question(*REVENUE))
    assert again.maps == answered.maps
    assert written.columns.names == ["net", "order_date", "category_name", "country"]


def test_a_second_fact_leaves_what_the_first_relies_on(answered, shop_texts):
    both, _ = answered.write(answered.question(*FREIGHT, name="Freight"), calendar="gold.dim_date")
    assert both.blockers() == []
    assert both.outcome("orders").sums == {"freight": total(shop_texts["orders"], lambda freight, **_: freight)}
    assert both.dimensions("orders") == {"dim_carrier": ("carrier", ["carrier_id", "carrier_name"])}
    assert both.maps["orders"].gold_star.date_dimension.name == both.maps["order_lines"].gold_star.date_dimension.name
    assert [name for name in answered.maps if answered.maps[name] != both.maps[name]] == ["orders"]
    relied_on = reliances(answered.maps["order_lines"], answered.maps)["orders"]
    assert relied_on.fingerprint(both.maps["orders"]) == relied_on.fingerprint(answered.maps["orders"])


def test_a_headers_amount_is_spread_over_its_lines(shop, shop_texts):
    question = shop.question("orders", "freight", "orders.order_date", "categories.category_name", name="Freight")
    spread, written = shop.write(question)
    assert (question.fact, written.columns.amount) == ("order_lines", "freight_share")
    assert spread.blockers() == []
    sums = spread.outcome("order_lines").sums
    assert sums["freight_share"] == total(shop_texts["orders"], lambda freight, **_: freight)
    assert "freight" not in sums


def test_a_formula_can_read_another_table(shop, shop_texts):
    listed, _ = shop.write(shop.question("order_lines", "quantity * products.list_price"))
    assert listed.blockers() == []
    assert listed.outcome("order_lines").sums["net"] == total(
        shop_texts["order_lines"], lambda unit_price, quantity, **_: unit_price * quantity
    )


_QUESTIONS = [
    REVENUE,
    FREIGHT,
    ("order_lines", "quantity", None, "suppliers.supplier_name", "orders.ship_country"),
    ("orders", "freight * 1.2", "orders.order_date", "products.product_name", "customers.country"),
]


@pytest.mark.parametrize(("first", "second"), list(permutations(_QUESTIONS, 2)))
def test_a_later_question_only_adds(shop, first, second):
    before, _ = shop.write(shop.question(*first))
    after, _ = before.write(before.question(*second, name="Other"))
    assert after.blockers() == []
    for name, old in before.maps.items():
        new = after.maps[name]
        assert all(one in new.lookups for one in old.lookups)
        assert set(kept(old)) <= set(kept(new))
        assert {(one.silver_name, one.silver_type) for one in old.silver_columns} <= {
            (one.silver_name, one.silver_type) for one in new.silver_columns
        }
    fact = shop.question(*first).fact
    assert after.outcome(fact).sums.items() >= before.outcome(fact).sums.items()
    assert after.write(after.question(*first))[0].maps == after.maps


def test_maps_that_people_have_worked_on_stay_as_they_are_if_they_suffice(shop):
    worked = shop
    for name in ("orders", "products", "categories", "customers"):
        worked = worked.with_map(name, chain.recommend_map(shop.profiled[name].profile, name))
    after, _ = worked.write(worked.question(*REVENUE))
    assert after.blockers() == []
    assert {name: after.maps[name] for name in worked.maps} == worked.maps


def test_lookups_follow_an_id_that_governance_has_hashed(shop, answered):
    hashed = answered
    for name in ("orders", "customers"):
        profile = shop.profiled[name].profile
        hashed = hashed.with_map(name, personal.handle(profile, answered.maps[name], ["customer_id"], "hash"))
    assert hashed.blockers()
    mended, _ = hashed.write(shop.question(*REVENUE))
    assert mended.blockers() == []
    assert mended.dimensions("order_lines")["dim_customer"] == ("customer", ["customer_id_hash", "country"])


SALES = "sale_id,store,amount\n" + "\n".join(f"S{n},{'007' if n % 2 else '012'},{n}.50" for n in range(1, 9))
STORES = "store_no,region\n7,North\n12,South\n31,West"


def test_a_near_miss_gets_its_remedy(tmp_path):
    stores = TrialSet.of(tmp_path, {"sales": SALES, "stores": STORES}, "sales.store > stores.store_no")
    after, written = stores.write(stores.question("sales", "amount", None, "stores.region"))
    assert (after.blockers(), written.to_change) == ([], [])
    assert after.outcome("sales").lookups[0].matched == 8
    assert after.dimensions("sales") == {"dim_store": ("store", ["store_no", "region"])}


def test_a_type_that_somebody_chose_is_not_overruled(tmp_path):
    stores = TrialSet.of(tmp_path, {"sales": SALES, "stores": STORES}, "sales.store > stores.store_no")
    profile = stores.profiled["stores"].profile
    chosen = columns.set_type(profile, chain.recommend_map(profile, "stores"), ["store_no"], "text")
    after, written = stores.with_map("stores", chosen).write(stores.question("sales", "amount", None, "stores.region"))
    assert after.maps["stores"] == chosen
    assert written.to_change == [
        "sales.store matches stores.store_no only once the map of stores is changed. Read both as integer."
    ]


def test_what_changes_over_time_is_looked_up_as_of_the_date(tmp_path):
    texts = {
        "sales": "sale_id,sold_on,currency,amount\nA,2024-01-31,EUR,100\nB,2024-02-01,EUR,100\nC,2024-03-09,GBP,10",
        "rates": "currency,valid_from,rate,zone\nEUR,2024-01-01,1.1,A\nEUR,2024-02-01,1.2,B\nGBP,2024-01-01,1.3,A",
    }
    rates = TrialSet.of(tmp_path, texts, "sales.currency > rates.currency")
    after, _ = rates.write(rates.question("sales", "amount * rates.rate", "sales.sold_on", "rates.zone"))
    assert after.blockers() == []
    assert after.outcome("sales").sums["net"] == 243
    assert after.maps["sales"].lookups[0].as_of.to_plain() == {"column": "sold_on", "from": "valid_from"}


def test_two_roles_of_one_table_and_names_that_collide(tmp_path):
    moves = "\n".join(f"{n},{1 + n % 3},{1 + n % 2},Move {n},{n}.25" for n in range(1, 9))
    texts = {"moves": f"id,from_depot,to_depot,name,cost\n{moves}", "depots": "id,name\n1,Quay\n2,Hill\n3,Moor"}
    depots = TrialSet.of(tmp_path, texts, "moves.from_depot > depots.id", "moves.to_depot > depots.id")
    by = ("depots.name through from_depot", "depots.name through to_depot")
    after, written = depots.write(depots.question("moves", "cost", None, *by))
    assert after.blockers() == []
    taken = [after.maps["moves"].derived_named(name) for name in written.columns.breakdowns]
    assert [list(after.maps["moves"].lookup_named(one.lookup).match) for one in taken] == [["from_depot"], ["to_depot"]]
    assert written.columns.breakdowns == ["depots_name", "to_depot_depots_name"]


def test_a_composite_key_and_one_that_identifies_a_person(tmp_path):
    rows = "\n".join(f"S{n},{'NS'[n % 2]},K{n % 3},p{n % 2}@example.com,{n}.10" for n in range(1, 13))
    texts = {
        "sales": f"sale_id,zone,shelf_code,email,amount\n{rows}",
        "shelves": "zone,shelf_code,aisle\n"
        + "\n".join(f"{zone},K{n},Aisle {n % 2}" for zone in "NS" for n in range(3)),
        "members": "email,tier\np0@example.com,Gold\np1@example.com,Plain",
    }
    edges = ("sales.zone+shelf_code > shelves.zone+shelf_code", "sales.email > members.email")
    shelves = TrialSet.of(tmp_path, texts, *edges)
    after, _ = shelves.write(shelves.question("sales", "amount", None, "shelves.aisle", "members.tier"))
    assert after.blockers() == []
    assert after.dimensions("sales")["dim_shelves"] == ("shelves", ["zone", "shelf_code", "aisle"])
    assert [after.maps[name].column("email").transform for name in ("sales", "members")] == ["hmac_sha256"] * 2
