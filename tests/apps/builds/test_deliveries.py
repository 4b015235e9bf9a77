"""Next month's file needs no approval, and goes through bronze and the reconciliation all the same."""

import subprocess

import pytest

from apps.builds.services import checkpoints, incremental, rehearsals
from apps.sources.models import Table
from seshat_web.embedded import binaries
from tests.apps.builds.deploying import CSV, bronze_rows, build_of, deploy_drafts, finished, reconciled
from tests.apps.team import client_of

pytestmark = pytest.mark.lengthy

BUILD, HEADER = "/tables/shop/build/", CSV.decode().partition("\n")[0]
AWKWARD = '"Tea\n\\.\nDROP TABLE bronze.shop;\t\\N"'


def month(number, item="Tea", rows=10):
    lines = (f"M{number}-{n},2024-0{number}-{n:02},new.person{n}@example.com,{item},2.50" for n in range(1, rows + 1))
    return "\n".join([HEADER, *lines, ""])


def psql(warehouse, script, folder):
    (folder / "add.psql").write_bytes(script)
    command = [binaries.postgres_folder(None) / "psql", "-qX", "-d", warehouse.owner, "-f", folder / "add.psql"]
    return subprocess.run(command, capture_output=True, text=True).stderr


def rebuild(warehouse):
    drafts = build_of("shop").drafts
    warehouse.sql(drafts.incremental_sql or drafts.silver_sql + drafts.gold_sql)


def test_only_the_new_rows_are_landed_and_never_twice_or_out_of_order(team, deployed, dw, warehouse, tmp_path):
    ana = client_of(team.ana)
    reconciled(team, dw)
    team.deliver("shop", month(3, AWKWARD), mode="append", name="march.csv")
    assert "newer rows than that run" in ana.get(BUILD).text
    assert "Only delivery 2: 10 rows to add to 60" in ana.get(f"{BUILD}drafts/").text
    march = b"".join(ana.post(f"{BUILD}drafts/rows/", {"rows": "2-2"}).streaming_content)
    assert b"new.person" not in march
    assert psql(warehouse, march, tmp_path) == ""
    assert "bronze has 70 rows, and these are to follow 60" in psql(warehouse, march, tmp_path)
    rebuild(warehouse)
    run = reconciled(team, dw)
    assert (run.state, run.measured.upload_rows, "has been given newer data" in run.report) == ("matched", 70, False)
    assert "newer rows than that run" not in ana.get(BUILD).text

    team.deliver("shop", month(4), mode="append", name="april.csv")
    team.deliver("shop", month(5, rows=5), mode="append", name="may.csv")
    assert [gap.message for gap in reconciled(team, dw).measured.gaps] == [
        "Bronze has 70 rows, and the approved upload has 60. The table's newest rows are 85."
    ]
    assert "Reload it" in ana.post(f"{BUILD}drafts/rows/", {"rows": "2-2"}).text
    assert "Nothing was changed" in psql(warehouse, bronze_rows(team, "shop", "4-4"), tmp_path)
    assert psql(warehouse, bronze_rows(team, "shop", "3-4"), tmp_path) == ""
    rebuild(warehouse)
    assert reconciled(team, dw).state == "matched"
    warehouse.sql("UPDATE bronze.shop SET total = '9.50' WHERE sale_id = 'M5-1'")
    rebuild(warehouse)
    assert "newest rows are as many, but other values" in reconciled(team, dw).measured.gaps[0].message


def test_a_table_of_several_deliveries_with_their_columns_is_rehearsed_and_refreshed(
    team, shop, dw, warehouse, tmp_path
):
    Table.objects.filter(pk=shop).update(file_column=True, delivery_column=True)
    team.deliver(shop, month(3), mode="append", name="march.csv")
    team.approve(shop)
    finished(checkpoints.look_for_collisions(shop, dw, actor=team.ana))
    assert "From delivery, a load number (recommended)" in client_of(team.ana).get(f"{BUILD}incremental/").text
    incremental.choose_column(shop, "From delivery", actor=team.ana)
    assert finished(rehearsals.rehearse(shop, actor=team.ana)).error == ""
    rehearsal = build_of(shop).rehearsal
    assert [rehearsal.state, *(one.state for one in rehearsal.scenarios)] == ["passed"] * 5
    deploy_drafts(team, warehouse, tmp_path / "zip")
    rebuild(warehouse)

    team.deliver(shop, month(4), mode="append", name="april.csv")
    assert build_of(shop).rehearsal.state == "passed"
    assert psql(warehouse, bronze_rows(team, shop, "3-3"), tmp_path) == ""
    rebuild(warehouse)
    assert warehouse.sql("SELECT from_file, from_delivery, count(*) FROM bronze.shop GROUP BY 1, 2 ORDER BY 2") == [
        ("shop.csv", "1", 60),
        ("march.csv", "2", 10),
        ("april.csv", "3", 10),
    ]
    assert reconciled(team, dw).state == "matched"


def test_an_unusual_delivery_is_said_to_be_so_where_its_rows_are_downloaded(team, ready):
    team.deliver("shop", month(3, rows=28).replace("2.50", "25000"))
    card = client_of(team.ana).get(f"{BUILD}drafts/").text.partition('id="bronze"')[2]
    assert "See the findings" in card


def test_rows_that_lack_a_column_of_the_map_are_not_offered(team, ready):
    team.deliver("shop", CSV.decode().replace("Total", "Sum"), mode="replace")
    ana = client_of(team.ana)
    assert "The newest rows lack Total" in ana.get(f"{BUILD}drafts/").text
    assert ana.post(f"{BUILD}drafts/rows/", {"rows": "newest"}).status_code == 409
