"""An upload has no warehouse of its own: a person says where it goes, and loads it there."""

import pytest

from apps.audit.models import Event
from apps.builds.services import checkpoints, rehearsals
from apps.chain.services import delivering
from apps.exports.services import exporting
from apps.exports.services.repositories import repository_named
from apps.sources import deliveries
from apps.sources.connections import add_connection
from apps.sources.upload_handler import ReceivedFile
from seshat_engine.sql.blueprint import BuildOptions
from tests.apps.builds.deploying import CSV, build_of, deploy_drafts, finished, reconciled
from tests.apps.calling import caller
from tests.apps.team import client_of, run_jobs

BUILD, CHECKPOINT = "/tables/shop/build/", "/tables/shop/build/checkpoint/"
THEIRS = "CREATE TABLE gold.fct_shop AS SELECT 'theirs'"


def checkpoint_state(team):
    return caller(team.ana).get("/api/v1/tables/shop/build").json()["checkpoint"]


def look(team, connection):
    client_of(team.ana).post(f"{CHECKPOINT}look/", {"connection": connection.pk})
    run_jobs()
    return checkpoint_state(team)


def answer(team, collision):
    form = {"collision": collision, "calendar": "extract", "seen": "gold.fct_shop"}
    return client_of(team.ana).post(CHECKPOINT, form, follow=True).text


def test_a_teams_own_table_is_replaced_only_once_someone_has_seen_it_and_chosen(
    team, approved, dw, warehouse, tmp_path
):
    warehouse.sql(THEIRS)
    ana = client_of(team.ana)
    assert "Say where it will be deployed" in ana.get(BUILD).text
    finished(rehearsals.rehearse(approved, actor=team.ana))
    assert checkpoint_state(team) == "not_checked"
    assert not any(
        words in ana.get(page).text for page in (BUILD, CHECKPOINT) for words in (">done<", "Nothing collides")
    )
    checkpoints.answer_checkpoint(approved, BuildOptions(collision="replace"), seen=[], actor=team.ana)
    with pytest.raises(AssertionError, match=r"this map did not build gold\.fct_shop"):
        deploy_drafts(team, warehouse, tmp_path)
    assert warehouse.sql("TABLE gold.fct_shop") == [("theirs",)]

    assert look(team, dw) == "open"
    assert "Replace: overwrite the rows and columns of gold.fct_shop" in ana.get(CHECKPOINT).text
    assert "The drafts replace gold.fct_shop." in answer(team, "replace")
    recorded = Event.objects.filter(action="checkpoint.answered").latest("pk").details
    assert (recorded["collision"], recorded["collisions"], recorded["connection"]) == (
        "replace",
        ["gold.fct_shop"],
        "dw",
    )
    assert look(team, dw) == "done"
    assert look(team, add_connection("elsewhere", warehouse.dsn(), actor=team.ada)) == "open"
    assert look(team, dw) == "done"
    deploy_drafts(team, warehouse, tmp_path)
    assert reconciled(team, dw).state == "matched"


def test_replacing_another_maps_table_is_no_leave_to_replace_a_teams_own(team, approved, dw, warehouse):
    other = team.upload(CSV, "other")
    team.edit(other, lambda source_map: setattr(source_map.gold_star.fact, "name", "gold.fct_shop"))
    team.approve(other)
    finished(checkpoints.look_for_collisions(approved, actor=team.ana))
    answer(team, "replace")
    assert build_of(approved).options.replaces == {"gold.fct_shop": ["other"]}
    warehouse.sql(THEIRS)
    assert look(team, dw) == "open"


def test_a_view_can_be_superseded_but_not_replaced(team, approved, dw, warehouse, tmp_path):
    warehouse.sql(THEIRS.replace("TABLE", "VIEW"))
    assert look(team, dw) == "open"
    assert "gold.fct_shop is not a table" in answer(team, "replace")
    answer(team, "supersede")
    deploy_drafts(team, warehouse, tmp_path)
    assert warehouse.sql("TABLE gold_superseded.fct_shop") == [("theirs",)]

    warehouse.sql(f"DROP TABLE gold.fct_shop; {THEIRS}")
    with pytest.raises(AssertionError, match="superseded earlier"):
        deploy_drafts(team, warehouse, tmp_path / "again")
    warehouse.sql("DROP SCHEMA gold_superseded CASCADE")


def test_a_table_given_up_in_one_warehouse_is_not_given_up_in_the_next(team, approved, dw, warehouse, tmp_path):
    warehouse.sql(THEIRS)
    look(team, dw)
    answer(team, "replace")
    finished(checkpoints.look_for_collisions(approved, actor=team.ana))
    assert "The drafts replace" not in client_of(team.ana).get(BUILD).text
    with pytest.raises(AssertionError, match=r"this map did not build gold\.fct_shop"):
        deploy_drafts(team, warehouse, tmp_path)


def test_the_drafts_can_go_alongside_in_a_warehouse_that_nobody_looked_at(team, approved):
    finished(checkpoints.look_for_collisions(approved, actor=team.ana))
    page = client_of(team.ana).get(CHECKPOINT).text
    assert ("Build alongside" in page, "Supersede" in page) == (True, False)
    client_of(team.ana).post(CHECKPOINT, {"collision": "alongside", "calendar": "extract"})
    assert build_of(approved).options.collision == "alongside"


def test_only_the_approved_file_or_the_newest_matches(team, deployed, dw, warehouse, tmp_path, destroy):
    def rebuild_with(change):
        drafts = build_of(deployed).drafts
        warehouse.sql(f"{change}; {drafts.silver_sql} {drafts.gold_sql}")
        return [gap.message for gap in reconciled(team, dw).measured.gaps]

    other_values = ["Bronze has as many rows as the approved upload, but other values."]
    next_month = ReceivedFile.of("shop.csv", [CSV.replace(b"2024-01", b"2024-03")])
    delivery = deliveries.receive([next_month], actor=team.ana, meant_for=build_of(deployed).table)
    finished(delivering.confirm(deployed, delivery, actor=team.ana))
    next_month.close()
    run = reconciled(team, dw)
    assert (run.state, "has been given newer data" in run.report) == ("matched", True)
    assert rebuild_with("UPDATE bronze.shop SET sale_date = replace(sale_date, '2024-01', '2024-03')") == []
    assert "Bronze holds the table's newest data" in build_of(deployed).last_reconciliation.report

    team.edit(deployed, lambda source_map: setattr(source_map.column("Item"), "reason", "What was sold."))
    team.approve(deployed)
    finished(checkpoints.look_for_collisions(deployed, dw, actor=team.ana))
    assert rebuild_with("SELECT") == []
    assert rebuild_with("UPDATE bronze.shop SET sale_date = replace(sale_date, '2024-03', '2024-01')") == other_values
    assert rebuild_with("DELETE FROM bronze.shop WHERE sale_id > 'S-025'") == [
        "Bronze has 25 rows, and the approved upload has 60."
    ]
    deploy_drafts(team, warehouse, tmp_path / "again")
    assert reconciled(team, dw).state == "matched"
    destroy(deployed)
    assert "whose data is gone" in reconciled(team, dw).measured.gaps[0].message


def test_the_report_is_in_git_only_until_another_run_differs(team, deployed, dw):
    reconciled(team, dw)
    assert "The report is in git" not in client_of(team.ana).get(BUILD).text
    finished(exporting.request_export(deployed, repository_named("local"), actor=team.ana))
    assert "The report is in git" in client_of(team.ana).get(BUILD).text
    reconciled(team, dw, tolerance="0.01")
    assert "The report is in git" not in client_of(team.ana).get(BUILD).text
