from datetime import date

from django.core.files.uploadedfile import SimpleUploadedFile
from pytest_django.asserts import assertContains, assertNotContains

from apps.chain.services import delivering, review
from apps.metrics.models import Reconciliation
from apps.sources import deliveries
from apps.sources.upload_handler import ReceivedFile
from apps.workflow.state import state_of
from tests import samples
from tests.apps.metrics.reading import METRICS, give, label, month, settled, table_metrics, total
from tests.apps.metrics.test_changes import propose
from tests.apps.team import client_of, run_jobs


def reconciled_months(team, metric):
    periods = client_of(team.oli).get(f"/api/v1/metrics/{metric.key}/values").json()["periods"]
    return [period["start"] for period in periods if period["label"] == "reconciled"]


def test_a_label_reaches_only_the_figures_that_matched_and_an_explanation_changes_nothing(team, revenue):
    assert label() == "self_consistent"
    give(team.dee, revenue, figure=f"${month('2024-03'):,}", start="2024-03-01", end="2024-03-31")
    assert (label(), reconciled_months(team, revenue)) == ("self_consistent", ["2024-03-01"])
    assertContains(client_of(team.oli).get(METRICS), "reconciled for Mar 2024")
    give(team.dee, revenue, figure=str(month("2024-05")), start="2024-05-01", end="2024-05-31")
    give(team.dee, revenue, figure=str(total()))
    assert label() == "reconciled"
    page = settled(team.oli, f"{METRICS}ask/", {"metric": revenue.key, "breakdown": "paid_by", "period": "month"})
    labelled = page.context["labelled"]
    assert (labelled.of_total.label, labelled.of_breakdowns.label) == ("reconciled", "self_consistent")
    assert labelled.reconciled_periods == {date(2024, 3, 1), date(2024, 5, 1)}
    assertContains(page, "of 1 Aug 2025: one total, over all dates. Tolerance: none.")
    filtered = {"metric": revenue.key, "column": "item", "test": "known"}
    assert settled(team.oli, f"{METRICS}ask/", filtered).context["labelled"].of_total.label == "self_consistent"
    lines = f"Month,Revenue\n2024-03,{month('2024-03') + 100}\n2024-04,{month('2024-04') - 100}\n"
    url = give(team.ana, revenue, sheet=SimpleUploadedFile("close.csv", lines.encode())).url
    client_of(team.dee).post(url, {"text": "Booked in the <wrong> month."})
    page = client_of(team.oli).get(url)
    for words in (
        "not matched",
        "2 of 2 lines differ",
        "Apr 2024",
        "200.00",
        "Unexplained",
        "Booked in the &lt;wrong&gt; month.",
    ):
        assertContains(page, words)
    assertNotContains(page, "Record it")
    assert (label(), reconciled_months(team, revenue)) == ("self_consistent", ["2024-05-01"])
    table = client_of(team.oli).get("/tables/sales/")
    assertContains(table, "not matched for Mar 2024 to Apr 2024")
    assertContains(table, "differs from <bdi>The ledger")
    give(team.dee, revenue, figure=str(month("2024-03") + month("2024-04")), start="2024-03-01", end="2024-04-30")
    assertNotContains(client_of(team.oli).get(METRICS), "not matched")


def test_a_new_snapshot_approval_or_definition_and_a_revocation_each_take_the_label_away(team, revenue):
    url = give(team.dee, revenue, figure=str(total()), tolerance="1%").url

    def goes_stale_because(reason):
        assert label() == "self_consistent"
        assertContains(client_of(team.dee).get(url), reason)
        client_of(team.dee).post(f"{url}repeat/")
        run_jobs()
        assert label() == "reconciled"

    shorter = samples.shop_sales(300).csv_bytes().rstrip().rpartition(b"\n")[0]
    file = ReceivedFile.of("sales.csv", [shorter])
    delivering.confirm("sales", deliveries.receive([file], actor=team.ana), actor=team.ana)
    file.close()
    run_jobs()
    goes_stale_because("The data has changed")

    team.edit("sales", lambda source_map: setattr(source_map.meta, "grain", "one row = one sale, at the till"))
    team.approve("sales")
    goes_stale_because("Another map has been approved")

    propose(team.dee, revenue, time_column="")
    seen = settled(team.dee, revenue.get_absolute_url()).context["preview"].fingerprint
    client_of(team.gil).post(f"{revenue.get_absolute_url()}confirm/", {"seen": seen})
    goes_stale_because("The definition has changed")

    review.revoke("sales", digest=state_of("sales").digest, reason="Wrong file.", actor=team.gil)
    assert table_metrics().approved is None
    for address in (url, revenue.get_absolute_url(), METRICS, "/tables/sales/"):
        page = client_of(team.dee).get(address)
        assertNotContains(page, "reconciled")
        assertNotContains(page, f"{total():,}")
    assert client_of(team.dee).get(f"/api/v1/metrics/{revenue.key}/values").status_code == 409


def test_a_bad_reference_is_refused_with_its_cause_and_what_was_typed(team, revenue):
    assert give(team.oli, revenue, figure="5").status_code == 403
    for given, cause in (
        ({}, "one of the two"),
        ({"figure": "five"}, "is not a number"),
        ({"figure": "5", "tolerance": "50%"}, "would prove nothing"),
        ({"figure": "5", "dated": "2999-01-01"}, "in the future"),
        ({"figure": "5", "start": "2024-02-01", "end": "2024-01-01"}, "after the last"),
        ({"sheet": SimpleUploadedFile("close.pdf", b"%PDF-1.7")}, "is a PDF"),
    ):
        page = give(team.ana, revenue, **given)
        assertContains(page, cause)
        assertContains(page, "The ledger")
    assert not Reconciliation.objects.exists()
