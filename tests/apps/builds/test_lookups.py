"""Building a table that looks up others."""

import io
import zipfile

import pytest
from django.utils.html import strip_tags

from apps.builds.services import checkpoints, reconciling, rehearsals, transform_tests
from apps.chain.services import delivering, maps, review
from apps.sources import deliveries
from apps.sources.upload_handler import ReceivedFile
from apps.workflow.state import state_of
from seshat_engine.exports.draft_files import numbered
from seshat_engine.exports.sql_files import sql_files
from seshat_engine.sql.blueprint import BuildOptions
from tests.apps.builds.deploying import bronze_rows, build_of, deploy, finished
from tests.apps.builds.test_cases import fields_of, type_into
from tests.apps.saved_steps import once
from tests.apps.team import client_of, run_jobs
from tests.seshat_engine.sql.stores import ROWS, store_maps

BUILD = "/tables/returns/build/"


def csv_of(table, rows):
    header = [one["source_name"] for one in store_maps()[table]["columns"]]
    return "".join(f"{','.join(row)}\n" for row in (header, *rows)).encode()


def approve(team, table):
    team.answer_all(table)
    review.approve(table, digest=team.submit(table), comment="", actor=team.gil)
    run_jobs()


def add_tables(team, *names):
    for table in names:
        team.upload(csv_of(table, ROWS[table]), table)
        maps.replace_map(
            table, store_maps()[table], seen_revision=state_of(table).draft.revision.number, actor=team.ana
        )
        run_jobs()
        approve(team, table)


@pytest.fixture
def returns(team):
    once(lambda: add_tables(team, "products", "returns"))
    finished(checkpoints.look_for_collisions("returns", actor=team.ana))


def rehearsed(team, table="returns"):
    job = finished(rehearsals.rehearse(table, actor=team.ana))
    assert job.state == "done", job.error
    return build_of(table).rehearsal


def upload_products(team, content):
    file = ReceivedFile.of("products.csv", [content])
    finished(delivering.confirm("products", deliveries.receive([file], actor=team.ana), actor=team.ana))
    file.close()


def reapprove_products(team):
    """With a change that no lookup relies on."""
    team.edit("products", lambda source_map: setattr(source_map.meta, "grain", "one row = one product on sale"))
    approve(team, "products")


@pytest.mark.lengthy
def test_two_facts_need_no_answer_at_the_checkpoint_and_are_rehearsed_after_what_they_look_up(team, returns):
    add_tables(team, "orders", "rates", "lines")
    for table in "lines", "returns", "products":
        finished(checkpoints.look_for_collisions(table, actor=team.ana))
        assert (build_of(table).collisions, build_of(table).why_no_sql) == ([], "")
    assert rehearsed(team, "lines").state == "passed"
    page = client_of(team.gil).get("/tables/lines/build/").text.partition("Deploy these first")[2]
    assert "silver.products, gold.dim_item" in strip_tags(page)
    assert "load rates into bronze" in page


def test_a_rehearsal_goes_stale_when_a_looked_up_table_is_approved_again_or_moves(team, returns):
    assert rehearsed(team).state == "passed"
    reapprove_products(team)
    assert build_of("returns").rehearsal.stale_reasons == ["products, which is looked up, has another approval."]
    [products] = build_of("returns").rehearsed_first
    assert products.drafts.blueprint.digest == build_of("products").submission.digest
    assert rehearsed(team).state == "passed"

    finished(checkpoints.look_for_collisions("products", actor=team.ana))
    checkpoints.answer_checkpoint("products", BuildOptions(collision="alongside"), seen=[], actor=team.ana)
    assert build_of("returns").rehearsal.stale_reasons == ["The SQL has changed."]
    assert "JOIN gold_products.dim_item" in build_of("returns").drafts.gold_sql
    assert rehearsed(team).state == "passed"


def test_a_rehearsal_looks_up_the_rows_that_were_signed_whether_older_or_newer(team, returns):
    upload_products(team, b"item,sku\nCake,P2\nJam,P7\n")
    team.edit("returns", lambda source_map: setattr(source_map.meta, "grain", "one row = one item returned"))
    approve(team, "returns")
    [products] = build_of("returns").rehearsed_first
    assert (products.snapshot.row_count, products.drafts.blueprint.outcome.source_rows) == (2, 3)
    assert rehearsed(team).state == "passed"

    upload_products(team, b"sku,item\nP7,Jam\n")  # what was returned is no longer listed
    reapprove_products(team)
    assert rehearsed(team).state == "passed"


def test_a_test_is_typed_with_rows_of_the_other_table_and_proposals_show_theirs(team, returns):
    ana = client_of(team.ana)
    posted = fields_of(ana.get(f"{BUILD}tests/new/")) | {"name": ["Takes the item"], "compared": ["item"]}
    for side, cells in {
        "given": {"id": "r", "returned_on": "2024-03-01", "sku": "X"},
        "in_products": {"sku": "X", "item": "Jam"},
        "expected": {"item": "Jam"},
    }.items():
        for column, text in cells.items():
            type_into(posted, side, column, text)
    assert fields_of(ana.post(f"{BUILD}tests/new/", posted | {"add": "in_products"}))["in_products_cell"] == [
        *["X", "Jam"] * 2
    ]
    ana.post(f"{BUILD}tests/new/", posted)
    run_jobs()
    assert build_of("returns").test_numbered(1).state == "passed"

    posted = fields_of(ana.get(f"{BUILD}tests/1/"))
    type_into(posted, "in_products", "item", "Tea")
    ana.post(f"{BUILD}tests/1/", posted)
    run_jobs()
    assert "item is “Tea” and should be “Jam”" in ana.get(f"{BUILD}tests/1/").text
    finished(transform_tests.propose_tests("returns", actor=team.ana))
    assert "Looked up in products" in ana.get(f"{BUILD}tests/").text
    assert "Cake" in ana.get(f"{BUILD}tests/rows/").text


def test_a_real_key_is_not_exported_from_the_other_tables_rows(team, returns):
    start = transform_tests.from_row(build_of("returns"), 1)
    assert start.looked_up == {"products": [{"sku": "P2", "item": "Example"}]}
    given = [{"id": "x", "returned_on": "2020-01-01", "sku": "X"}]
    test = start.model_copy(update={"given": given, "expected": [{"item": "Example"}]})
    number = transform_tests.add_test("returns", test, row=1, actor=team.ana)
    assert build_of("returns").test_numbered(number).real_columns == ["products.sku"]


@pytest.mark.lengthy
def test_a_reconciliation_counts_the_lookups_and_goes_stale_with_them(team, returns, dw, warehouse, tmp_path):
    finished(checkpoints.look_for_collisions("products", actor=team.ana))
    try:
        for table in "products", "returns":
            deploy_alone(team, warehouse, tmp_path / table, table)
        job = finished(reconciling.reconcile("returns", dw, actor=team.ana))
    finally:
        warehouse.sql("DROP TABLE IF EXISTS bronze.products, bronze.returns")
    assert (job.error, build_of("returns").last_reconciliation.state) == ("", "matched")
    assert "Matched when approved" in client_of(team.ana).get(f"{BUILD}reconciliation/").text
    reapprove_products(team)
    assert "The drafts of products have changed" in build_of("returns").last_reconciliation.stale_reason


@pytest.mark.lengthy
def test_a_table_that_is_looked_up_may_hold_its_newest_rows(team, returns, dw, warehouse, tmp_path):
    def gaps():
        assert finished(reconciling.reconcile("returns", dw, actor=team.ana)).error == ""
        return [gap.message for gap in build_of("returns").last_reconciliation.measured.gaps]

    finished(checkpoints.look_for_collisions("products", actor=team.ana))
    team.deliver("products", csv_of("products", [("P9", "Figs", *ROWS["products"][0][2:])]))
    team.deliver("returns", csv_of("returns", [("s", "2024-01-05", "P9")]))
    try:
        for table in "products", "returns":
            deploy_alone(team, warehouse, tmp_path / table, table, "newest")
        assert gaps() == []
        warehouse.sql("DELETE FROM silver.products WHERE sku = 'P1'")
        assert "and its upload gives" in gaps()[0]
    finally:
        warehouse.sql("DROP TABLE IF EXISTS bronze.products, bronze.returns")


def deploy_alone(team, warehouse, folder, table, which="approved"):
    rows = bronze_rows(team, table, which)
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        for path, text in numbered(sql_files(build_of(table).drafts), []).items():
            files.writestr(path, text)
    deploy(archive.getvalue(), rows, warehouse.owner, folder)
