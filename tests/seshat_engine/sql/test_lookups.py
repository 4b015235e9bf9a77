"""Tables that look each other up, deployed in PostgreSQL."""

from datetime import date, timedelta
from decimal import Decimal

import psycopg
import pytest

from seshat_engine.sql import migrations
from seshat_engine.sql.checkpoint import ExistingTable, collisions
from seshat_engine.sql.dialects import SqlDialect
from seshat_engine.sql.sharing import StarPlan
from seshat_engine.sql.silver import silver_query
from tests.seshat_engine.dryrun.maps import CALENDAR, keep, measure, plain_map
from tests.seshat_engine.sql.building import approved, sales_map
from tests.seshat_engine.sql.stores import (
    ROWS,
    approved_stores,
    built_as,
    deploy,
    hashed_skus,
    run_again,
    store_maps,
    table_map,
)

SOLD = "SELECT id, item FROM gold.fct_lines LEFT JOIN gold.dim_item USING (item_sk) ORDER BY id"
DAYS = "SELECT min(full_date), max(full_date), count(*) FROM gold.dim_date"


def test_two_facts_join_their_lookups_and_share_one_dimension_with_all_its_members(database, stores):
    deploy(database, stores)
    assert database.sql("SELECT id, usd, freight_share, date_sk FROM gold.fct_lines ORDER BY id") == [
        ("a", Decimal(11), Decimal(1), 20240131),
        ("b", Decimal(22), Decimal(2), 20240131),
        ("c", Decimal(120), Decimal(1), 20240201),
        ("d", None, None, 20240209),
    ]
    assert database.sql(SOLD) == [("a", "Tea"), ("b", "Cake"), ("c", "Tea"), ("d", None)]
    assert database.sql("SELECT item FROM gold.fct_returns JOIN gold.dim_item USING (item_sk)") == [("Cake",)]
    assert database.sql("SELECT sku FROM gold.dim_item ORDER BY 1") == [("P1",), ("P2",), ("P3",), (None,)]
    assert database.types_of("silver.lines")["freight"] == "numeric(12,2)"


def test_each_migration_says_what_it_needs_and_stops_without_it(database, stores):
    drafts = stores["lines"].drafts()
    assert migrations.tables_needed(drafts.silver_sql) == {"silver.orders", "silver.rates", "silver.products"}
    assert migrations.tables_needed(drafts.gold_sql) == {"gold.dim_item"}
    assert migrations.tables_built(drafts.gold_sql) == {"gold.dim_date", "gold.fct_lines"}
    deploy(database, stores, "products", "rates")
    for namesake in "", "CREATE TABLE silver.orders AS SELECT 1 AS id":
        database.sql(namesake)
        with pytest.raises(psycopg.Error, match=r"silver\.orders has not been built from the map of orders"):
            deploy(database, stores, "lines")


def test_a_repeated_key_or_a_row_with_no_match_stops_the_build_and_quotes_no_value(database, stores):
    deploy(database, stores)
    database.sql("INSERT INTO bronze.returns VALUES ('s', '2024-01-01', 'P-secret')")
    database.sql("ALTER TABLE silver.rates DROP CONSTRAINT rates_pkey")
    database.sql("INSERT INTO silver.rates VALUES ('secret', '2020-01-01', 1), ('secret', '2020-01-01', 2)")
    for table, cause in ("returns", "Lookup product finds no match"), ("lines", "have the same currency and since"):
        with pytest.raises(psycopg.errors.RaiseException, match=cause) as refusal:
            run_again(database, stores[table])
        assert "secret" not in str(refusal.value)
    assert database.sql("SELECT count(*) FROM silver.lines") == [(4,)]


def test_next_months_products_keep_their_keys_whichever_table_is_deployed_again(database, stores):
    deploy(database, stores)
    keys = dict(database.sql("SELECT sku, item_sk FROM gold.dim_item"))
    database.sql("""
        ALTER TABLE gold.fct_lines ADD FOREIGN KEY (item_sk) REFERENCES gold.dim_item;
        TRUNCATE bronze.products; INSERT INTO bronze.products VALUES ('P1', 'Green tea'), ('P9', 'Scone')""")
    run_again(database, stores["lines"])
    run_again(database, stores["products"])
    assert database.sql("SELECT item_sk FROM gold.dim_item WHERE sku = 'P1'") == [(keys["P1"],)]
    assert database.sql(SOLD) == [("a", "Green tea"), ("b", None), ("c", "Green tea"), ("d", None)]
    run_again(database, stores["lines"])
    assert database.sql(SOLD) == [("a", "Green tea"), ("b", None), ("c", "Green tea"), ("d", "Scone")]
    assert database.sql("SELECT id FROM gold.fct_lines WHERE item_sk = -1") == [("b",)]


def test_a_matched_row_never_gets_the_unknown_member_because_its_dimension_is_behind(database, stores):
    deploy(database, stores)
    database.sql("INSERT INTO bronze.products VALUES ('P4', 'Jam'); UPDATE bronze.returns SET sku = 'P4'")
    database.sql(stores["products"].drafts().silver_sql)
    with pytest.raises(psycopg.Error, match=r"no member in dim_item\. Deploy all of products"):
        run_again(database, stores["returns"])


def test_a_sentinel_is_no_match_for_the_owners_sentinel(database, tmp_path):
    maps = store_maps()
    for table, place in ("products", 0), ("lines", 2):
        maps[table]["columns"][place]["missing_policy"] = "sentinel:'NONE'"
    stores = approved_stores(tmp_path, maps, products=[*ROWS["products"], ("", "?")], lines=[("a", "1", "", "1")])
    deploy(database, stores)
    assert database.sql("SELECT item_sk FROM gold.fct_lines") == [(-1,)]


@pytest.mark.parametrize("facts", [("lines", "returns"), ("returns", "lines")])
def test_one_calendar_serves_both_facts_in_either_order_and_again(database, stores, facts):
    deploy(database, stores, "products", "orders", "rates")
    for _ in range(2):
        deploy(database, stores, *facts)
        assert database.sql(DAYS) == [(date(2023, 12, 24), date(2024, 2, 9), 48)]
    database.sql("UPDATE bronze.returns SET returned_on = '2024-02-11'")
    run_again(database, stores["returns"])
    assert database.sql(DAYS) == [(date(2023, 12, 24), date(2024, 2, 11), 50)]


def test_a_calendar_stays_its_first_builders_and_one_that_no_map_built_is_left_alone(database, stores, tmp_path):
    deploy(database, stores, "products", "orders", "rates")
    database.sql("CREATE TABLE gold.dim_date (date_sk integer)")
    with pytest.raises(psycopg.Error, match=r"this map did not build gold\.dim_date"):
        deploy(database, stores, "returns")
    database.sql("DROP TABLE gold.dim_date")
    columns = [keep("id"), keep("day", "date", CALENDAR)]
    unrelated = approved(tmp_path, plain_map(columns), ["id", "day"], [("1", "2023-12-31")])
    database.deploy(unrelated)
    deploy(database, stores, "returns")
    database.deploy(unrelated)
    assert database.sql(DAYS) == [(date(2023, 12, 24), date(2023, 12, 31), 8)]


def test_a_fact_that_is_looked_up_joins_the_calendar_too(database, tmp_path):
    maps = store_maps()
    columns = [keep("id", "bigint"), keep("sold_on", "date", CALENDAR), keep("currency"), measure("freight")]
    maps["orders"] = table_map("orders", columns, is_fact=True)
    stores = approved_stores(tmp_path, maps)
    deploy(database, stores, "products", "returns")
    database.deploy(stores["orders"], is_looked_up=True)
    assert database.sql(DAYS) == [(date(2023, 12, 24), date(2024, 2, 9), 48)]


def test_the_checkpoint_asks_nothing_that_the_maps_already_say(stores, tmp_path):
    blueprints = {table: case.drafts().blueprint for table, case in stores.items()}
    plans = {table: StarPlan(one.source_map, one.options) for table, one in blueprints.items()}
    built = [ExistingTable(label=f"gold.{name}", built_by="returns") for name in ("dim_date", "dim_item")]
    assert collisions(blueprints["lines"], built, plans) == collisions(blueprints["products"], [], plans) == []
    assert [one.label for one in collisions(blueprints["lines"], [ExistingTable(label="gold.dim_date")], plans)] == [
        "gold.dim_date"
    ]
    other = sales_map()
    other["gold_star"]["date_dimension"]["surrogate_key"] = "day_key"
    unlike = approved(tmp_path, other).drafts().blueprint
    [found] = collisions(blueprints["lines"], [], {"sales": StarPlan(unlike.source_map, unlike.options)})
    assert (found.label, found.can_share) == ("gold.dim_date", False)


def test_a_table_that_builds_alongside_is_read_there(database, stores):
    database.deploy(stores["products"], collision="alongside")
    deploy(database, stores, "orders", "rates")
    database.deploy(stores["lines"], looked_up=built_as(stores, "products"))
    assert database.sql(SOLD.replace("gold.dim", "gold_products.dim"))[0] == ("a", "Tea")


def test_hashed_keys_meet_as_hashes(database, tmp_path):
    database.sql("SET seshat.hash_key = 'made up'")
    deploy(database, approved_stores(tmp_path, hashed_skus(store_maps())))
    assert database.sql(SOLD) == [("a", "Tea"), ("b", "Cake"), ("c", "Tea"), ("d", None)]


def test_row_security_on_a_looked_up_table_cannot_pass_for_missing_rows(database, stores):
    deployer = f"{database.session.info.dbname}_deployer"
    deploy(database, stores, "products", "orders", "rates")
    database.land(stores["lines"])
    database.sql(f"""
        DISCARD TEMP; CREATE ROLE {deployer}; GRANT ALL ON SCHEMA bronze, silver TO {deployer};
        GRANT SELECT ON ALL TABLES IN SCHEMA bronze, silver TO {deployer};
        ALTER TABLE silver.rates ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; SET ROLE {deployer}""")
    with pytest.raises(psycopg.Error, match=r"row security may hide rows of silver\.rates"):
        database.sql(stores["lines"].drafts().silver_sql)
    database.sql(f"RESET ROLE; ALTER TABLE silver.rates OWNER TO {deployer}; SET ROLE {deployer}")
    database.sql(stores["lines"].drafts().silver_sql)
    assert database.sql("SELECT count(rate) FROM silver.lines") == [(3,)]


def test_no_table_is_read_again_for_each_row(database, tmp_path):
    days = [str(date(2020, 1, 1) + timedelta(number)) for number in range(300)]
    rows = {
        "orders": [(str(number), day, "EUR", "1") for number, day in enumerate(days)],
        "rates": [("EUR", day, "2") for day in days],
        "lines": [(str(number), str(number % 300), "P1", "1") for number in range(1000)],
    }
    stores = approved_stores(tmp_path, **rows)
    deploy(database, stores)
    query = silver_query(stores["lines"].drafts().blueprint, SqlDialect())
    [([plan],)] = database.sql(f"EXPLAIN (ANALYZE, FORMAT JSON) {query}")

    def rows_handled(node):
        looked_at = node["Actual Rows"] + sum(count for name, count in node.items() if name.startswith("Rows Removed"))
        return max([looked_at * node["Actual Loops"], *map(rows_handled, node.get("Plans", []))])

    assert rows_handled(plan["Plan"]) == 1000
