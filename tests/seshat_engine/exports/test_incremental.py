"""An export with an incremental build: in git, under the kit, and in the real dbt."""

import json

import pytest

from seshat_engine.exports.git.push import create_local_repository
from seshat_engine.exports.sql_files import sql_files
from seshat_engine.exports.verify import verify
from seshat_engine.sql.rehearsal.proposals import propose_tests
from tests.seshat_engine.exports.parts import clone, exported, push, revoked, write
from tests.seshat_engine.exports.test_dbt import KEY, build, dbt  # noqa: F401
from tests.seshat_engine.exports.test_drafts import kit, with_drafts
from tests.seshat_engine.sql import stores
from tests.seshat_engine.sql.hostile import hostile
from tests.seshat_engine.sql.incremental.comparing import (
    LOAD,
    contents,
    last_run,
    loaded,
    loaded_stores,
    of_full_build,
    refreshed,
)

SCRIPT = "warehouse/incremental/sales.sql"
HOSTILE_LOAD = "Load id\"; {{ 1 / 0 }} 5%s $$ :x '"


@pytest.fixture
def repository(tmp_path):
    create_local_repository(tmp_path / "maps.git")
    return tmp_path / "maps.git"


def test_the_script_is_signed_and_goes_with_the_choice_or_the_approval(repository, tmp_path):
    case = loaded(tmp_path)
    for ending in with_drafts(case), revoked(case.sealed):
        push(repository, with_drafts(case, incremental_by=LOAD), overwrite=True)
        checkout = clone(repository)
        assert verify(checkout).problems == []
        (checkout / SCRIPT).write_text((checkout / SCRIPT).read_text() + "SELECT 1;")
        assert verify(checkout).problems == [f"{SCRIPT} differs from what was approved."]
        push(repository, ending, overwrite=True)
        assert not (clone(repository) / SCRIPT).exists()
        assert len(list(clone(repository).glob("warehouse/migrations/*"))) == 2


def test_the_kit_finds_nothing_in_the_scripts(repository, tmp_path):
    case = hostile(tmp_path, table="bronze.Sales 24", load=HOSTILE_LOAD)
    push(repository, with_drafts(case, incremental_by=HOSTILE_LOAD))
    for table, one in loaded_stores(tmp_path).items():
        push(repository, with_drafts(one, incremental_by=LOAD if table == "lines" else ""))
    assert len(list(clone(repository).glob("warehouse/incremental/*.sql"))) == 2
    found = json.loads(kit(repository, "check", "--format", "json").stdout)["findings"]
    assert [one for one in found if one["severity"] != "info" and "incremental" in one["locator"]] == []


@pytest.mark.lengthy
def test_dbt_and_the_script_take_over_from_each_other_on_a_hostile_table(dbt, database, tmp_path):  # noqa: F811
    case = hostile(tmp_path, table='bronze.Sales "24" {{ x }}', load=HOSTILE_LOAD)
    source = 'bronze."Sales ""24"" {{ x }}"'
    database.land(case)
    database.session.execute("SELECT set_config('seshat.hash_key', %s, false)", [KEY])
    drafts = case.drafts(propose_tests(case.drafts().blueprint)[:1], incremental_by=HOSTILE_LOAD)
    export = exported(case.sealed, drafts=sql_files(drafts))
    root = write(tmp_path / "repository", export.files | export.drafts)

    def after_dbt(command, *options):
        done = build(dbt, root / "dbt/drafts/sales", database, command=command, options=options)
        assert done.returncode == 0, done.stdout[-4000:]
        return list(last_run(database, drafts).values())  # of the dimension, the fact and silver

    assert after_dbt("build") == ["this is its first run"] * 3
    assert [problem for problem in verify(root).problems if "has SQL for gold.other," not in problem] == []
    database.sql(f"INSERT INTO {source} VALUES ('r9', 'new', 1, '2020-01-01', 5, 2)")
    assert list(refreshed(database, drafts).values()) == [1, 1, 1]

    # Each model is a transaction, so gold must catch up on the runs that it missed.
    database.sql(f"""DELETE FROM {source} WHERE "Id""; --" = 'r1'""")
    after_dbt("run", "--exclude", "dim_item", "dim_date", "fct_sales")
    database.sql(f"""UPDATE {source} SET "Day $$" = '2024-05-05' WHERE "Id""; --" = 'r9'""")
    assert after_dbt("run") == [0, 1, 1]
    assert contents(database, drafts) == of_full_build(database, drafts)

    # A fact that is built before its new member must not keep the unknown one.
    database.sql(f"INSERT INTO {source} VALUES ('r8', 'newer', 1, '2024-03-01', 5, 3)")
    after_dbt("run", "--exclude", "dim_item")
    assert "is behind" in refreshed(database, drafts)["gold.fct_sales"]

    database.sql("UPDATE gold.fct_sales SET value = 0")
    assert after_dbt("run", "--full-refresh") == ["that was asked for"] * 3
    assert contents(database, drafts) == of_full_build(database, drafts)


@pytest.mark.lengthy
def test_dbt_follows_a_table_that_is_looked_up(dbt, database, tmp_path):  # noqa: F811
    tables = loaded_stores(tmp_path)
    stores.deploy(database, tables)
    drafts = tables["lines"].drafts(incremental_by=LOAD)
    database.sql(drafts.incremental_sql)
    database.sql("INSERT INTO bronze.products VALUES ('P9', 'Jam')")
    stores.run_again(database, tables["products"])
    project = write(tmp_path / "repository", sql_files(drafts)) / "dbt/drafts/lines"
    done = build(dbt, project, database, command="run")
    assert done.returncode == 0, done.stdout[-4000:]
    assert last_run(database, drafts) == {"silver.lines": 1, "gold.fct_lines": 1}
    assert contents(database, drafts) == of_full_build(database, drafts)
