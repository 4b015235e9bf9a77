from contextlib import closing

from django.db import connection
from django.test.utils import CaptureQueriesContext
from pytest_django.asserts import assertContains, assertNotContains

from apps.chain.services import tables
from apps.jobs import endings
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.sources import deliveries
from apps.sources.upload_handler import ReceivedFile
from tests.apps.team import client_of, run_jobs

TINY = b"id,sold_on,amount\nA,2024-01-01,1.50\nB,2024-01-02,2.50\n"


def test_the_home_page_filters_and_its_queries_do_not_grow(team, sales):
    browser = client_of(team.ana)
    with CaptureQueriesContext(connection) as with_one:
        browser.get("/")
    expected = len(with_one)
    team.upload(TINY, "refunds")
    team.approve("refunds")
    with CaptureQueriesContext(connection) as with_two:
        browser.get("/")
    assert len(with_two) == expected
    for query in {"search": "fund"}, {"stage": "approved"}:
        page = browser.get("/", query)
        assertContains(page, "/tables/refunds/")
        assertNotContains(page, "/tables/sales/")
    assertContains(browser.get("/", {"owner": team.gil.pk}), "No table matches")
    assertContains(browser.get("/", {"owner": "x", "stage": "y"}), "/tables/sales/")


def test_the_timeline_names_who_did_what(team, sales):
    team.approve(sales)
    page = client_of(team.dee).get(f"/tables/{sales}/timeline/")
    assert [(line.event.action, line.who) for line in page.context["lines"]][:2] == [
        ("map.approved", "Gil Example"),
        ("map.submitted", "Ana Example"),
    ]


def test_a_profile_that_failed_or_was_cancelled_is_mentioned_until_another_has_run(team):
    def home():
        return client_of(team.ana).get("/")

    with closing(ReceivedFile.of("tiny.csv", [TINY])) as file:
        job = tables.add_uploaded_table(deliveries.receive([file], actor=team.ana), "tiny", actor=team.ana)
    assertContains(home(), ">Profiling</span>")
    jobs.cancel(job, actor=team.ana)
    assertContains(home(), "The first profile was cancelled.")
    assertContains(home(), ">Not profiled</span>")
    endings.fail(Job.objects.filter(pk=tables.profile_again("tiny", actor=team.ana).pk), "The disk is full.")
    assertContains(home(), "The first profile failed.")
    tables.profile_again("tiny", actor=team.ana)
    run_jobs()
    assertContains(home(), ">Mapping</span>")
    assertNotContains(home(), "The first profile")
