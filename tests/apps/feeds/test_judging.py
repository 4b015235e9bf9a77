"""The job that judges: its order, its interruptions, and data that goes from under it."""

from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.urls import reverse

from apps.chain.services import tables
from apps.chain.tasks import keep_up
from apps.feeds.judging import Judging
from apps.feeds.models import Judgement
from apps.feeds.tasks import watch
from apps.jobs import runner
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.sources.connections import add_connection
from apps.sources.models import Snapshot
from apps.workflow.editing import refresh_tables
from tests.apps.feeds.months import month
from tests.apps.feeds.watching import BREAKS, accept, feed_of, listed, open_kinds, page, told, warnings_of, words
from tests.apps.team import client_of, run_jobs


@pytest.fixture
def only_running(monkeypatch):
    """Makes `team.deliver` run the jobs of some kinds and leave the rest queued."""

    def limit(*kinds):
        def run():
            while job := Job.objects.filter(state="queued", kind__in=kinds).first():
                runner.run(job.pk)

        run_jobs()
        monkeypatch.setattr("tests.apps.team.run_jobs", run)

    return limit


def mark_amount_as_personal(source_map):
    source_map.columns[-1].pii, source_map.columns[-1].pii_class = True, "personal"


def a_day_passes():
    Snapshot.objects.update(created_at=F("created_at") - timedelta(days=2))
    keep_up()


def test_two_quick_deliveries_are_pending_and_then_each_has_its_verdict(team, till, only_running):
    only_running("profile", "dry_run")
    team.deliver(till, month(3, cents=True))
    team.deliver(till, month(4))
    feed = listed(team, till)
    assert [feed["verdict"], *(one["verdict"] for one in feed["items"])] == ["pending"] * 3 + ["first"]
    for name in "table", "metrics:list", "sources:table":
        shown = words(page(team.ana, till, name))
        assert "pending" in shown
        assert "No drift" not in shown
    run_jobs()
    assert [one["verdict"] for one in listed(team, till)["items"]] == ["routine", "unusual", "first"]
    assert "times larger" in words(page(team.ana, till, "sources:table"))


def test_deliveries_that_one_profile_takes_in_each_have_their_rows_and_total(team, till, only_running):
    only_running()
    team.deliver(till, month(3, cents=True), name="march.csv")
    team.deliver(till, month(4), name="april.csv")
    run_jobs()
    april, march, _ = listed(team, till)["items"]
    assert float(march["total"]) == pytest.approx(100 * float(april["total"]))
    assert feed_of(till).shown_findings[0].found.files == ["march.csv"]
    rows = page(team.gil, till, "feeds:rows", delivery=2)
    assert (rows.context["page"].paginator.count, "R3-0" in rows.text) == (84, True)


def test_a_cancelled_job_leaves_the_data_pending_and_tells_the_owner(team, till, only_running):
    only_running("profile", "dry_run")
    team.deliver(till, month(3, new_type=True))
    jobs.cancel(feed_of(till).job, actor=team.ana)
    watch()
    run_jobs()
    assert (listed(team, till)["verdict"], told(team.ana)) == ("pending", ["The newest data has not been judged."])
    assert "Judge it again" in page(team.ana, till).text
    for _ in range(2):
        client_of(team.ana).post(reverse("feeds:judge_again", args=[till]))
    assert Job.objects.unfinished().count() == 1
    run_jobs()
    assert warnings_of(till) == [BREAKS]


def test_a_judgement_that_an_acceptance_overtook_is_made_again(team, till, monkeypatch):
    team.deliver(till, month(3, cents=True))
    result, calls = Judging.result, []

    def overtaken(self):
        calls.append(found := result(self))
        if len(calls) == 1:
            accept(till, team.dee)
        return found

    monkeypatch.setattr(Judging, "result", overtaken)
    team.deliver(till, month(4))
    assert (len(calls), Judgement.objects.filter(deliveries=[3]).count(), open_kinds(till)) == (2, 1, [])


def test_snapshots_stay_while_a_finding_needs_them_and_its_counts_outlive_them(team, till):
    for number in 3, 4, 5:
        team.deliver(till, month(number, cents=number == 4))
    a_day_passes()
    [finding] = feed_of(till).shown_findings
    assert "R4-0" in page(team.gil, till, "feeds:rows", finding=finding.pk).text
    accept(till, team.dee)
    keep_up()
    assert page(team.gil, till, "feeds:rows", finding=finding.pk).status_code == 410
    assert "R4-0" in page(team.gil, till, "feeds:rows", delivery=3).text
    assert str(finding) in words(page(team.gil, till))


def test_a_table_that_was_never_judged_is_judged_from_its_signed_data(team, till):
    team.deliver(till, month(3, new_type=True))
    team.deliver(till, month(4))
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM feeds_feedfinding; DELETE FROM feeds_judgement")
    assert "pending" in words(page(team.ana, till, "table"))
    refresh_tables([till])
    run_jobs()
    assert [one["verdict"] for one in listed(team, till)["items"]] == ["routine", "breaking", "first"]


def test_destroying_a_bad_delivery_ends_its_finding_and_judging_goes_on(team, till, destroy):
    team.deliver(till, month(3))
    team.deliver(till, month(4, cents=True))
    [finding] = feed_of(till).shown_findings
    destroy(till)
    assert page(team.gil, till, "feeds:rows", finding=finding.pk).status_code == 410
    run_jobs()
    team.deliver(till, month(4))
    assert (open_kinds(till), listed(team, till)["items"][1]["status"]) == ([], "destroyed")
    assert not Job.objects.filter(state="failed")


def test_figures_of_a_column_go_when_it_is_masked(team, till):
    team.deliver(till, month(3, cents=True))
    total = f"{float(listed(team, till)['items'][0]['total']):,.2f}"
    assert total in page(team.gil, till).text
    team.edit(till, mark_amount_as_personal)
    assert total not in page(team.gil, till).text
    assert [one["total"] for one in listed(team, till)["items"]] == [None, None]
    assert open_kinds(till) == ["scale"]
    assert "537.00" not in page(team.gil, till, "feeds:rows", delivery=2).text


def test_a_warehouse_is_judged_when_its_rows_change_and_mended_by_an_update(team, warehouse):
    def load(first, last, times=1):
        return f"""SELECT n AS sale_id, DATE '2024-01-01' + n / 3 AS sold_on, {times} * (5 + n % 17 * 1.25) AS amount
            FROM generate_series({3 * first}, {3 * last - 1}) n"""

    def profile_after(sql):
        warehouse.sql(sql)
        tables.profile_again("fed", actor=team.ana)
        run_jobs()
        return listed(team, "fed")

    warehouse.sql(f"CREATE SCHEMA feed; GRANT USAGE ON SCHEMA feed TO reader; CREATE TABLE feed.fed AS {load(0, 60)}")
    try:
        tables.add_warehouse_table(add_connection("dw", warehouse.dsn(), actor=team.ada), "feed", "fed", actor=team.ana)
        run_jobs()
        team.approve("fed")
        assert profile_after("SELECT 1")["count"] == 1
        profile_after(f"INSERT INTO feed.fed {load(60, 91, times=100)}")
        feed = profile_after(f"INSERT INTO feed.fed {load(91, 121)}")
        seen = [(one["verdict"], one["rows"]) for one in feed["items"]]
        assert seen == [("routine", 90), ("unusual", 93), ("first", 180)]
        a_day_passes()
        assert profile_after("UPDATE feed.fed SET amount = amount + 1 WHERE sale_id = 200")["verdict"] == "unusual"
        assert "On the schedule" not in page(team.ana, "fed").text
        mend = "UPDATE feed.fed SET amount = round(amount / 100, 2) WHERE amount > 100"
        assert profile_after(mend)["verdict"] == "routine"
    finally:
        warehouse.sql("DROP SCHEMA feed CASCADE")
