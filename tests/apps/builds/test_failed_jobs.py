"""A job that ends with no result shows in its stage: neither pending, nor an earlier green."""

import json

from apps.builds.services import checkpoints, reconciling, rehearsals, transform_tests
from apps.changes.desk import desk_of
from apps.jobs import services as jobs
from apps.workflow.state import state_of
from seshat_engine.sql.blueprint import BuildOptions
from tests.apps.builds.deploying import build_of, exported_file, finished, item_test, reconciled
from tests.apps.calling import caller
from tests.apps.team import client_of, run_jobs

BUILD = "/tables/shop/build/"


def api(team):
    return caller(team.ana).get("/api/v1/tables/shop/build").json()


def shown(team, *pages):
    return "".join(client_of(team.gil).get(BUILD + page).text for page in ("", *pages))


def test_a_rehearsal_that_could_not_run_reads_failed_even_after_one_that_passed(team, ready, warehouse, settings):
    def rehearse_on(url):
        settings.SANDBOX_URL = url
        finished(rehearsals.rehearse(ready, actor=team.ana))
        settings.SANDBOX_URL = working
        return api(team)["rehearsal"]

    working, no_superuser = settings.SANDBOX_URL, warehouse.dsn()
    job = rehearsals.rehearse(ready, actor=team.ana)
    assert api(team)["rehearsal"] == "pending"
    jobs.cancel(job, actor=team.ana)
    assert api(team)["rehearsal"] == "cancelled"
    assert [rehearse_on(url) for url in (no_superuser, working)] == ["failed", "passed"]
    jobs.cancel(rehearsals.rehearse(ready, actor=team.ana), actor=team.ana)
    assert api(team)["rehearsal"] == "passed"

    assert rehearse_on(no_superuser) == "failed"
    assert (api(team)["checks"], "superuser" in api(team)["errors"]["rehearsal"]) == ([], True)
    assert ">passed<" not in shown(team, "rehearsal/", "drafts/")
    assert json.loads(exported_file(team, "warehouse/receipts/shop.json", "sql"))["rehearsal"] == {"state": "failed"}
    assert desk_of(state_of(ready)).tests[0].receipt is None
    checkpoints.answer_checkpoint(ready, BuildOptions(), seen=[], actor=team.ana)
    assert api(team)["rehearsal"] == "pending"


def test_tests_that_could_not_run_say_so_and_are_not_red(team, ready, warehouse, settings):
    no_tests = 'Tests</a> <span class="tag quiet">optional<'
    assert all(tag in shown(team) for tag in (no_tests, ">ready<"))
    working, settings.SANDBOX_URL = settings.SANDBOX_URL, warehouse.dsn()
    transform_tests.add_test(ready, item_test("Tea", "Tea"), actor=team.ana)
    assert api(team)["tests"] == {"T1": "pending"}
    run_jobs()
    assert (api(team)["tests"], list(api(team)["errors"])) == ({"T1": "failed"}, ["tests"])
    page = shown(team)
    assert [words in page for words in ("The last attempt failed.", ">waiting<", no_tests)] == [True, True, False]
    settings.SANDBOX_URL = working
    jobs.cancel(transform_tests.run_tests(ready, actor=team.ana), actor=team.ana)
    assert (api(team)["tests"], build_of(ready).objection) == ({"T1": "cancelled"}, "")
    finished(transform_tests.run_tests(ready, actor=team.ana))
    assert (api(team)["tests"], api(team)["errors"]) == ({"T1": "passed"}, {})
    assert ">waiting<" not in shown(team)


def test_a_reconciliation_that_fails_ends_a_match_but_hides_no_gap(team, deployed, dw, warehouse):
    def without_the_fact():
        warehouse.sql("ALTER TABLE gold.fct_shop RENAME TO aside")
        finished(reconciling.reconcile(deployed, dw, actor=team.ana))
        warehouse.sql("ALTER TABLE gold.aside RENAME TO fct_shop")
        return api(team)["reconciliation"]

    assert api(team)["reconciliation"] == "pending"
    jobs.cancel(reconciling.reconcile(deployed, dw, actor=team.ana), actor=team.ana)
    assert api(team)["reconciliation"] == "cancelled"
    assert [without_the_fact(), reconciled(team, dw).state, without_the_fact()] == ["failed", "matched", "failed"]
    assert "has no gold.fct_shop" in api(team)["errors"]["reconciliation"]
    assert ">matched<" not in shown(team, "reconciliation/")
    assert "State: `failed`" in exported_file(team, "mappings/shop/reconciliation-report.md")
    assert build_of(deployed).current_reconciliation is None
    warehouse.sql("DELETE FROM gold.fct_shop WHERE sale_id = 'S-007'")
    assert [reconciled(team, dw).state, without_the_fact()] == ["unexplained", "unexplained"]


def test_a_look_for_collisions_that_fails_is_not_done(team, approved, dw, warehouse):
    def look():
        finished(checkpoints.look_for_collisions(approved, dw, actor=team.ana))
        return api(team)["checkpoint"]

    assert api(team)["checkpoint"] == "pending"
    jobs.cancel(checkpoints.look_for_collisions(approved, dw, actor=team.ana), actor=team.ana)
    assert [api(team)["checkpoint"], look()] == ["cancelled", "done"]
    warehouse.sql("ALTER ROLE reader NOLOGIN")
    try:
        assert look() == "failed"
    finally:
        warehouse.sql("ALTER ROLE reader LOGIN")
    assert "Nothing collides" not in shown(team, "checkpoint/")
    assert look() == "done"
