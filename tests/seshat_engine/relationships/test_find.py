import tempfile
import uuid
from datetime import date, timedelta
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seshat_engine.errors import Cancelled
from seshat_engine.progress import Progress
from seshat_engine.relationships.find import find_relationships
from seshat_engine.source import DeclaredKey
from tests.examples import examples
from tests.seshat_engine.relationships.schemas import draw, entity, found_in, ids, table

UUIDS = [str(uuid.uuid5(uuid.NAMESPACE_OID, str(number))) for number in range(60)]
CODES = ["".join(letters) for letters in product("BCD", "AEIO", "KLMNP")]
DAYS = [date(2024, 1, 1) + timedelta(number) for number in range(90)]


@pytest.mark.parametrize(
    ("column", "parent", "key"),
    [
        ("customer_id", "customers", "customer_id"),
        ("customer_id", "customers", "id"),
        ("customer", "Customers", "ID"),
        ("CustomerID", "DimCustomer", "CustomerKey"),
        ("customerid", "tbl_customers", "id"),
        ("category_id", "categories", "id"),
        ("status_id", "statuses", "id"),
        ("person_id", "people", "id"),
        ("billing_address_id", "addresses", "id"),
        ("status_id", "sale_status", "id"),
        ("group_id", "auth_group", "id"),
        ("dept_no", "departments", "id"),
        ("deptno", "dept", "deptno"),
        ("cust", "customers", "id"),
        ("client_id", "customers", "id"),
        ("pid", "products", "pid"),
        ("salesRepEmployeeNumber", "employees", "employeeNumber"),
        ("Kundennummer", "Kunden", "Nr"),
        ("Lieferadresse_ID", "Adressen", "ID"),
        ("KUNNR", "KNA1", "KUNNR"),
        ("id_prodotto", "prodotti", "id"),
        ("id_proveedor", "proveedores", "id"),
        ("alumno_id", "alumnos", "id"),
        ("код_товара", "товары", "код"),
        ("顧客ID", "顧客", "ID"),
        ("商品コード", "商品", "コード"),
        ("ship_to", "addresses", "address_id"),
        ("manager", "employees", "id"),
        ("created_by", "users", "id"),
        ("pack_via", "packers", "packer_id"),
        ("discount", "discounts", "id"),
    ],
)
def test_a_name_tells_which_of_two_equal_ranges_is_meant(tmp_path, column, parent, key):
    schema = {
        parent: entity(key, 8),
        "colours": entity("id", 8),
        "sales": entity("id", 40, **{column: draw(ids(8), 40)}),
    }
    assert list(found_in(tmp_path, schema)) == [f"sales.{column} > {parent}.{key}"]


def test_a_prefix_that_each_table_gives_its_columns_is_passed_over(tmp_path):
    schema = {
        "customer": {"c_custkey": ids(9), "c_name": CODES[:9], "c_nationkey": draw(ids(5), 9)},
        "nation": {"n_nationkey": ids(5), "n_name": UUIDS[:5]},
        "orders": {"o_orderkey": ids(30), "o_custkey": draw(ids(9), 30), "o_priority": draw(ids(5), 30)},
    }
    assert list(found_in(tmp_path, schema)) == [
        "customer.c_nationkey > nation.n_nationkey",
        "orders.o_custkey > customer.c_custkey",
    ]


@pytest.mark.parametrize(
    "column",
    [
        "rating",
        "quantity",
        "month",
        "line_no",
        "floor",
        "size",
        "status",
        "store_id",
        "product_type",
        "product_count",
        "num_products",
        "products",
    ],
)
def test_small_numbers_that_merely_overlap_are_no_relationship(tmp_path, column):
    schema = {
        "products": entity("product_id", 30),
        "carriers": entity("id", 5),
        "sales": entity("id", 25, **{column: draw(ids(5), 25)}),
    }
    assert found_in(tmp_path, schema) == {}


@pytest.mark.parametrize("keys", [UUIDS, CODES, [number**2 + 1000 for number in ids(60)], ids(617)])
def test_values_too_alike_for_chance_need_no_name(tmp_path, keys):
    schema = {"gadgets": entity("k", keys), "log": entity("id", 900, thing=[keys[-1], *draw(keys, 899)])}
    assert list(found_in(tmp_path, schema)) == ["log.thing > gadgets.k"]


def test_numbers_alone_do_not_choose_between_two_tables_nor_overrule_a_name(tmp_path):
    numbers = [*ids(617), 1]
    twins = {"left": entity("id", 617), "right": entity("id", 617), "log": {"thing": numbers}}
    assert found_in(tmp_path, twins) == {}
    assert found_in(tmp_path, {"products": entity("id", 617), "log": {"store_id": numbers}}) == {}


@pytest.mark.parametrize("name", ["index", "Unnamed: 0", "Row ID"])
def test_the_row_numbers_of_two_files_are_no_relationship(tmp_path, name):
    assert found_in(tmp_path, {"left": entity(name, 400), "right": entity(name, 400)}) == {}


def test_a_table_of_details_refers_to_the_link_that_it_is_named_after(tmp_path):
    schema = {
        "parties": entity("party_id", 40),
        "drivers": entity("party_id", 12),
        "driver_shifts": entity("id", 50, party_id=draw(ids(12), 50)),
    }
    assert list(found_in(tmp_path, schema)) == [
        "driver_shifts.party_id > drivers.party_id",
        "drivers.party_id > parties.party_id",
    ]


def test_short_codes_that_partly_agree_are_no_relationship(tmp_path):
    countries = entity("code", ["CA", "DE", "IN", "AL", "FR", "JP"])
    shops = entity("id", 40, state=draw(["CA", "DE", "IN", "AL", "TX", "NY"], 40))
    assert found_in(tmp_path, {"countries": countries, "shops": shops}) == {}


@pytest.mark.parametrize(
    ("name", "column"),
    [("employees", "reports_to"), ("emp", "mgr"), ("categories", "parent_id"), ("depts", "head_dept_id")],
)
def test_a_table_can_refer_to_itself(tmp_path, name, column):
    rows = entity("id", 30, **{column: [None, *draw(ids(4), 29)]}, grade=draw(ids(4), 30), old_id=ids(30))
    [found] = found_in(tmp_path, {name: rows}).values()
    assert (found.label, found.matched, found.blank) == (f"{name}.{column} > {name}.id", 29, 1)


@pytest.mark.parametrize(("dirt", "count"), [(ids(12, 900), 12), ([0] * 70, 70), (["x1", "?!"], 2)])
def test_orphans_do_not_hide_a_relationship(tmp_path, dirt, count):
    schema = {"stores": entity("id", 20), "sales": {"store_id": [*ids(20), *ids(20), *dirt]}}
    [found] = found_in(tmp_path, schema).values()
    assert (found.matched, found.orphans, found.near_miss) == (40, count, None)


def test_the_same_name_over_other_values_is_no_relationship(tmp_path):
    schema = {"stores": entity("store_id", 20), "sales": {"store_id": draw(ids(40, 18), 90)}}
    assert found_in(tmp_path, schema) == {}


@pytest.mark.parametrize(
    ("keys", "spell", "kind"),
    [(ids(20), "{:03}".format, "number"), (ids(20), "{}.0".format, "number"), (CODES, str.lower, "letter_case")],
)
def test_another_spelling_is_found_as_a_near_miss(tmp_path, keys, spell, kind):
    schema = {"stores": entity("store_id", keys), "sales": {"store_id": [*map(spell, draw(keys, 50))]}}
    [found] = found_in(tmp_path, schema).values()
    assert (found.matched, found.near_miss.matched, found.near_miss.remedies[0].kind) == (0, 50, kind)


def test_dates_refer_to_a_calendar_however_they_are_spelled_and_to_nothing_else(tmp_path):
    schema = {
        "calendar": {"date": DAYS, "week": [day.isocalendar().week for day in DAYS]},
        "takings": entity("id", 90, counted_on=[day + timedelta(40) for day in DAYS]),
        "sales": entity("id", 200, sold_on=[f"{day:%d/%m/%Y}" for day in draw(DAYS[45:], 200)]),
    }
    [found] = found_in(tmp_path, schema).values()
    assert (found.label, found.matched, found.near_miss.matched) == ("sales.sold_on > calendar.date", 0, 200)


def test_neither_the_links_of_a_chain_nor_both_ways_of_a_one_to_one_are_given(tmp_path):
    schema = {
        "customer_details": entity("customer_id", 20, note=CODES[:20]),
        "customers": entity("customer_id", 20),
        "loyalty": entity("customer_id", 20),
        "orders": entity("id", 50, customer_id=draw(ids(20), 50)),
    }
    assert {label: one.cardinality for label, one in found_in(tmp_path, schema).items()} == {
        "customer_details.customer_id > customers.customer_id": "one_to_one",
        "loyalty.customer_id > customers.customer_id": "one_to_one",
        "orders.customer_id > customers.customer_id": "many_to_one",
    }


def test_two_tables_that_hold_the_same_codes_are_related_once(tmp_path):
    assert len(found_in(tmp_path, {"left": entity("id", UUIDS), "right": entity("id", UUIDS)})) == 1


def test_two_tables_that_refer_to_a_third_are_not_related_to_each_other(tmp_path):
    schema = {name: entity("id", 40, sku=draw(CODES, 40, name)) for name in ("sales", "returns")}
    assert list(found_in(tmp_path, schema | {"products": entity("sku", CODES)})) == [
        "returns.sku > products.sku",
        "sales.sku > products.sku",
    ]


def test_a_name_copied_beside_its_id_is_no_second_relationship(tmp_path):
    chosen = draw(ids(30, 0), 80)
    schema = {
        "brands": {"id": ids(30, 0), "name": CODES[:30]},
        "items": entity("id", 80, brand_id=chosen, brand=[CODES[number] for number in chosen]),
    }
    assert list(found_in(tmp_path, schema)) == ["items.brand_id > brands.id"]


def test_a_composite_key_is_found_and_each_role_keeps_its_own_columns(tmp_path):
    bins = list(product(["north", "south", "west"], ids(6)))
    sources, targets = draw(bins, 60, 1), draw(bins, 60, 2)
    schema = {
        "bins": {"site": [one[0] for one in bins], "bin_no": [one[1] for one in bins]},
        "moves": entity("id", 60)
        | dict(zip(["source_site", "source_bin_no"], zip(*sources, strict=True), strict=True))
        | dict(zip(["target_site", "target_bin_no"], zip(*targets, strict=True), strict=True)),
    }
    assert list(found_in(tmp_path, schema)) == [
        "moves.source_site + source_bin_no > bins.site + bin_no",
        "moves.target_site + target_bin_no > bins.site + bin_no",
    ]


def test_a_composite_key_can_refer_to_its_own_table(tmp_path):
    firms, numbers = zip(*product(ids(3), ids(10)), strict=True)
    schema = {"employees": {"firm_id": firms, "emp_no": numbers, "manager_no": draw(ids(3), 30)}}
    assert list(found_in(tmp_path, schema)) == ["employees.firm_id + manager_no > employees.firm_id + emp_no"]


def test_a_key_that_is_copied_whole_is_not_cut_down_to_the_part_that_happens_to_be_unique(tmp_path):
    makers, chosen = draw(["ISO", "DIN"], 20), draw(ids(20, 0), 50)
    schema = {
        "units": {"maker": makers, "code": ids(20, 0)},
        "parts": entity("id", 50, unit_maker=[makers[number] for number in chosen], unit_code=chosen),
    }
    assert list(found_in(tmp_path, schema)) == ["parts.unit_maker + unit_code > units.maker + code"]


def test_what_a_part_of_a_composite_key_refers_to_through_that_key_is_left_out(tmp_path):
    jobs = list(product(CODES[:6], CODES[10:14]))
    titles, countries = zip(*draw(jobs, 60), strict=True)
    schema = {
        "countries": entity("country", CODES[10:14]),
        "jobs": dict(zip(["job_code", "job_country"], zip(*jobs, strict=True), strict=True)),
        "staff": entity("id", 60, job_code=titles, job_country=countries),
    }
    assert list(found_in(tmp_path, schema)) == [
        "jobs.job_country > countries.country",
        "staff.job_code + job_country > jobs.job_code + job_country",
    ]


def test_tables_that_spell_their_own_ids_alike_are_not_related(tmp_path):
    assert found_in(tmp_path, {"shops": entity("shop_id", CODES[:20]), "items": entity("item_id", CODES)}) == {}


def test_a_key_that_repeats_a_little_is_found_and_is_not_many_to_one(tmp_path):
    schema = {"products": entity("sku", [*CODES, CODES[0]]), "sales": {"sku": draw(CODES, 90)}}
    [found] = found_in(tmp_path, schema).values()
    assert (found.is_many_to_one, found.parent_rows_repeated, found.as_of) == (False, 2, None)


def test_a_price_list_is_looked_up_as_of_its_date(tmp_path):
    products, starts = zip(*product(ids(9), DAYS[::30]), strict=True)
    ends = [day + timedelta(29) for day in starts]
    schema = {
        "products": entity("product_id", 9),
        "price_list": {"product_id": products, "valid_to": ends, "valid_from": starts, "price": ids(27)},
        "sales": entity("id", 70, product_id=draw(ids(9), 70), sale_date=draw(DAYS, 70)),
    }
    assert {label: one.as_of for label, one in found_in(tmp_path, schema).items()} == {
        "price_list.product_id > products.product_id": None,
        "sales.product_id > price_list.product_id": "valid_from",
        "sales.product_id > products.product_id": None,
    }


@pytest.mark.parametrize(
    ("days", "expected"),
    [
        ([day for day in DAYS if day.weekday() < 5], {"sales.currency > rates.currency": "date"}),
        (DAYS, {"sales.currency + sale_date > rates.currency + date": None}),
    ],
)
def test_exchange_rates_match_on_the_day_only_if_no_day_is_missing(tmp_path, days, expected):
    currencies, dates = zip(*product(["EUR", "GBP", "JPY"], days), strict=True)
    schema = {
        "rates": {"currency": currencies, "date": dates, "rate": draw([1.1, 0.9], len(dates))},
        "sales": entity("id", 70, currency=draw(currencies, 70), sale_date=draw(DAYS, 70)),
    }
    assert {label: one.as_of for label, one in found_in(tmp_path, schema).items()} == expected


def test_a_start_date_does_not_make_every_table_a_dated_one(tmp_path):
    schema = {
        "contracts": entity("id", 30, shop_id=draw(ids(5), 30), start_date=DAYS[:30]),
        "sales": entity("id", 70, shop_id=draw(ids(5), 70), sale_date=draw(DAYS, 70)),
    }
    assert found_in(tmp_path, schema) == {}


def test_an_empty_table_proves_nothing_and_one_row_is_enough(tmp_path):
    schema = {
        "shops": entity("id", 1),
        "refunds": {"id": [], "shop_id": [], "sale_id": []},
        "sales": entity("id", 5, shop_id=[1] * 5, refund_id=[None] * 5, till=[1] * 5),
    }
    assert list(found_in(tmp_path, schema)) == ["sales.shop_id > shops.id"]
    assert found_in(tmp_path, {}) == {}


def test_a_declared_key_is_proven_whatever_the_names_say_and_rules_out_its_rivals(tmp_path):
    schema = {"a": entity("id", 3), "shops": entity("id", 9), "sales": entity("id", 4, shop_id=[1, 2, 9, 9])}
    declared = [
        DeclaredKey(table="sales", columns=["shop_id"], to_table="a", to_columns=["id"]),
        DeclaredKey(table="sales", columns=["id"], to_table="absent", to_columns=["id"]),
        DeclaredKey(table="sales", columns=["dropped"], to_table="a", to_columns=["id"]),
    ]
    [found] = found_in(tmp_path, schema, declared=declared).values()
    assert (found.label, found.declared, found.matched, found.orphans) == ("sales.shop_id > a.id", True, 2, 2)


def test_what_is_found_holds_no_value_from_a_row(tmp_path):
    schema = {"users": entity("id", UUIDS), "log": {"who": [*map(str.upper, draw(UUIDS, 90)), "stranger"]}}
    [found] = found_in(tmp_path, schema).values()
    stored = found.model_dump_json(by_alias=True)
    assert not [value for value in [*UUIDS, "stranger"] if value in stored.lower()]
    assert type(found).model_validate_json(stored) == found


ODD_NAMES = st.sampled_from(["id", "a", "a_id", "a_no", "b_id", "parent", "valid_from", "date", "7", "#", "é", "by"])
ODD_CELLS = st.sampled_from([[None, "N/A"], ids(3), ids(9), ["1", "01", "x", ""], CODES[:4], DAYS[:4], [10**18, -1]])


@st.composite
def odd_tables(pick):
    rows = pick(st.integers(0, 6))
    names = pick(st.lists(ODD_NAMES, min_size=1, max_size=4, unique=True))
    return {name: pick(st.lists(st.sampled_from(pick(ODD_CELLS)), min_size=rows, max_size=rows)) for name in names}


@examples(few=8, many=40)
@given(st.dictionaries(st.sampled_from(["a", "b", "rates", "2024", "dim"]), odd_tables(), min_size=1, max_size=3))
def test_whatever_is_found_has_matches_and_a_reason_in_any_order_of_the_tables(schema):
    with tempfile.TemporaryDirectory() as folder:
        tables = [table(Path(folder), name, columns) for name, columns in schema.items()]
        found = find_relationships(tables)
        assert find_relationships(tables[::-1]) == found
    for one in found:
        assert one.matched + one.orphans + one.blank == one.rows
        assert (one.near_miss or one).matched
        assert one.reasons


def test_it_can_be_cancelled(tmp_path):
    class Cancelling(Progress):
        def report(self, stage, done=0, total=None):
            if stage == "Proving relationships":
                raise Cancelled

    with pytest.raises(Cancelled):
        found_in(tmp_path, {"shops": entity("id", 3), "sales": {"shop_id": [1, 1]}}, progress=Cancelling())
