import json
from dataclasses import replace

import psycopg
import pytest
from django.urls import reverse
from psycopg.conninfo import make_conninfo

from apps.audit.models import Event
from apps.builds import sandbox as server
from apps.builds import tasks
from apps.builds.models import BuildReceipt
from apps.builds.services import checkpoints, rehearsals, transform_tests
from apps.builds.services.receipts import receipts_json
from apps.chain.services import review
from apps.core.errors import Conflict
from apps.exports.parts import all_parts
from apps.exports.services.exporting import request_export
from apps.exports.services.repositories import repository_named
from apps.sources.connections import add_connection
from apps.workflow.state import state_of
from seshat_engine.sql.blueprint import BuildOptions
from seshat_engine.sql.drafts import Drafts
from tests.apps.builds.deploying import build_of, clone, export, finished
from tests.apps.calling import caller, send
from tests.apps.team import client_of

PAGES = "checkpoint", "tests", "rows", "new_test", "drafts", "rehearsal", "receipts", "reconciliation"
PRESSES = "look", "run_tests", "propose", "confirm", "bronze", "rehearse", "reconcile"


def revoke(team, table_id):
    review.revoke(table_id, digest=state_of(table_id).digest, reason="A test file.", actor=team.gil)


def test_without_an_approval_in_force_pages_and_api_refuse(team, shop):
    ana, api = client_of(team.ana), caller(team.ana)

    def statuses():
        replies = [ana.get(reverse(f"builds:{name}", args=[shop])) for name in PAGES]
        replies += [ana.post(reverse(f"builds:{name}", args=[shop])) for name in PRESSES]
        replies += [ana.post(reverse("exports:sql_zip", args=[shop]))]
        replies += [api.get(f"/api/v1/tables/{shop}/build")]
        replies += [send(api, "POST", f"/tables/{shop}/{name}", {}) for name in ("rehearsals", "reconciliations")]
        replies += [send(api, "POST", f"/tables/{shop}/exports", {"repository": "local", "include": ["sql"]})]
        replies += [ana.post(reverse("exports:zip", args=[shop]), {"include": one.name}) for one in all_parts()]
        return {reply.status_code for reply in replies}

    assert statuses() == {409}
    assert "Nothing is built until" in ana.get(f"/tables/{shop}/build/").text
    team.approve(shop)
    assert {ana.get(reverse(f"builds:{name}", args=[shop])).status_code for name in (*PAGES, "overview")} == {200}
    revoke(team, shop)
    assert statuses() == {409}


def test_jobs_that_were_queued_before_a_revocation_build_nothing(team, approved):
    jobs = [
        start(approved, actor=team.ana)
        for start in (rehearsals.rehearse, transform_tests.propose_tests, transform_tests.run_tests)
    ]
    exporting = request_export(approved, repository_named("local"), include=["sql"], actor=team.ana)
    revoke(team, approved)
    assert "Only an approved map can be exported with sql" in finished(exporting).error
    for job in jobs:
        assert "No approval is in force" in finished(job).error
    assert not BuildReceipt.objects.exists()
    assert not state_of(approved).table.exports.exists()


def test_a_rehearsal_that_is_overtaken_by_a_revocation_leaves_no_receipt(team, ready, monkeypatch):
    rehearse = tasks.rehearse
    monkeypatch.setattr(tasks, "rehearse", lambda *given: (rehearse(*given), revoke(team, ready))[0])
    assert finished(rehearsals.rehearse(ready, actor=team.ana)).state == "failed"
    assert not BuildReceipt.objects.exists()


def test_an_export_says_whether_its_drafts_were_rehearsed(team, approved, tmp_path):
    def said(folder):
        assert export(team, approved, "sql").state == "done"
        return json.loads((clone(tmp_path / folder) / "warehouse/receipts/shop.json").read_text())["rehearsal"]

    assert said("before") == {"state": "not rehearsed"}
    assert len(list(tmp_path.glob("before/warehouse/migrations/*.sql"))) == 2
    api = caller(team.ana)
    assert send(api, "POST", f"/tables/{approved}/rehearsals", {}).status_code == 202
    exported = said("after")
    assert exported["evidence_hash"] == BuildReceipt.objects.get().evidence_hash
    reply = api.get(f"/api/v1/tables/{approved}/build").json()
    checks = {check["code"]: check["state"] for check in reply["checks"]}
    assert (reply["rehearsal"], checks) == ("passed", exported["checks"])
    assert (checks.pop("unmapped_values"), list(checks.values())) == ("not_applicable", ["passed"] * 8)
    assert client_of(team.gil).get(f"/tables/{approved}/build/rehearsal/").text.count(">not applicable<") == 1
    overview = f"/tables/{approved}/build/"
    assert "Exported to git" in client_of(team.gil).get(overview).text
    checkpoints.answer_checkpoint(approved, BuildOptions(calendar="today"), seen=[], actor=team.ana)
    assert "Exported to git" not in client_of(team.gil).get(overview).text


def test_a_failed_rehearsal_shows_the_figure_and_blocks_gold(team, ready, monkeypatch):
    def losing_a_row(url, drafts, *rest, **named):
        faulty = f"{drafts.silver_sql} DELETE FROM silver.shop WHERE sale_id = 'S-007';"
        return rehearse(url, replace(drafts, silver_sql=faulty), *rest, **named)

    rehearse, gil = tasks.rehearse, client_of(team.gil)
    monkeypatch.setattr(tasks, "rehearse", losing_a_row)
    monkeypatch.setattr(Drafts, "sql_hash", "0" * 64)  # or the fault would only make the receipt stale
    assert finished(rehearsals.rehearse(ready, actor=team.ana)).state == "done"
    page = gil.get(f"/tables/{ready}/build/rehearsal/").text
    assert "59 (differs)" in page
    assert page.count(">blocked<") == 4
    assert "See which check failed" in gil.get(f"/tables/{ready}/build/").text
    assert json.loads(receipts_json(build_of(ready)))["rehearsal"]["state"] == "failed"


def test_a_receipt_goes_stale_when_an_engine_the_sql_or_the_revision_moves(team, ready, monkeypatch):
    finished(rehearsals.rehearse(ready, actor=team.ana))
    assert build_of(ready).rehearsal.state == "passed"
    with monkeypatch.context() as patch:
        patch.setattr(server, "version", lambda: "99.0")
        assert build_of(ready).rehearsal.stale_reasons == ["PostgreSQL or DuckDB has another version."]
    checkpoints.answer_checkpoint(ready, BuildOptions(calendar="today"), seen=[], actor=team.ana)
    assert build_of(ready).rehearsal.stale_reasons == ["The SQL has changed."]
    checkpoints.answer_checkpoint(ready, BuildOptions(), seen=[], actor=team.ana)
    team.edit(ready, lambda source_map: setattr(source_map.column("Item"), "reason", "What was sold."))
    assert build_of(ready).rehearsal.state == "passed", "the earlier approval is still in force"
    team.approve(ready)
    page = client_of(team.gil).get(f"/tables/{ready}/build/receipts/").text
    assert "The map has another revision." in page
    assert ">passed<" not in page


def test_without_a_sandbox_the_refusal_says_what_to_set_and_sql_is_still_exported(team, approved, settings):
    settings.SANDBOX_URL = ""
    with pytest.raises(Conflict, match="SESHAT_WEB_SANDBOX_URL"):
        rehearsals.rehearse(approved, actor=team.ana)
    assert export(team, approved, "sql").state == "done"


def test_a_registered_warehouse_is_never_the_sandbox_under_any_name(team, ready, warehouse, settings):
    add_connection("dw", warehouse.dsn(), actor=team.ada)
    roles = warehouse.sql("SELECT count(*) FROM pg_roles")
    for url in warehouse.owner, warehouse.owner.replace("127.0.0.1", "localhost"):
        settings.SANDBOX_URL = url
        assert "same server as the connection dw" in finished(rehearsals.rehearse(ready, actor=team.ana)).error
    assert warehouse.sql("SELECT count(*) FROM pg_roles") == roles


def test_no_other_role_may_connect_to_the_embedded_clusters_own_databases(sandbox):
    with psycopg.connect(sandbox, autocommit=True) as admin:
        admin.execute("CREATE ROLE stranger LOGIN")
        try:
            for database in "seshat", "postgres", "template1":
                with pytest.raises(psycopg.OperationalError, match="permission denied"):
                    psycopg.connect(make_conninfo(sandbox, user="stranger", dbname=database))
            psycopg.connect(make_conninfo(sandbox, user="seshat", dbname="seshat")).close()
        finally:
            admin.execute("DROP ROLE stranger")


def test_only_governance_takes_the_rows_with_their_personal_values(team, ready):
    url = reverse("builds:bronze", args=[ready])
    rows = b"".join(client_of(team.ana).post(url).streaming_content)
    assert (rows.count(b"\n"), b"real.person" in rows) == (61, False)
    assert client_of(team.ana).post(url, {"values": "real"}).status_code == 403
    assert b"real.person" in b"".join(client_of(team.oli).post(url, {"values": "real"}).streaming_content)
    assert Event.objects.get(action="values.revealed").details["columns"] == ["Customer Email"]
