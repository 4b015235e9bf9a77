"""The real dbt, on the exported project."""

import fcntl
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import platformdirs
import pytest

from seshat_engine.dryrun.silver import silver_relation
from seshat_engine.exports.sql_files import sql_files
from seshat_engine.exports.verify import verify
from seshat_engine.fingerprints import sha256
from seshat_engine.sql.rehearsal.proposals import propose_tests
from seshat_engine.sql.transform_tests import TransformTest
from tests.pgbouncer import running_pgbouncer
from tests.seshat_engine.exports.parts import exported, write
from tests.seshat_engine.spellings import every_spelling, in_warehouse
from tests.seshat_engine.sql.building import approved, approved_feed, sales_map
from tests.seshat_engine.sql.hostile import ECHOES, HEADER, ROWS, VALUES, hostile
from tests.seshat_engine.sql.stores import approved_stores, deploy, hashed_skus, store_maps

pytestmark = pytest.mark.lengthy

LOCK = Path(__file__).with_name("dbt.lock")
KEY = "quince, 100% it's made up"


@pytest.fixture(scope="session")
def dbt():
    home = platformdirs.user_cache_path("seshat-web") / f"dbt-{sha256(LOCK.read_text() + sys.version)[:12]}"
    home.mkdir(parents=True, exist_ok=True)
    with (home / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        steps = [sys.executable, "-m", "venv", home], [home / "bin/python", "-m", "pip", "install", "-q", "-r", LOCK]
        for step in () if (home / "ready").exists() else steps:
            done = subprocess.run(step, capture_output=True, text=True)
            if done.returncode:
                give_up = pytest.fail if os.environ.get("CI") else pytest.skip
                give_up(f"dbt could not be installed, so NO dbt PROJECT WAS BUILT: {done.stderr[-400:]}")
        (home / "ready").touch()
    return home / "bin/dbt"


def environment_for(project, database, **settings):
    info = database.session.info
    usual = {"HOST": "127.0.0.1", "PORT": info.port, "USER": "postgres", "NAME": info.dbname, "SSLMODE": ""}
    environment = {f"ANALYTICS_DB_{name}": str(value) for name, value in (usual | settings).items()}
    return environment | {"DO_NOT_TRACK": "1", "SESHAT_HASH_KEY": KEY, "HOME": str(project.parents[3])}


def build(dbt, project, database, *, command="build", options=(), **settings):
    environment = environment_for(project, database, **settings)
    arguments = [
        dbt,
        "--warn-error",
        command,
        *([] if command == "debug" else ["--select", f"tag:{project.name}"]),
        *options,
    ]
    return subprocess.run(arguments, cwd=project, env=environment, capture_output=True, text=True)


def test_dbt_leaves_a_table_and_a_view_that_nobody_chose_to_give_up(dbt, sales, database, tmp_path):
    database.land(sales)
    database.sql("CREATE SCHEMA gold; CREATE TABLE gold.dim_item AS SELECT 1; CREATE VIEW gold.dim_date AS SELECT 2")
    root = write(tmp_path / "repository", sql_files(sales.drafts()))
    done = build(dbt, root / "dbt/drafts/sales", database)
    assert done.returncode != 0
    assert "this map did not build gold.dim_date, gold.dim_item" in done.stdout
    assert database.sql("TABLE gold.dim_item UNION ALL TABLE gold.dim_date") == [(1,), (2,)]


def test_dbt_builds_a_hostile_table_and_runs_its_transform_tests(dbt, warehouse, database, tmp_path):
    case = hostile(tmp_path, table='bronze.Sales "24" {{ x }}')
    database.land(case)
    given = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
    right = TransformTest(name=VALUES[1], given=given, expected=[{"echo": echo} for (echo,) in ECHOES])
    tests = [right, *propose_tests(case.drafts().blueprint)[:2]]
    database.sql("CREATE SCHEMA gold; CREATE VIEW gold.dim_item AS SELECT 'theirs'")
    drafts = case.drafts(tests, collision="supersede", replaces={"gold.dim_item": [""]})
    export = exported(case.sealed, drafts=sql_files(drafts))
    root = write(tmp_path / "repository", export.files | export.drafts)
    project = root / "dbt/drafts/sales"
    with running_pgbouncer(warehouse) as pooler:
        done = build(dbt, project, database, PORT=pooler.port)
    assert done.returncode == 0, done.stdout[-4000:]
    assert [file for file in project.rglob("*") if file.is_file() and b"quince" in file.read_bytes()] == []
    results = json.loads((project / "target/run_results.json").read_text())["results"]
    ran = Counter(result["unique_id"].partition(".")[0] for result in results)
    assert (ran["model"], ran["unit_test"], ran["test"]) == (4, 3, 16)
    assert set(database.sql("SELECT echo FROM silver.sales")) == ECHOES
    assert database.sql("TABLE gold_superseded.dim_item") == [("theirs",)]
    # verify reads inside strings, and what dbt compiled from a unit test spells out one of the hostile values.
    assert [problem for problem in verify(root).problems if "has SQL for gold.other," not in problem] == []

    built = {
        table: set(database.sql(f"TABLE {table}")) for table in ("silver.sales", "gold.fct_sales", "gold.dim_item")
    }
    database.session.execute("SELECT set_config('seshat.hash_key', %s, false)", [KEY])
    database.deploy(case)
    assert built == {table: set(database.sql(f"TABLE {table}")) for table in built}


def test_dbt_reads_every_spelling(dbt, database, tmp_path):
    case, expected = every_spelling(tmp_path)
    database.land(case)
    root = write(tmp_path / "repository", sql_files(case.drafts()))
    done = build(dbt, root / "dbt/drafts/sales", database, command="run")
    assert done.returncode == 0, done.stdout[-4000:]
    assert in_warehouse(database, expected) == expected


def test_dbt_deploys_a_revision_in_place_as_a_role_that_owns_only_the_schemas(dbt, sales, database, tmp_path):
    deployer, plain = f"{database.session.info.dbname}_deployer", sales_map()
    database.land(sales)
    database.sql(f"""
        CREATE ROLE {deployer} LOGIN PASSWORD 'made-up'; GRANT USAGE ON SCHEMA bronze TO {deployer};
        GRANT SELECT ON bronze.sales TO {deployer};
        CREATE SCHEMA silver AUTHORIZATION {deployer}; CREATE SCHEMA gold AUTHORIZATION {deployer};
        SET ROLE {deployer}; {sales.drafts().silver_sql} {sales.drafts().gold_sql}
        CREATE VIEW gold.takings AS SELECT item, amount FROM gold.fct_sales JOIN gold.dim_item USING (item_sk);
        RESET ROLE;
        ALTER TABLE gold.fct_sales ADD FOREIGN KEY (item_sk) REFERENCES gold.dim_item;
        ALTER TABLE gold.dim_item ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
        DELETE FROM bronze.sales WHERE item = 'Cake'""")

    def run(revision):
        files = sql_files(approved(tmp_path, plain, revision=revision).drafts())
        project = write(tmp_path / f"repository-{revision}", files) / "dbt/drafts/sales"
        return build(dbt, project, database, command="run", USER=deployer, PASSWORD="made-up")

    plain["columns"][5]["silver_type"] = "numeric(14,4)"
    done = run(2)
    assert done.returncode == 0, done.stdout[-4000:]
    assert database.sql("SELECT relname::text FROM pg_class WHERE relforcerowsecurity") == [("dim_item",)]
    assert database.sql(
        "SELECT count(*) FROM gold.fct_sales JOIN gold.dim_item USING (item_sk) WHERE item = 'Tea'"
    ) == [(2,)]
    assert database.types_of("gold.takings") == {"item": "text", "amount": "numeric(14,4)"}

    plain["columns"][5]["rename_to"], plain["gold_star"]["fact"]["measures"] = "total", ["qty", "total"]
    assert "amount is used by view gold.takings" in run(3).stdout
    assert database.types_of("gold.fct_sales")["amount"] == "numeric(14,4)"


def test_dbt_adds_days_to_a_calendar_that_another_map_builds(dbt, sales, database, tmp_path):
    database.deploy(approved(tmp_path, sales_map("web"), rows=[("W1", "2024-03-01", "Tea", "Drinks", "1", "1", "")]))
    database.land(sales)
    project = (
        write(tmp_path / "repository", sql_files(sales.drafts(shared=["dim_item", "dim_date"]))) / "dbt/drafts/sales"
    )
    done = build(dbt, project, database)
    assert done.returncode == 0, done.stdout[-4000:]
    assert database.sql("SELECT count(*), min(date_sk) FROM gold.dim_date") == [(32, 20240130)]


def test_dbt_builds_a_set_in_order_and_passes_the_tests_of_its_lookups(dbt, database, tmp_path):
    stores = approved_stores(tmp_path, hashed_skus(store_maps()))
    proposed = [test for test in propose_tests(stores["lines"].drafts().blueprint) if "no match" in test.name]
    for table in "products", "orders", "rates", "lines":
        database.land(stores[table])
        root = write(tmp_path / "repository", sql_files(stores[table].drafts(proposed if table == "lines" else ())))
    project = root / "dbt/drafts/lines"
    environment = environment_for(project, database) | {"PATH": f"{dbt.parent}:{os.environ['PATH']}"}
    done = subprocess.run(["sh", project / "build_all.sh"], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-4000:]
    results = json.loads((project / "target/run_results.json").read_text())["results"]
    assert Counter(result["unique_id"].partition(".")[0] for result in results)["unit_test"] == 3

    tables = "silver.lines", "gold.fct_lines", "gold.dim_item", "gold.dim_date"
    built = {table: set(database.sql(f"TABLE {table}")) for table in tables}
    database.sql("DROP SCHEMA silver, gold CASCADE")
    database.session.execute("SELECT set_config('seshat.hash_key', %s, false)", [KEY])
    deploy(database, stores, "products", "orders", "rates", "lines")
    assert built == {table: set(database.sql(f"TABLE {table}")) for table in tables}


def test_dbt_takes_an_empty_port_for_the_usual_one(dbt, sales, database, tmp_path):
    project = write(tmp_path / "repository", sql_files(sales.drafts())) / "dbt/drafts/sales"
    shown = build(dbt, project, database, command="debug", HOST=tmp_path, PORT="").stdout  # no server is in that folder
    assert ("port: 5432" in shown, "sslmode: prefer" in shown) == (True, True), shown


def test_dbt_gives_the_dry_runs_rows_for_a_feed_and_passes_its_proposed_tests(dbt, database, tmp_path):
    case = approved_feed(tmp_path)
    database.land(case)
    blueprint = case.drafts().blueprint
    root = write(tmp_path / "repository", sql_files(case.drafts(propose_tests(blueprint)[-4:])))
    done = build(dbt, root / "dbt/drafts/sales", database)
    assert done.returncode == 0, done.stdout[-4000:]
    with silver_relation(case.snapshot, blueprint.source_map) as silver:
        assert Counter(database.sql("TABLE silver.sales")) == Counter(silver.fetchall())
    assert database.sql("SELECT sum(freight_share)::text, min(date_sk) FROM gold.fct_feed") == [("15.00", 20240314)]
