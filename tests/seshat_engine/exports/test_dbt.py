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

from seshat_engine.exports.sql_files import sql_files
from seshat_engine.exports.verify import verify
from seshat_engine.fingerprints import sha256
from seshat_engine.sql.rehearsal.proposals import propose_tests
from seshat_engine.sql.transform_tests import TransformTest
from tests.seshat_engine.exports.parts import exported, write
from tests.seshat_engine.sql.hostile import ECHOES, HEADER, ROWS, VALUES, hostile

pytestmark = pytest.mark.lengthy

LOCK = Path(__file__).with_name("dbt.lock")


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


def build(dbt, project, database):
    info = database.session.info
    settings = {"HOST": "127.0.0.1", "PORT": str(info.port), "USER": "postgres", "NAME": info.dbname}
    environment = {f"ANALYTICS_DB_{name}": value for name, value in settings.items()}
    environment |= {"DO_NOT_TRACK": "1", "PGOPTIONS": "-c seshat.hash_key=made-up", "HOME": str(project.parents[3])}
    command = [dbt, "--warn-error", "build", "--select", "tag:sales"]
    return subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True)


def test_dbt_leaves_a_table_and_a_view_that_nobody_chose_to_give_up(dbt, sales, database, tmp_path):
    database.land(sales)
    database.sql("CREATE SCHEMA gold; CREATE TABLE gold.dim_item AS SELECT 1; CREATE VIEW gold.dim_date AS SELECT 2")
    root = write(tmp_path / "repository", sql_files(sales.drafts()))
    done = build(dbt, root / "dbt/drafts/sales", database)
    assert done.returncode != 0
    assert "this map did not build gold.dim_date, gold.dim_item" in done.stdout
    assert database.sql("TABLE gold.dim_item UNION ALL TABLE gold.dim_date") == [(1,), (2,)]


def test_dbt_builds_a_hostile_table_and_runs_its_transform_tests(dbt, database, tmp_path):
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
    done = build(dbt, project, database)
    assert done.returncode == 0, done.stdout[-4000:]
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
    database.sql("SET seshat.hash_key = 'made-up'")
    database.deploy(case)
    assert built == {table: set(database.sql(f"TABLE {table}")) for table in built}
