"""The incremental script in PostgreSQL, beside the full build."""

from concurrent.futures import ThreadPoolExecutor
from time import sleep

import psycopg
import pytest

from seshat_engine.profile.measure import profile_snapshot
from seshat_engine.readers.postgres import PostgresSource
from seshat_engine.snapshot import temporary_snapshot
from seshat_engine.sql.incremental.state import state_prefix
from tests.seshat_engine.dryrun.maps import drop, keep, plain_map, when
from tests.seshat_engine.sql import stores
from tests.seshat_engine.sql.building import ROWS, approved, approved_on, sales_map
from tests.seshat_engine.sql.incremental.comparing import (
    FIRST,
    LOAD,
    contents,
    last_run,
    loaded,
    loaded_stores,
    of_full_build,
    refreshed,
    started,
    with_surrogate,
)
from tests.seshat_engine.unpivot import wide

LATER = "2024-03-02 06:00:00"
SILVER, ITEMS, FACT = "silver.sales", "gold.dim_item", "gold.fct_sales"


def adding(sale="S7", day="2024-02-05", item="Tea", category="Drinks", qty="1", at=LATER):
    cells = ", ".join("NULL" if one is None else f"'{one}'" for one in (sale, day, item, category, qty, "2", "", at))
    return f"INSERT INTO bronze.sales VALUES ({cells});"


def changing(assignments, sale="S1"):
    return f"UPDATE bronze.sales SET {assignments} WHERE sale_id = '{sale}';"


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    return loaded(tmp_path_factory.mktemp("loaded"))


@pytest.fixture
def drafts(database, case):
    return started(database, case)


def test_each_kind_of_change_reads_only_its_rows_and_ends_where_a_full_build_does(database, drafts):
    assert set(last_run(database, drafts).values()) == {"this is its first run"}
    assert contents(database, drafts) == of_full_build(database, drafts)
    replay = "WITH gone AS (DELETE FROM bronze.sales RETURNING *) INSERT INTO bronze.sales TABLE gone"
    history = [  # with the rows that silver, the dimension and the fact must read
        ("SELECT", (0, 0, 0)),
        (adding(), (1, 0, 1)),
        (adding("S8", "2023-12-24", "Jam", "Food"), (1, 1, 1)),  # an old day, and a new member
        (adding("S9", at=FIRST) + adding("S10", at="2001-01-01") + adding("S11", at=None), (3, 0, 3)),
        (replay, (0, 0, 0)),
        (changing(f"qty = '9', {LOAD} = '{LATER}'"), (1, 0, 1)),
        (changing("qty = '-9'"), (1, 0, 1)),  # its time does not move
        (changing("qty = '4'", "S2") + changing("qty = '1'", "S3"), (2, 0, 2)),  # a swap, which keeps every sum
        (changing("category = 'Treats'", "S2"), (1, 1, 1)),
        (changing("amount = ''", "S2"), (1, 0, 0)),  # a filter drops it, and Cake has no other row
        (changing("sale_id = 'S0'"), (1, 0, 1)),
        ("DELETE FROM bronze.sales WHERE sale_id = 'S8'", (0, 0, 0)),  # the calendar shrinks
    ]
    for change, reads in history:
        database.sql(change)
        assert refreshed(database, drafts) == dict(zip((SILVER, ITEMS, FACT), reads, strict=True)), change
    assert database.sql(f"SELECT item FROM {ITEMS} ORDER BY 1") == [("Tea",), (None,)]
    assert database.sql("SELECT min(date_sk) FROM gold.dim_date") == [(20240130,)]


def test_it_stops_where_the_full_build_does_and_goes_on_once_that_is_mended(database, drafts):
    built = contents(database, drafts)
    faults = {
        adding("S1"): "The key of silver.sales repeats",
        "INSERT INTO bronze.sales TABLE bronze.sales": "The key of silver.sales repeats",
        adding(None): "sale_id is required",
        adding(qty="many"): "qty has a value that does not fit",
        adding(day=None): "date_sk is required",
        adding(category="Food"): "a member has several values of category",
        "DELETE FROM bronze.sales": "would be left with no rows",
    }
    database.sql("CREATE TABLE sound AS TABLE bronze.sales")
    for change, cause in faults.items():
        database.sql(change)
        assert of_full_build(database, drafts) is None
        with pytest.raises(psycopg.Error, match=cause):
            database.sql(drafts.incremental_sql)
        assert contents(database, drafts) == built
        database.sql("TRUNCATE bronze.sales; INSERT INTO bronze.sales TABLE sound")
    database.sql(adding())
    assert refreshed(database, drafts)[SILVER] == 1


def test_it_builds_in_full_once_when_it_cannot_trust_its_last_run(database, drafts):
    there_and_gone = f"{adding()} {drafts.silver_sql} {drafts.gold_sql} DELETE FROM bronze.sales WHERE sale_id = 'S7'"
    causes = [
        (there_and_gone, SILVER, "something else has built"),
        (f"DELETE FROM {SILVER} WHERE sale_id = 'S1'", SILVER, "something else has built"),
        (f"TRUNCATE {FACT}", FACT, "something else has built"),
        (f"DROP TABLE {ITEMS}", ITEMS, "something else has built"),
        (f"DROP TABLE {state_prefix(drafts.blueprint)}rows", SILVER, "first run"),
        ("ALTER TABLE bronze.sales ALTER amount TYPE varchar(20)", SILVER, "the source's columns"),
        (f"UPDATE {SILVER} SET qty = 0; SET seshat.full_build = on", SILVER, "that was asked for"),
    ]
    for change, table, why in causes:
        database.sql(change)
        assert why in refreshed(database, drafts)[table]
        database.sql("RESET seshat.full_build")
        assert set(refreshed(database, drafts).values()) == {0}


def test_it_neither_deploys_a_new_approval_nor_brings_back_an_old_one(database, drafts, tmp_path):
    plain = sales_map(filters=[[when("Amount", "blank")]])
    revised = loaded(tmp_path, plain, revision=2).drafts(incremental_by=LOAD)
    with pytest.raises(psycopg.Error, match="was built from another approval"):
        database.sql(revised.incremental_sql)
    database.sql(revised.silver_sql + revised.gold_sql)
    with pytest.raises(psycopg.Error, match="was built from another approval"):
        database.sql(drafts.incremental_sql)
    assert refreshed(database, revised)[SILVER] == "the drafts have changed"
    database.sql(adding())
    assert refreshed(database, revised)[SILVER] == 1


def run_alone(database, sql):
    with psycopg.connect(database.url, autocommit=True) as session:
        session.execute("SET default_transaction_isolation = 'repeatable read'")
        session.execute(sql)


def test_runs_that_start_at_once_take_turns(database, case):
    database.land(case)
    drafts = case.drafts(incremental_by=LOAD)
    for change in "SELECT", adding():
        database.sql(change)
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(run_alone, [database] * 3, [drafts.incremental_sql] * 3))
        assert set(last_run(database, drafts).values()) == {0}
        assert contents(database, drafts) == of_full_build(database, drafts)


def test_a_load_that_commits_after_a_later_one_was_built_is_found(database, drafts):
    with psycopg.connect(database.url) as slow_loader:
        slow_loader.execute(adding(at="2024-03-02 05:59:00"))
        database.sql(adding("S8"))
        assert refreshed(database, drafts)[SILVER] == 1
    assert refreshed(database, drafts)[SILVER] == 1


def test_a_source_that_changes_during_a_run_gets_a_full_build(database, tmp_path):
    feed = sales_map(filters=[{"keep_latest": {"per": ["Sale ID"], "by": ["Day"]}}])
    drafts = started(database, loaded(tmp_path, feed, rows=ROWS[:3]))
    database.sql(adding("S1"))
    # The run stops at this lock after it has read the new row, and before it reads that row's earlier version.
    known = f"SELECT FROM {state_prefix(drafts.blueprint)}rows"
    database.sql("DELETE FROM bronze.sales WHERE sale_id = 'S2'")
    with ThreadPoolExecutor(1) as pool, psycopg.connect(database.url) as holder:
        holder.execute(f"{known} FOR UPDATE")
        run = pool.submit(run_alone, database, drafts.incremental_sql)
        while not (run.done() or database.sql("SELECT 1 FROM pg_locks WHERE NOT granted")):
            sleep(0.02)
        database.sql("DELETE FROM bronze.sales WHERE day = '2024-01-30'")
    run.result()
    assert last_run(database, drafts)[SILVER] == "the source changed while it was read"
    assert contents(database, drafts) == of_full_build(database, drafts)


def test_a_change_feed_loses_a_deleted_row_and_gets_it_back_when_the_delete_goes(database, tmp_path):
    filters = [{"keep_latest": {"per": ["id"], "by": ["version"]}}, [when("op", "equals", value="D")]]
    plain = plain_map([keep("id"), keep("version", "integer"), keep("op")], filters=filters)
    drafts = started(database, loaded(tmp_path, plain, ["id", "version", "op"], [("a", "1", "I"), ("b", "1", "I")]))
    history = [
        (f"INSERT INTO bronze.sales VALUES ('a', 3, 'D', '{LATER}')", 2, []),
        (f"INSERT INTO bronze.sales VALUES ('a', 2, 'U', '{LATER}')", 3, []),
        (f"INSERT INTO bronze.sales SELECT * FROM bronze.sales WHERE {LOAD} = '{LATER}'", 5, []),
        ("DELETE FROM bronze.sales WHERE op = 'D'", 3, [(2,)]),
    ]
    for change, reads, versions in history:
        database.sql(change)
        assert refreshed(database, drafts)[SILVER] == reads
        assert database.sql(f"SELECT version FROM {SILVER} WHERE id = 'a'") == versions


def test_a_members_latest_value_follows_a_row_whose_day_alone_changes(database, tmp_path):
    drafts = started(database, loaded(tmp_path, sales_map(dimension={"fan_out": "latest"})))
    for change, category in (adding(category="Hot"), "Hot"), (changing("day = '2024-01-01'", "S7"), "Drinks"):
        database.sql(change)
        assert refreshed(database, drafts)[ITEMS] == 3
        assert database.sql(f"SELECT category FROM {ITEMS} WHERE item = 'Tea'") == [(category,)]


def test_a_surrogate_key_numbers_again_only_the_rows_after_a_change(database, tmp_path):
    drafts = started(database, loaded(tmp_path, with_surrogate(sales_map())))
    assert drafts.blueprint.fact.key == ("fct_sales_sk",)
    history = [
        (adding("S9"), 1),
        (adding("S30"), 3),
        (adding("s0"), 1),  # it is last by code point, whatever the warehouse's locale
        ("DELETE FROM bronze.sales WHERE sale_id = 'S4'", 2),
        (changing("sale_id = 'S20'"), 2),
    ]
    for change, facts in history:
        database.sql(change)
        assert refreshed(database, drafts)[FACT] == facts, change


def test_a_wide_row_is_unpivoted_again_and_a_new_column_stops_the_build(database, tmp_path):
    drafts = started(database, loaded(tmp_path, wide.wide_map(), wide.HEADER, wide.ROWS))
    database.sql("UPDATE bronze.sales SET jan_24 = NULL, feb_24 = 7 WHERE store <> 'South'")
    assert refreshed(database, drafts) == {SILVER: 2, FACT: 3}
    database.sql("ALTER TABLE bronze.sales ADD apr_24 text")
    with pytest.raises(psycopg.Error, match="The source has a new column"):
        database.sql(drafts.incremental_sql)


def test_a_hashed_key_is_found_again_and_another_hashing_key_builds_all(database, tmp_path):
    plain = sales_map()
    plain["columns"][0]["transform"] = plain["columns"][2]["transform"] = "hmac_sha256"
    database.sql("SET seshat.hash_key = 'made-up'")
    drafts = started(database, loaded(tmp_path, plain))
    database.sql(changing("item = 'Jam'"))
    assert refreshed(database, drafts)[SILVER] == 1
    database.sql("SET seshat.hash_key = 'another'")
    assert "hashing key" in refreshed(database, drafts)[SILVER]
    database.sql("RESET seshat.hash_key")
    with pytest.raises(psycopg.Error, match="Give the hashing key"):
        database.sql(drafts.incremental_sql)


def test_changes_in_looked_up_tables_and_a_shared_dimension_reach_the_rows_that_match(database, tmp_path):
    tables = loaded_stores(tmp_path)
    stores.deploy(database, tables, "products", "orders", "rates")
    drafts = started(database, tables["lines"])
    history = [
        ("orders", "SELECT", 0),
        ("orders", "UPDATE bronze.orders SET freight = '-3.00' WHERE id = '1'", 2),
        ("orders", "INSERT INTO bronze.orders VALUES (4, '2024-03-01', 'EUR', 1)", 1),  # it was dropped as unmatched
        ("orders", "DELETE FROM bronze.orders WHERE id = '2'", 1),
        ("rates", "INSERT INTO bronze.rates VALUES ('GBP', '2024-02-01', 8)", 1),
        ("products", "INSERT INTO bronze.products VALUES ('P9', 'Jam')", 1),
        ("products", "DELETE FROM bronze.products WHERE sku = 'P2'", 2),  # with the other line of its order
    ]
    for table, change, reads in history:
        database.sql(change)
        stores.run_again(database, tables[table])
        assert refreshed(database, drafts)["silver.lines"] == reads, change
    database.sql("INSERT INTO bronze.lines VALUES ('a', 3, 'P1', 1)")  # a line of another order has that key
    with pytest.raises(psycopg.Error, match=r"The key of silver\.lines repeats"):
        database.sql(drafts.incremental_sql)
    database.sql("DELETE FROM bronze.lines WHERE id = 'a' AND order_no = '1'")
    assert refreshed(database, drafts)["silver.lines"] == 3
    database.sql("ALTER TABLE silver.orders DROP CONSTRAINT orders_pkey; INSERT INTO silver.orders VALUES (8), (8)")
    with pytest.raises(psycopg.Error, match="so none can be looked up"):
        database.sql(drafts.incremental_sql)


def test_old_facts_follow_the_members_of_a_dimension_that_another_map_builds(database, case, tmp_path):
    web = approved(tmp_path, sales_map("web"), rows=[("W1", "2024-03-01", "Tea", "Drinks", "1", "1", "")])
    database.deploy(web)
    drafts = started(database, case, shared=["dim_item", "dim_date"])
    database.sql("UPDATE bronze.web SET item = 'Cake'")
    stores.run_again(database, web)
    assert refreshed(database, drafts) == {SILVER: 0, FACT: 3}


def test_it_keeps_what_was_built_on_the_tables_and_shows_its_hashes_to_nobody(database, case):
    owner, reader = (f"{database.session.info.dbname}_{role}" for role in ("owner", "reader"))
    database.land(case)
    drafts = case.drafts(incremental_by=LOAD)
    database.sql(f"""
        CREATE ROLE {owner}; CREATE ROLE {reader} IN ROLE pg_read_all_data;
        GRANT USAGE ON SCHEMA bronze TO {owner}; GRANT SELECT ON bronze.sales TO {owner};
        CREATE SCHEMA silver AUTHORIZATION {owner}; CREATE SCHEMA gold AUTHORIZATION {owner}; SET ROLE {owner}""")
    database.sql(drafts.incremental_sql)
    database.sql(f"""
        ALTER TABLE {FACT} ADD FOREIGN KEY (item_sk) REFERENCES {ITEMS};
        CREATE TABLE gold.notes (item_sk bigint REFERENCES {ITEMS} ON DELETE CASCADE);
        INSERT INTO gold.notes SELECT item_sk FROM {ITEMS} WHERE item = 'Tea';
        ALTER TABLE {SILVER} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY""")

    def run_after(change):
        database.sql(f"RESET ROLE; {change}; SET ROLE {owner}")
        database.sql(drafts.incremental_sql)
        database.sql("RESET ROLE")

    run_after("DELETE FROM bronze.sales WHERE item = 'Cake'; UPDATE bronze.sales SET category = 'Hot'")
    assert last_run(database, drafts) == {SILVER: 3, ITEMS: 2, FACT: 3}
    assert contents(database, drafts) == of_full_build(database, drafts)
    assert database.sql("SELECT bool_and(convalidated), count(*) FROM pg_constraint WHERE confrelid <> 0") == [
        (True, 2)
    ]
    assert database.sql("SELECT relname::text FROM pg_class WHERE relforcerowsecurity") == [("sales",)]
    with pytest.raises(psycopg.Error, match=r"that gold\.notes points at"):
        run_after("DELETE FROM bronze.sales WHERE item LIKE '%Tea%'")
    assert database.sql(f"SET ROLE {reader}; TABLE {state_prefix(drafts.blueprint)}rows") == []


def test_a_view_of_typed_columns_serves_as_the_source_in_any_time_zone(database, tmp_path):
    database.sql("""
        CREATE SCHEMA bronze;
        CREATE TABLE landed (id bigint, price numeric, note json, place point, "Changed at" timestamptz);
        INSERT INTO landed SELECT n, 1.5, '{}', '(1,2)', TIMESTAMPTZ '2024-03-01Z' + n * INTERVAL '40 minutes'
        FROM generate_series(1, 9) AS n;
        CREATE VIEW bronze.sales AS TABLE landed""")
    columns = [keep("id", "bigint"), keep("price", "numeric(6,2)"), *map(drop, ["note", "place", "Changed at"])]
    with temporary_snapshot(PostgresSource(database.url, "bronze", "sales")) as snapshot:
        case = approved_on(snapshot, plain_map(columns), profile=profile_snapshot(snapshot))
    drafts = case.drafts(incremental_by="Changed at")
    database.sql(drafts.incremental_sql)
    # PostgreSQL's own hashes of these types are the same before and after.
    database.sql("UPDATE landed SET price = -1.5 WHERE id = 2; UPDATE landed SET id = 4294967296 WHERE id = 1")
    database.sql("SET TimeZone = 'Asia/Kolkata'; SET DateStyle = 'German'")
    assert refreshed(database, drafts)[SILVER] == 2
