from decimal import Decimal

import pytest

from apps.builds.models import Finding, WarehouseReconciliation
from apps.builds.services import reconciling
from apps.chain.services import review
from apps.core.errors import Forbidden
from apps.sources.connections import add_connection
from apps.workflow.state import state_of
from seshat_engine.changes.totals import from_warehouse
from tests.apps.builds.deploying import build_of, exported_file, reconciled
from tests.apps.calling import caller
from tests.apps.team import client_of

PAGE, REPORT = "/tables/shop/build/reconciliation/", "mappings/shop/reconciliation-report.md"
TWO_CENTS = "UPDATE gold.fct_shop SET total = total + 0.02 WHERE sale_id = 'S-007'"
DOUBLED = "UPDATE gold.fct_shop SET total = total * 2"


def explain_and_accept(run, explainer, acceptor):
    reconciling.explain_gap("shop", "Gold rounds each line.", seen_finding=run.finding.pk, actor=explainer)
    said = build_of("shop").current_reconciliation.explanation
    reconciling.accept_gap("shop", "", seen_explanation=said.pk, actor=acceptor)


def test_a_small_tolerance_set_beforehand_matches_and_is_stated_wherever_that_is(team, deployed, dw, warehouse):
    warehouse.sql(TWO_CENTS)
    assert reconciled(team, dw, "0.05").state == "matched"
    gil = client_of(team.gil)
    for text in gil.get(PAGE).text, gil.get("/tables/shop/build/").text, exported_file(team, REPORT):
        assert "with a tolerance of 0.05 for each amount in each window, but at most 0.1% of its total" in text
    assert caller(team.ana).get("/api/v1/tables/shop/build").json()["tolerance"] == "0.05"


def test_a_huge_tolerance_does_not_cover_doubled_amounts_even_on_the_first_run(team, deployed, dw, warehouse):
    warehouse.sql(DOUBLED)
    run = reconciled(team, dw, "100000")
    cited = from_warehouse(run.measured)
    assert (run.state, cited.state) == ("unexplained", "unexplained")
    assert not any(control.agrees for control in cited.controls if control.name == "total")
    assert "State: `unexplained`" in exported_file(team, REPORT)


def test_one_person_has_no_way_to_widen_it_after_a_gap(team, deployed, dw, warehouse):
    def is_still_a_gap(connection=dw, tolerance="0.05", actor=None):
        run = reconciled(team, connection, tolerance, actor)
        return run.measured.has_gap_in("totals") and run.measured.tolerance.amount == 0

    warehouse.sql(TWO_CENTS)
    assert all(is_still_a_gap(tolerance=step) for step in ("0", "0.01", "0.02"))
    assert is_still_a_gap(actor=team.max)
    assert is_still_a_gap(add_connection("again", warehouse.dsn(), actor=team.ada))
    assert "that was asked for was not applied" in client_of(team.gil).get(PAGE).text

    warehouse.sql(TWO_CENTS.replace("+", "-"))
    assert reconciled(team, dw, "0.05").state == "matched"
    warehouse.sql(TWO_CENTS)
    assert is_still_a_gap(), "a match in between does not start afresh"

    explain_and_accept(reconciled(team, dw), team.ana, team.gil)
    assert is_still_a_gap(), "accepting a gap is not accepting a tolerance"
    review.revoke(deployed, digest=state_of(deployed).digest, reason="To start afresh.", actor=team.gil)
    team.approve(deployed)
    assert is_still_a_gap()
    team.edit(deployed, lambda source_map: setattr(source_map.column("Item"), "reason", "What was sold."))
    team.approve(deployed)
    assert is_still_a_gap()


def test_a_second_person_widens_it_by_accepting_the_run_that_asks(team, deployed, dw, warehouse):
    warehouse.sql(TWO_CENTS)
    reconciled(team, dw)
    asking = reconciled(team, dw, "0.05", actor=team.max)
    assert "A tolerance of 0.05 was asked for after a gap was known" in client_of(team.gil).get(PAGE).text
    with pytest.raises(Forbidden, match="You asked for the wider tolerance"):
        explain_and_accept(asking, team.ana, team.max)
    explain_and_accept(asking, team.ana, team.gil)
    assert 'name="tolerance" value="0.05"' in client_of(team.ana).get(PAGE).text
    assert reconciled(team, dw, "0.05").state == "matched"
    warehouse.sql(f"{TWO_CENTS}; {TWO_CENTS}")
    assert reconciled(team, dw, "0.06").state == "unexplained"


def stored_by_the_first_release(run, tolerance="0", **changes):
    """That release found no gap within any tolerance, nor in an empty source, and never read the upload."""
    terms = run.finding.reconciliation
    again = WarehouseReconciliation.objects.create(
        submission=terms.submission, connection=terms.connection, tolerance=tolerance, requested_by=terms.requested_by
    )
    measured = run.finding.measured | {"gaps": [], "tolerance": {"amount": tolerance}} | changes
    del measured["upload_rows"]
    Finding.objects.create(reconciliation=again, measured=measured, sql_hash="0" * 64)


def test_what_an_earlier_version_called_matched_is_judged_again(team, deployed, dw, warehouse):
    def reason():
        build = build_of(deployed)
        assert (build.last_reconciliation.state, build.current_reconciliation) == ("stale", None)
        assert "matched" not in exported_file(team, REPORT)
        assert "agree" not in client_of(team.gil).get(PAGE).text
        return build.last_reconciliation.stale_reason

    sound = reconciled(team, dw)
    stored_by_the_first_release(sound)
    assert "did not compare bronze with the approved upload" in reason()
    stored_by_the_first_release(sound, windows=[])
    assert "no row to compare" in reason()
    warehouse.sql(TWO_CENTS)
    stored_by_the_first_release(reconciled(team, dw), "0.05")
    assert "too wide, and hid 1 gap." in reason()
    warehouse.sql(DOUBLED)
    stored_by_the_first_release(reconciled(team, dw), "100000")
    assert "too wide, and hid 2 gaps." in reason()
    assert reconciled(team, dw, "100000").measured.tolerance.amount == Decimal(0)
    assert client_of(team.gil).get(PAGE).text.count(">matched<") == 1, "only the first, among the earlier runs"
