"""Exports of tables that look each other up: what goes along, in which order it runs, and what `verify` says."""

import io
import json
import shutil
import zipfile
from argparse import Namespace
from decimal import Decimal

import pytest
import yaml

from seshat_engine.errors import InputError
from seshat_engine.exports.export import zip_bytes
from seshat_engine.exports.git import push as pushing
from seshat_engine.exports.git.plan import EditedByHand
from seshat_engine.exports.layout import SHARED_DIMENSIONS
from seshat_engine.exports.sql_files import sql_files
from seshat_engine.exports.verify import verify
from seshat_web.cli import verify as command
from tests.golden.exporting import SET, signed, signed_set
from tests.seshat_engine.exports.parts import clone, draft, exported, git, push, push_by_hand, revoked, shown, write
from tests.seshat_engine.exports.test_deploying import deploys_twice
from tests.seshat_engine.exports.test_drafts import kit

DOLLARS = Decimal("280.00")  # 110 at 1.1, 100 at 1.2 and 30 at 1.3
VIEW = {"warehouse/migrations/0003_theirs.sql": "CREATE OR REPLACE VIEW gold.vw_lines AS TABLE gold.fct_purchases;\n"}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return signed_set(tmp_path_factory.mktemp("shop"))


def files(case):
    return exported(case.sealed, drafts=sql_files(case.drafts()))


def export(repository, case, *, known=(), **options):
    """As the app does. `known` are the approvals that it can reopen."""
    by_digest = {one.sealed.digest: one.sealed for one in known}

    def reopen(table, digest, reason):
        return draft(by_digest[digest], blocking_reasons=[reason]) if digest in by_digest else None

    along = options.pop("along", case.pinned).values()
    return push(repository, files(case), along=[files(one) for one in along], reopen=reopen, **options)


def land(database, shop):
    for case in shop.values():
        database.land(case)


def dollars(database):
    return database.sql("SELECT sum(dollars) FROM gold.fct_lines")[0][0]


def shout_names(source_map):
    """No other table takes the name."""
    source_map.column("Name").letter_case = "upper"


def shout_categories(source_map):
    source_map.column("Category").letter_case = "upper"


def states(folder):
    report = verify(folder)
    assert report.problems == []
    return {table.table_id: table.statement.claim.state for table in report.tables}


def test_a_fact_brings_its_tables_in_one_commit_and_a_second_export_adds_nothing(repository, shop, database):
    first = export(repository, shop["lines"])
    assert git(repository, "rev-list", "main").split() == [first.commit]
    assert git(repository, "log", "--format=%(trailers:key=With-Table)").count("r3 approved") == 3
    again = export(repository, shop["lines"])
    assert [again.changed, *(one.changed for one in again.others.values())] == [False] * 4
    land(database, shop)
    deploys_twice(repository, database)
    assert dollars(database) == DOLLARS
    assert len(list(clone(repository).glob("warehouse/migrations/*"))) == 8


def test_a_fact_is_not_written_without_its_tables(repository, shop):
    with pytest.raises(InputError, match="lines looks up products, which would not be approved"):
        export(repository, shop["lines"], along={})
    assert push(repository, draft(shop["lines"].sealed)).changed


@pytest.mark.lengthy
def test_a_table_that_is_revised_and_exported_alone_runs_before_all_that_read_it(repository, shop, database, tmp_path):
    def other_grain(source_map):
        source_map.meta.grain = "one row = one rate"

    export(repository, shop["lines"])
    land(database, shop)
    deploys_twice(repository, database)
    for table, change in ("rates", other_grain), ("products", shout_names):
        assert export(repository, signed(table, tmp_path, change=change, revision=4)).others == {}
        done = database.run_deploy_script(clone(repository))  # on the last deployment
        assert (done.returncode, done.stderr) == (0, "")
        deploys_twice(repository, database)
    assert database.sql("SELECT min(product_name) FROM gold.dim_product") == [("GREEN TEA",)]
    assert dollars(database) == DOLLARS


def test_verify_tells_of_a_later_digest_with_the_same_rules(repository, shop, tmp_path, capsys):
    export(repository, shop["lines"])
    export(repository, later := signed("products", tmp_path, change=shout_names, revision=4))
    assert command.run(Namespace(repository=clone(repository), key=[])) == 0
    said = capsys.readouterr().out
    assert f"looks up products: pinned at {shop['products'].sealed.digest}; {later.sealed.digest} here has" in said
    assert f"looks up rates: the pinned digest, {shop['rates'].sealed.digest}" in said
    assert not export(repository, shop["lines"], along=shop["lines"].pinned | {"products": later}).changed


def test_a_revised_table_does_not_take_away_the_sql_that_a_fact_reads(repository, shop, tmp_path):
    export(repository, shop["lines"])
    with pytest.raises(InputError, match=r"create_silver_lines_r3.sql reads silver.products.*with the SQL drafts"):
        push(repository, exported(signed("products", tmp_path, change=shout_names, revision=4).sealed))


def without_lookups(source_map):
    source_map.lookups, source_map.derived_columns = [], []


@pytest.mark.lengthy
def test_a_lookup_that_is_added_later_runs_after_its_table(repository, shop, database, tmp_path):
    export(repository, signed("purchases", tmp_path, change=without_lookups, revision=2))
    land(database, shop)
    deploys_twice(repository, database)
    export(repository, shop["purchases"])
    assert database.run_deploy_script(clone(repository)).returncode == 0
    deploys_twice(repository, database)
    assert database.sql("SELECT sum(rate) FROM silver.purchases") == [(Decimal("3.6"),)]


@pytest.mark.lengthy
def test_someones_migration_is_never_left_before_the_table_that_it_builds_on(repository, shop, database, tmp_path):
    export(repository, signed("purchases", tmp_path, change=without_lookups, revision=2))
    push_by_hand(repository, VIEW)
    with pytest.raises(InputError, match=r"0003_theirs.sql builds on .*purchases.*Leave only a comment"):
        export(repository, shop["purchases"])
    push_by_hand(repository, dict.fromkeys(VIEW, "-- Moved to the end.\n"))
    export(repository, shop["purchases"])
    push_by_hand(repository, {"warehouse/migrations/0008_theirs.sql": next(iter(VIEW.values()))})

    def other_grain(source_map):
        source_map.meta.grain = "one row = one rate"

    export(repository, signed("rates", tmp_path, change=other_grain, revision=4))  # it keeps its place before the view
    land(database, shop)
    deploys_twice(repository, database)


@pytest.mark.lengthy
def test_other_rules_reopen_the_tables_that_relied_on_them_in_the_same_commit(repository, shop, database, tmp_path):
    export(repository, shop["lines"])
    products = signed("products", tmp_path, change=shout_categories, revision=4)
    with pytest.raises(InputError, match="lines in the repository relies on the rules that products has there"):
        export(repository, products)
    pushed = export(repository, products, known=shop.values())
    assert (list(pushed.others), git(repository, "rev-list", "--count", "main")) == (["lines"], "2")
    assert states(clone(repository)) == dict.fromkeys(SET, "approved") | {"lines": "draft"}
    assert "It looks up products, whose approval" in shown(repository, "mappings/lines/readiness-status.yaml")
    land(database, shop)
    deploys_twice(repository, database)

    export(repository, signed("lines", tmp_path, shop | {"products": products}, revision=4))
    deploys_twice(repository, database)
    assert database.sql("SELECT min(category) FROM silver.lines") == [("DRINKS",)]


def test_a_revocation_reaches_through_the_chain_and_nothing_holds_it_up(repository, shop, tmp_path):
    export(repository, shop["lines"])
    elsewhere = shutil.copytree(repository, tmp_path / "other.git")
    push(repository, revoked(shop["rates"].sealed), reopen=lambda table, *_: revoked(shop[table].sealed))
    assert states(clone(repository)) == dict.fromkeys(SET, "revoked") | {"products": "approved"}

    push(elsewhere, revoked(shop["rates"].sealed))
    assert [problem.partition(". ")[0] for problem in verify(clone(elsewhere)).problems] == [
        "lines looks up rates, whose approval was revoked",
        "purchases looks up rates, whose approval was revoked",
    ]


def test_verify_names_what_is_wrong_with_a_pinned_table(repository, shop, tmp_path):
    def problem(change):
        folder = clone(repository)
        change(folder)
        return verify(folder).tables[0].problems

    def replaced_by(other):
        return lambda folder: write(folder, other.files)

    push(repository, exported(shop["lines"].sealed), along=[exported(shop[one].sealed) for one in SET[:-1]])
    changed = signed("products", tmp_path, change=shout_categories, revision=4)
    causes = {
        "which is not in this repository": lambda folder: shutil.rmtree(folder / "mappings/products"),
        "which is only a draft here": replaced_by(draft(shop["products"].sealed)),
        "whose files are not as they were signed": lambda folder: write(folder, {"mappings/products/bundle.json": "{"}),
        f"whose approved map here (digest {changed.sealed.digest}) does not": replaced_by(exported(changed.sealed)),
    }
    for cause, change in causes.items():
        [found] = problem(change)
        assert found.startswith(f"lines looks up products, {cause}")


@pytest.mark.lengthy
def test_a_pull_request_carries_what_the_main_branch_lacks(repository, shop, database):
    export(repository, shop["products"])
    offered = export(repository, shop["lines"], own_branch=True)
    places = {table: (one.branch, one.changed) for table, one in offered.others.items()}
    assert places == {"products": ("main", False)} | dict.fromkeys(["rates", "purchases"], (offered.branch, True))
    again = export(repository, shop["lines"], own_branch=True)
    assert (again.commit, again.others["rates"].branch, again.changed) == (offered.commit, offered.branch, False)
    git(repository, "update-ref", "refs/heads/main", offered.commit)
    assert export(repository, shop["lines"], own_branch=True).branch == "main"
    land(database, shop)
    deploys_twice(repository, database)


@pytest.mark.lengthy
def test_the_whole_commit_is_made_again_after_someone_elses_push(repository, shop, database, monkeypatch):
    export(repository, shop["products"])
    theirs, send = [{"warehouse/migrations/0003_theirs.sql": "SELECT 1;\n"}], pushing._push

    def after_theirs(*arguments):
        if theirs:
            push_by_hand(repository, theirs.pop())
        send(*arguments)

    monkeypatch.setattr(pushing, "_push", after_theirs)
    export(repository, shop["lines"])
    land(database, shop)
    deploys_twice(repository, database)
    assert len(list(clone(repository).glob("warehouse/migrations/*"))) == 9


def test_an_edit_to_a_table_that_goes_along_stops_the_export(repository, shop):
    export(repository, shop["products"])
    push_by_hand(repository, {"mappings/products/assumptions.md": "Mine.\n"})
    with pytest.raises(EditedByHand, match="mappings/products/assumptions"):
        export(repository, shop["lines"])


@pytest.mark.lengthy
def test_a_zip_has_every_table_and_runs_in_order(shop, database, tmp_path):
    content = zip_bytes(files(shop["lines"]), [files(shop[one]) for one in SET[:-1]])
    zipfile.ZipFile(io.BytesIO(content)).extractall(folder := tmp_path / "unpacked")
    assert states(folder) == dict.fromkeys(SET, "approved")
    assert (folder / SHARED_DIMENSIONS).exists()
    land(database, shop)
    assert (database.run_deploy_script(folder).stderr, dollars(database)) == ("", DOLLARS)


def second_fact(shop, folder):
    """It shares the products with `lines`, but takes another attribute."""

    def as_returns(source_map):
        source_map.meta.table_id, source_map.gold_star.fact.name = "returns", "gold.fct_returns"
        taken = source_map.derived_named("category")
        taken.name = taken.take = source_map.gold_star.dimensions[0].attributes[1] = "product_name"
        taken.gold_placement = "dim:dim_product.product_name"

    return signed("lines", folder, shop, change=as_returns)


@pytest.mark.lengthy
def test_two_facts_share_the_dimension_and_the_calendar(repository, shop, database, tmp_path):
    export(repository, shop["lines"])
    export(repository, returns := second_fact(shop, tmp_path))
    declared = yaml.safe_load(shown(repository, SHARED_DIMENSIONS))["dimensions"]
    assert {name: (one["status"], one.get("built_by")) for name, one in declared.items()} == {
        "dim_product": ("conformed", "products"),
        "dim_calendar": ("conformed", None),
    }
    assert declared["dim_calendar"]["stars"] == ["purchases", "lines", "returns"]
    assert not export(repository, shop["lines"]).changed
    land(database, shop | {"returns": returns})
    deploys_twice(repository, database)
    assert database.sql("SELECT count(*) FROM gold.dim_product") == [(5,)]


@pytest.mark.lengthy
def test_the_kit_accepts_the_star(repository, shop, database, tmp_path):
    export(repository, shop["lines"])
    export(repository, returns := second_fact(shop, tmp_path))
    land(database, shop | {"returns": returns})
    deploys_twice(repository, database)
    found = json.loads(kit(repository, "check", "--format", "json").stdout)["findings"]
    assert [one for one in found if one["severity"] != "info"] == []
    for table in "purchases", "lines", "returns":
        path = f"mappings/{table}/source-map.yaml"
        for arguments in (
            ("validate", "--source-map", path, "--dsn", database.url),
            ("dbt", "scaffold", "--table", table),
        ):
            done = kit(repository, *arguments)
            assert done.returncode == 0, done.stdout + done.stderr
