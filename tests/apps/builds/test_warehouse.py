from decimal import Decimal
from io import BytesIO
from zipfile import ZipFile

import pytest

from apps.builds.models import Finding, WarehouseReconciliation
from apps.builds.services import checkpoints, reconciling, rehearsals
from apps.chain.services import tables
from apps.core.errors import Conflict, Forbidden, Invalid
from apps.exports.services import exporting
from apps.workflow.models import InboxItem
from seshat_engine.exports.verify import verify
from seshat_engine.sql.blueprint import BuildOptions
from tests.apps.builds.deploying import CSV, build_of, clone, deploy, export, finished, reconciled
from tests.apps.calling import caller, send
from tests.apps.team import client_of, run_jobs

CHECKPOINT, RECONCILIATION = "/tables/shop/build/checkpoint/", "/tables/shop/build/reconciliation/"


def test_someone_elses_table_needs_an_answer_before_any_sql(team, approved, dw, warehouse):
    warehouse.sql("CREATE TABLE silver.shop (theirs text)")
    ana = client_of(team.ana)
    ana.post(f"{CHECKPOINT}look/", {"connection": dw.pk})
    assert "would collide with silver.shop" in export(team, approved, "sql").error
    assert "has changed since" in ana.post(CHECKPOINT, {"collision": "replace", "calendar": "extract"}).text
    answer = {"collision": "alongside", "calendar": "extract", "seen": "silver.shop"}
    assert client_of(team.gil).post(CHECKPOINT, answer).status_code == 403
    assert ana.post(CHECKPOINT, answer).status_code == 302
    assert "silver_shop.shop" in ana.get("/tables/shop/build/drafts/").text
    assert warehouse.sql("SELECT count(*) FROM pg_class WHERE relname = 'shop'") == [(1,)]


def test_a_name_that_is_taken_alongside_needs_an_answer_too(team, approved, dw, warehouse):
    ana, look = client_of(team.ana), f"{CHECKPOINT}look/"
    warehouse.sql("CREATE TABLE silver.shop (theirs text)")
    ana.post(look, {"connection": dw.pk})
    run_jobs()
    ana.post(CHECKPOINT, {"collision": "alongside", "calendar": "extract", "seen": "silver.shop"})
    assert build_of(approved).objection == ""
    warehouse.sql("CREATE SCHEMA silver_shop; CREATE TABLE silver_shop.shop (theirs text)")
    ana.post(look, {"connection": dw.pk})
    run_jobs()
    warehouse.sql("DROP SCHEMA silver_shop CASCADE")
    assert "would collide with silver_shop.shop." in build_of(approved).objection


def test_a_dimension_of_another_approved_map_can_be_left_to_it(team, approved):
    calendar = build_of(approved).blueprint.calendar
    other = team.upload(CSV, "other")

    def take_its_calendar(source_map):
        source_map.gold_star.date_dimension.name = calendar.label
        source_map.column("Sale Date").gold_placement = f"dim:{calendar.name}.full_date"

    team.edit(other, take_its_calendar)
    team.approve(other)
    assert f"collide with {calendar.label}" in finished(rehearsals.rehearse(other, actor=team.ana)).error
    finished(checkpoints.look_for_collisions(approved, actor=team.ana))
    seen = [one.label for one in build_of(approved).collisions]
    rehearsal, gil = "/tables/other/build/rehearsal/", client_of(team.gil)
    assert gil.get(rehearsal).text.count("would collide") == 1
    with pytest.raises(Invalid, match="cannot be shared"):
        checkpoints.answer_checkpoint(other, BuildOptions(shared=["fct_other"]), seen=[calendar.label], actor=team.ana)
    ana, answer = client_of(team.ana), {"calendar": "extract", "seen": calendar.label}
    assert "Choose what happens" in ana.post("/tables/other/build/checkpoint/", answer).text
    assert ana.post("/tables/other/build/checkpoint/", answer | {"shared": calendar.name}).status_code == 302
    assert "would collide" not in gil.get(rehearsal).text
    finished(rehearsals.rehearse(other, actor=team.ana))
    assert build_of(other).rehearsal.state == "passed"
    assert calendar.label not in [table.label for table in build_of(other).blueprint.targets]
    assert f"It builds {calendar.label} for other" in ana.get("/tables/other/export/").text

    with pytest.raises(Invalid, match="No other approved map builds"):  # its builder saw the collision too
        checkpoints.answer_checkpoint(approved, BuildOptions(shared=[calendar.name]), seen=seen, actor=team.ana)
    finished(checkpoints.look_for_collisions(approved, actor=team.ana))
    assert build_of(approved).collisions == []

    def rename_the_calendar(source_map):
        source_map.gold_star.date_dimension.name = "gold.dim_date_sold"
        source_map.column("Sale Date").gold_placement = "dim:dim_date_sold.full_date"

    team.edit(approved, rename_the_calendar)
    team.approve(approved)
    assert f"other shares {calendar.label}, which this map no longer builds" in build_of(approved).objection
    assert f"No other approved map builds {calendar.label}" in ana.get("/tables/other/build/").text
    assert ana.post("/tables/other/build/checkpoint/", answer | {"collision": "replace"}).status_code == 302
    assert (build_of(approved).objection, build_of(other).objection) == ("", "")


def test_deployed_drafts_match_and_do_not_collide_with_themselves(team, deployed, dw):
    finished(checkpoints.look_for_collisions(deployed, dw, actor=team.ana))
    assert build_of(deployed).collisions == []
    api = caller(team.ana)
    for body in {}, {"connection": "dw", "tolerance": "-1"}, {"connection": "dw", "tolerance": "1e30"}:
        assert send(api, "POST", "/tables/shop/reconciliations", body).status_code == 422
    assert (
        send(api, "POST", "/tables/shop/reconciliations", {"connection": "dw", "tolerance": "0.01"}).status_code == 202
    )
    assert (WarehouseReconciliation.objects.get().tolerance, Finding.objects.count()) == (Decimal("0.01"), 0)
    result = reconciled(team, dw)
    assert (result.state, sum(window.gold for window in result.measured.windows)) == ("matched", 60)
    with pytest.raises(Conflict, match="no open gap"):
        reconciling.explain_gap(deployed, "Nothing to say.", seen_finding=result.finding.pk, actor=team.ana)
    checkpoints.answer_checkpoint(deployed, BuildOptions(calendar="today"), seen=[], actor=team.ana)
    assert "The drafts have changed since" in client_of(team.gil).get("/tables/shop/build/").text
    assert api.get("/api/v1/tables/shop/build").json()["reconciliation"] == "stale"
    assert build_of(deployed).current_reconciliation is None
    _, archive = exporting.download(deployed, as_draft=False, actor=team.ana)
    report = ZipFile(BytesIO(archive)).read("mappings/shop/reconciliation-report.md").decode()
    assert ("State: `stale`" in report, "matched" in report) == (True, False)


@pytest.fixture
def connected(team, dw, warehouse):
    """Adds and approves a warehouse table that has the made-up rows."""

    def connect(schema):
        values = ", ".join(str(tuple(line.split(","))) for line in CSV.decode().splitlines()[1:])
        columns = '"Sale ID" text, "Sale Date" date, "Customer Email" text, "Item" text, "Total" numeric(8,2)'
        warehouse.sql(f"CREATE TABLE {schema}.shop ({columns}); INSERT INTO {schema}.shop VALUES {values}")
        finished(tables.add_warehouse_table(dw, schema, "shop", actor=team.ana))
        team.approve("shop")
        finished(checkpoints.look_for_collisions("shop", actor=team.ana))

    return connect


def test_a_connected_table_supersedes_another_and_is_reconciled_at_home(team, connected, warehouse, tmp_path):
    warehouse.sql("CREATE TABLE silver.shop AS SELECT 'kept' AS theirs")
    connected("bronze")
    ana, answer = client_of(team.ana), {"collision": "supersede", "calendar": "extract", "seen": "silver.shop"}
    assert ana.post(CHECKPOINT, answer).status_code == 302
    _, archive = exporting.download("shop", as_draft=False, include=["sql"], actor=team.ana)
    for _ in range(2):
        deploy(archive, b"", warehouse.owner, tmp_path)
    assert warehouse.sql("SELECT * FROM silver_superseded.shop") == [("kept",)]
    warehouse.sql("DROP SCHEMA silver_superseded CASCADE")
    assert ana.post(f"{RECONCILIATION}start/", {"tolerance": "0"}).status_code == 302
    run_jobs()
    assert "Bronze, silver and gold agree" in ana.get(RECONCILIATION).text
    warehouse.sql("""UPDATE bronze.shop SET "Total" = "Total" + 1 WHERE "Sale ID" = 'S-007'""")
    assert {gap.check for gap in reconciled(team, None).measured.gaps} == {"totals"}


def test_a_source_that_has_silvers_own_name_can_only_be_built_alongside(team, connected):
    connected("silver")
    ana, answer = client_of(team.ana), {"calendar": "extract", "seen": "silver.shop"}
    assert ana.get("/tables/shop/build/").status_code == 200
    for collision in "replace", "supersede":
        assert "own source" in ana.post(CHECKPOINT, answer | {"collision": collision}).text
    assert ana.post(CHECKPOINT, answer | {"collision": "alongside"}).status_code == 302
    assert "Builds silver_shop.shop from silver.shop" in build_of("shop").drafts.silver_sql


def test_a_row_lost_from_both_layers_takes_two_people_to_settle(team, deployed, dw, warehouse, tmp_path):
    warehouse.sql("DELETE FROM gold.fct_shop WHERE sale_id = 'S-007'; DELETE FROM silver.shop WHERE sale_id = 'S-007'")
    finding = reconciled(team, dw, tolerance="1000").finding.pk
    assert build_of(deployed).current_reconciliation.state == "unexplained"

    def explain(text, actor):
        reconciling.explain_gap(deployed, text, seen_finding=finding, actor=actor)
        return build_of(deployed).current_reconciliation.explanation.pk

    def asked():
        return {item.person for item in InboxItem.objects.filter(url=RECONCILIATION)}

    assert asked() == set()
    first = explain("A test sale.", team.max)
    latest = explain("A test sale, erased on request.", team.ana)
    assert build_of(deployed).current_reconciliation.state == "explained_pending_approval"
    assert asked() == {team.gil, team.oli, team.dee}
    checkpoints.answer_checkpoint(deployed, BuildOptions(calendar="today"), seen=[], actor=team.ana)
    assert asked() == set()
    with pytest.raises(Conflict, match="drafts have changed"):
        reconciling.accept_gap(deployed, "", seen_explanation=latest, actor=team.gil)
    checkpoints.answer_checkpoint(deployed, BuildOptions(), seen=[], actor=team.ana)
    for actor, cause in (team.max, "You explained"), (team.ana, "role"), (team.ada, "role"):
        with pytest.raises(Forbidden, match=cause):
            reconciling.accept_gap(deployed, "", seen_explanation=latest, actor=actor)
    team.oli.via_token = True
    with pytest.raises(Forbidden, match="token"):
        reconciling.accept_gap(deployed, "", seen_explanation=latest, actor=team.oli)
    with pytest.raises(Forbidden, match="token"):
        explain("By script.", team.oli)
    gil = client_of(team.gil)
    assert "changed after you opened" in gil.post(f"{RECONCILIATION}accept/", {"seen_explanation": first}).text
    gil.post(f"{RECONCILIATION}accept/", {"seen_explanation": latest, "note": "Seen the request."})
    assert asked() == set()

    assert export(team, deployed, "sql").state == "done"
    report = (clone(tmp_path / "maps") / "mappings/shop/reconciliation-report.md").read_text()
    assert all(words in report for words in ("accepted_by_authority", "erased on request", "Gil Example"))
    assert not verify(tmp_path / "maps").problems
    assert "The report is in git" in gil.get("/tables/shop/build/").text
    assert reconciled(team, dw).state == "unexplained", "an acceptance covers one run only"


def test_a_migration_is_shown_without_its_procedures_until_the_whole_file_is_asked_for(team, approved):
    finished(checkpoints.look_for_collisions(approved, actor=team.ana))
    short, whole = (client_of(team.ana).get(f"/tables/shop/build/drafts/{query}").text for query in ("", "?whole"))
    assert ["PROCEDURE pg_temp.refill" in page for page in (short, whole)] == [False, True]
    assert ["CALL pg_temp.refill" in page for page in (short, whole)] == [True, True]
