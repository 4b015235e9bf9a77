from django.db import connection
from django.template import RequestContext, Template
from django.test.utils import CaptureQueriesContext
from pytest_django.asserts import assertContains, assertNotContains

from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.metrics.models import Value
from apps.sources.columns import record_columns
from apps.workflow.state import state_of
from tests.apps.metrics.reading import METRICS, ROWS, settled, table_metrics, total
from tests.apps.team import client_of


def test_the_usual_metrics_are_one_click_and_more_of_them_cost_no_more_queries(team, approved):
    def queries():
        settled(team.ana, METRICS)
        client = client_of(team.ana)
        with CaptureQueriesContext(connection) as captured:
            assertContains(client.get(METRICS), f"{total():,}")
        return len(captured)

    assertNotContains(client_of(team.dee).get(METRICS), "Define the ticked")
    assert client_of(team.dee).post(f"{METRICS}usual/", {"offer": "Orders"}).status_code == 403
    client_of(team.ana).post(f"{METRICS}usual/", {"offer": "Gross sales"})
    with_one = queries()
    client_of(team.ana).post(f"{METRICS}usual/", {"offer": ["Orders", "Average order value"]})
    assert queries() == with_one
    assert (len(table_metrics().catalog.metrics), len(table_metrics().catalog.measures)) == (3, 2)


def test_an_answer_is_sealed_and_goes_when_its_column_is_flagged(team, revenue):
    paid_by = ROWS[0]["Paid By"]
    asked = {"metric": revenue.key, "breakdown": "paid_by", "start": "2024-01-01", "period": "quarter"}
    page = settled(team.oli, f"{METRICS}ask/", asked)
    assertContains(page, f"{total(lambda row: row['Paid By'] == paid_by and row['Sale Date'] >= '2024'):,}")
    assertContains(page, "The parts add up to the total")
    assertNotContains(page, "customer_")
    assert not any(paid_by.encode() in bytes(value.sealed_result) for value in Value.objects.all())

    paying = {"name": "Paying", "owner": team.ana.pk, "c0-column": "paid_by", "c0-test": "is", "c0-values": paid_by}
    segment = client_of(team.ana).post(f"{METRICS}new-segment/", paying).url
    assertContains(client_of(team.oli).get(segment), f"paid_by is {paid_by}")
    record_columns(state_of("sales").table, ["Paid By"], sensitive=["Paid By"])
    for url in (segment, f"{segment}change/", METRICS):
        assertNotContains(client_of(team.ana).get(url), paid_by)
    assertNotContains(client_of(team.oli).get(f"{METRICS}ask/", asked), f"<bdi>{paid_by}")


def test_cancelled_work_says_so_and_can_be_tried_again(team, revenue):
    client, url = client_of(team.ana), revenue.get_absolute_url()
    assertContains(client.get(url), "Waiting for a worker")
    jobs.cancel(Job.objects.get(kind="metric_values"), actor=team.ana)
    assertContains(client.get(url), "The work was cancelled")
    assert client.post(f"{METRICS}try-again/", {"next": url}).url == url
    assertContains(settled(team.ana, url), f"{total():,}")


def test_the_first_question_is_the_headline_from_the_dry_run_on(team, sales):
    def headline():
        context = RequestContext(page.wsgi_request, {"state": state_of(sales)})
        return Template("{% load metrics %}{% headline state %}").render(context)

    client, url = client_of(team.dee), "/tables/sales/purpose/"
    client.post(url, {"text": "How many <units>?", "column": "quantity"})
    client.post(url, {"text": "What did we sell?", "column": "total"})
    assert client_of(team.oli).post(url, {"text": "Mine?"}).status_code == 403
    page = client.get("/tables/sales/")
    assertContains(page, "How many &lt;units&gt;?")
    assert f"{total():,}" not in headline()
    second = state_of(sales).table.purposes.last().pk
    client.post(f"{url}{second}/first/")
    assert f"{total():,}" in headline()
    assertContains(client.get(METRICS), "No approval is in force")

    team.approve(sales)
    client_of(team.ana).post(f"{METRICS}usual/", {"offer": "Gross sales"})
    client.post(f"{url}{second}/", {"text": "What did we sell?", "metric": table_metrics().catalog.metrics[0].key})
    assertContains(settled(team.dee, "/tables/sales/"), "find an independent figure")
    assert all(words in headline() for words in ("Gross sales", f"{total():,}", "self-consistent", "Includes Jul 2025"))
