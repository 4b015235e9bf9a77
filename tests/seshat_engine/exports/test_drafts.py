import io
import json
import os
import subprocess
import zipfile

import pytest

from seshat_engine.errors import InputError
from seshat_engine.exports.draft_files import RETIRED
from seshat_engine.exports.export import zip_bytes
from seshat_engine.exports.git.plan import EditedByHand
from seshat_engine.exports.git.push import create_local_repository
from seshat_engine.exports.sql_files import sql_files
from seshat_engine.exports.verify import verify
from tests.seshat_engine.dryrun.maps import when
from tests.seshat_engine.exports.parts import clone, draft, exported, push, push_by_hand, revoked, write
from tests.seshat_engine.sql.building import ROWS, approved, approved_feed, sales_map
from tests.seshat_engine.sql.hostile import hostile

SILVER = "warehouse/migrations/0001_create_silver_sales_r1.sql"


@pytest.fixture
def repository(tmp_path, sales):
    create_local_repository(tmp_path / "maps.git")
    push(tmp_path / "maps.git", with_drafts(sales))
    return tmp_path / "maps.git"


@pytest.fixture
def revised(tmp_path):
    return approved(tmp_path, sales_map(filters=[[when("Category", "one_of", values=["Food"])]]), revision=2)


def with_drafts(case, **options):
    return exported(case.sealed, drafts=sql_files(case.drafts(**options)))


def migrations(folder):
    return sorted((folder / "warehouse/migrations").iterdir())


def test_exporting_again_with_or_without_the_drafts_makes_no_commit(repository, sales):
    assert not push(repository, with_drafts(sales)).changed
    assert not push(repository, exported(sales.sealed)).changed
    push(repository, exported(sales.sealed, extra_files={"metabase/sales.yaml": "name: sales\n"}))
    assert verify(clone(repository)).problems == []


def test_numbers_follow_everyones_and_all_files_run_in_order_twice(repository, revised, database, tmp_path):
    push_by_hand(repository, {"warehouse/migrations/0003_theirs.sql": "SELECT 1;\n"})
    push(repository, with_drafts(revised))
    assert not push(repository, with_drafts(revised)).changed
    push(repository, with_drafts(revised, calendar="today"))
    web = approved(tmp_path, sales_map("web"))
    push(repository, with_drafts(web, shared=["dim_item", "dim_date"]))
    folder = clone(repository)
    assert [file.name[:4] for file in migrations(folder)] == [f"{number:04}" for number in range(1, 10)]
    assert verify(folder).problems == []
    database.land(revised)
    database.land(web)
    for file in migrations(folder) * 2:
        database.sql(file.read_text())
    assert database.sql("SELECT (SELECT count(*) FROM gold.fct_sales), count(*) FROM gold.fct_web") == [(2, 4)]


@pytest.mark.parametrize("path", [SILVER, "dbt/drafts/sales/models/sources.yml", "warehouse/landing/sales.psql"])
def test_an_edited_draft_fails_verify_and_is_not_overwritten_unasked(repository, sales, path):
    push_by_hand(repository, {path: "SELECT 1;\n"})
    assert verify(clone(repository)).problems == [f"{path} differs from what was approved."]
    with pytest.raises(EditedByHand, match=path):
        push(repository, with_drafts(sales))
    push(repository, with_drafts(sales), overwrite=True)
    assert verify(clone(repository)).problems == []


def test_a_draft_of_another_digest_fails_verify(repository, sales, revised):
    earlier = with_drafts(sales)
    push(repository, exported(revised.sealed))
    assert verify(clone(repository)).problems == []
    for path in SILVER, "warehouse/copy.sql":
        [problem] = verify(write(clone(repository), {path: sales.drafts().silver_sql})).problems
        assert problem.startswith(f"{path} is a draft that was edited, or that belongs to a digest")
    assert "is for a digest that is not approved" in verify(write(clone(repository), earlier.drafts)).problems[0]
    with pytest.raises(InputError, match="not a draft of this approval"):
        exported(revised.sealed, drafts=sql_files(sales.drafts()))
    with pytest.raises(InputError, match="only for an approved map"):
        draft(sales.sealed, drafts=sql_files(sales.drafts()))


def test_a_revocation_withdraws_the_drafts_and_a_new_approval_brings_new_ones(repository, sales):
    push(repository, revoked(sales.sealed))
    folder = clone(repository)
    assert [file.read_text() for file in migrations(folder)] == [RETIRED] * 2
    assert not (folder / "dbt").exists()
    assert verify(folder).problems == []
    push(repository, with_drafts(sales))
    assert migrations(clone(repository))[-1].name == "0004_create_gold_sales_r1.sql"


def test_a_zip_is_numbered_from_one(sales, tmp_path):
    zipfile.ZipFile(io.BytesIO(zip_bytes(with_drafts(sales)))).extractall(tmp_path)
    assert (tmp_path / SILVER).exists()
    assert verify(tmp_path).problems == []


def kit(repository, *arguments):
    if "SESHAT_BIN" not in os.environ:
        pytest.skip("Set SESHAT_BIN to the seshat kit's program.")
    command, environment = [os.environ["SESHAT_BIN"], *arguments], {"PATH": os.environ["PATH"]}
    return subprocess.run(command, cwd=clone(repository), capture_output=True, text=True, env=environment)


def test_the_kit_validates_what_the_drafts_build(repository, sales, database):
    database.deploy(sales)
    done = kit(repository, "validate", "--source-map", "mappings/sales/source-map.yaml", "--dsn", database.url)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_kit_accepts_a_feed_with_every_kind_of_derived_column(repository, tmp_path, database):
    case = approved_feed(tmp_path)
    push(repository, with_drafts(case))
    database.deploy(case)
    done = kit(repository, "validate", "--source-map", "mappings/sales/source-map.yaml", "--dsn", database.url)
    assert done.returncode == 0, done.stdout + done.stderr
    found = json.loads(kit(repository, "check", "--format", "json").stdout)["findings"]
    assert [one for one in found if one["severity"] != "info"] == []


@pytest.mark.parametrize("collision", ["supersede", "alongside"])
def test_the_kit_finds_nothing_in_hostile_drafts(repository, tmp_path, collision):
    push(repository, with_drafts(hostile(tmp_path, table="bronze.Sales 24"), collision=collision))
    done = kit(repository, "check", "--format", "json")
    assert [found for found in json.loads(done.stdout)["findings"] if found["severity"] != "info"] == []


def test_the_kit_accepts_a_row_security_role_on_a_dimension_and_an_id_that_is_a_number(repository, tmp_path):
    plain = sales_map()
    plain["columns"][0]["silver_type"] = "integer"
    push(repository, with_drafts(approved(tmp_path, plain, rows=[(one[0][1:], *one[1:]) for one in ROWS], revision=2)))

    def findings(column):
        role = f"name: shelf\nfilter:\n  gold_table: gold.dim_item\n  column: {column}\n"
        push_by_hand(repository, {"mappings/sales/roles/shelf.yaml": role})
        found = json.loads(kit(repository, "check", "--format", "json").stdout)["findings"]
        return [one["rule_id"] for one in found if one["severity"] != "info"]

    assert (findings("category"), findings("colour")) == ([], ["HR6"])


def test_the_kits_reset_finds_both_migrations(repository):
    planned = kit(repository, "reset", "sales", "--dry-run").stdout
    assert (SILVER in planned, "0002_create_gold_sales_r1.sql" in planned) == (True, True)
