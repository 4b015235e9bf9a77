"""Choosing an incremental build, proving it, and what the export and the change desk then hold."""

import io
import json
import zipfile

import pytest
from django.urls import reverse

from apps.audit.models import Event
from apps.builds.services import checkpoints, incremental, rehearsals, transform_tests
from apps.chain.services import renames
from apps.exports.services import exporting
from tests.apps.builds.deploying import CSV, build_of, clone, export, finished, item_test, reconciled
from tests.apps.calling import caller, send
from tests.apps.team import client_of, run_jobs

BUILD, PAGE, API = "/tables/shop/build/", "/tables/shop/build/incremental/", "/tables/shop/incremental"
SCRIPT, RECEIPTS = "warehouse/incremental/shop.sql", "warehouse/receipts/shop.json"


def read(team, path=API):
    return caller(team.ana).get(f"/api/v1{path}").json()


def zipped(team):
    _, archive = exporting.download("shop", as_draft=False, include=["sql"], actor=team.ana)
    with zipfile.ZipFile(io.BytesIO(archive)) as files:
        return {name: files.read(name).decode() for name in files.namelist()}


def approve_again(team, change=lambda source_map: setattr(source_map.column("Item"), "reason", "What was sold.")):
    team.edit("shop", change)
    team.approve("shop")
    finished(checkpoints.look_for_collisions("shop", actor=team.ana))


def test_a_choice_is_recommended_recorded_once_and_can_be_undone(team, ready):
    ana, before = client_of(team.ana), zipped(team)
    assert "Sale Date, a date (recommended). It has 28 different values, and is never blank." in ana.get(PAGE).text
    assert (read(team)["state"], SCRIPT in before) == ("optional", False)
    for _ in range(2):
        assert "goes by Sale Date" in client_of(team.ana).post(PAGE, {"column": "Sale Date"}, follow=True).text
    assert Event.objects.get(action="incremental.chosen").details["column"] == "Sale Date"

    after = zipped(team)
    assert after[SCRIPT] == build_of(ready).drafts.incremental_sql
    assert any(after[path] != text for path, text in before.items() if path.startswith("dbt/"))
    assert all(after[path] == text for path, text in before.items() if "/migrations/" in path)
    assert "Incremental build" in ana.get(f"{BUILD}drafts/", {"file": SCRIPT}).text

    ana.post(f"{BUILD}checkpoint/", {"collision": "replace", "calendar": "extract"})
    assert "incremental_by" not in build_of(ready).checkpoint.options
    assert send(caller(team.ana), "PUT", API, {"column": None}).json()["state"] == "optional"
    assert zipped(team) == before


@pytest.mark.parametrize("column", ["Item", "Customer Email", "Nothing"])
def test_a_column_that_is_not_offered_is_refused(team, ready, column):
    reply = send(caller(team.ana), "PUT", API, {"column": column})
    assert (reply.status_code, "Choose among Sale Date" in reply.json()["detail"]) == (422, True)
    assert "Select a valid choice" in client_of(team.ana).post(PAGE, {"column": column}).text
    assert build_of(ready).incremental_choice is None


def test_a_table_that_allows_none_says_why(team):
    team.approve(team.upload(b"Code,Total\n" + b"".join(b"C-%d,%d.50\n" % (n, n) for n in range(30)), "shop"))
    found, ana = read(team), client_of(team.ana)
    assert (found["state"], found["candidates"]) == ("not_possible", [])
    assert all("No column holds a load time" in ana.get(page).text for page in (PAGE, BUILD))
    assert "Draft it this way" not in ana.get(PAGE).text
    assert send(caller(team.ana), "PUT", API, {"column": "Code"}).status_code == 409


def test_the_choice_holds_for_later_approvals_and_not_for_earlier_ones(team, ready):
    first = build_of(ready)
    approve_again(team)
    incremental.choose_column(ready, "Sale Date", actor=team.ana)
    approve_again(team, lambda source_map: setattr(source_map.column("Item"), "reason", "The goods."))
    assert (read(team)["state"], first.options.incremental_by) == ("drafted", "")


@pytest.mark.lengthy
def test_the_choice_follows_a_renamed_column(team, ready):
    incremental.choose_column(ready, "Sale Date", actor=team.ana)
    team.deliver(ready, CSV.decode().replace("Sale Date", "Sold On"), mode="replace")
    finished(renames.declare(ready, {"Sale Date": "Sold On"}, actor=team.ana))
    assert read(team)["column"] == "Sale Date"
    team.approve(ready)
    assert (read(team)["state"], read(team)["column"]) == ("drafted", "Sold On")


@pytest.mark.lengthy
def test_the_rehearsal_proves_it_until_the_choice_changes(team, ready, tmp_path):
    ana = client_of(team.ana)
    transform_tests.add_test(ready, item_test(expected="Cofee"), actor=team.ana)
    finished(rehearsals.rehearse(ready, actor=team.ana))
    send(caller(team.ana), "PUT", API, {"column": "Sale Date"})
    run_jobs()
    build = read(team, "/tables/shop/build")
    assert (build["rehearsal"], build["tests"], build["hold"]) == ("stale", {"T1": "passed"}, None)
    assert "It has not been proved" in ana.get(PAGE).text

    assert finished(rehearsals.rehearse(ready, actor=team.ana)).error == ""
    assert [one["state"] for one in read(team)["scenarios"]] == ["passed"] * 4
    assert "after late rows, a replayed batch, an update and a delete." in ana.get(BUILD).text
    address = f"{BUILD}receipts/{build_of(ready).rehearsal.receipt.pk}.json"
    assert all(f"{address}?scenario=delete" in ana.get(BUILD + tab).text for tab in ("rehearsal/", "receipts/"))
    receipt = ana.get(address, {"scenario": "delete"}).json()
    assert (receipt["state"], ana.get(address, {"scenario": "other"}).status_code) == ("passed", 404)
    assert receipt["receipt"]["evidence_hash"] in ana.get(reverse("changes:topic", args=[ready, "areas"])).text
    assert export(team, ready, "sql").error == ""
    exported = json.loads((clone(tmp_path / "with") / RECEIPTS).read_text())["rehearsal"]["incremental"]
    assert exported["delete"]["evidence_hash"] == receipt["receipt"]["evidence_hash"]
    assert (tmp_path / "with" / SCRIPT).exists()

    incremental.choose_column(ready, "", actor=team.ana)
    assert (read(team)["scenarios"], ana.get(address, {"scenario": "delete"}).json()["state"]) == ([], "stale")
    assert export(team, ready, "sql").error == ""
    assert not (clone(tmp_path / "without") / SCRIPT).exists()


@pytest.mark.lengthy
def test_the_choice_does_not_outdate_a_reconciliation(team, deployed, dw):
    reconciled(team, dw)
    incremental.choose_column(deployed, "Sale Date", actor=team.ana)
    client_of(team.ana).post(f"{BUILD}checkpoint/", {"collision": "replace", "calendar": "extract"})
    assert build_of(deployed).last_reconciliation.state == "matched"
