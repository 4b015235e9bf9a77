from decimal import Decimal

from django.db import connection
from django.test.utils import CaptureQueriesContext
from pytest_django.asserts import assertContains, assertNotContains

from apps.audit.models import Event
from apps.chain.services import review
from apps.dashboards.models import Dashboard
from apps.dashboards.services.overview import make_overview
from apps.jobs import services as jobs
from apps.metrics.effects import preview
from apps.metrics.services import definitions
from apps.metrics.services.computing import compute
from apps.metrics.services.editing import edit_metrics
from apps.workflow.state import state_of
from tests.apps.dashboards.using import add_card, define, downloaded, flag_as_personal, opened, press, publish, url
from tests.apps.metrics.reading import ROWS, give, month, table_metrics, total
from tests.apps.team import client_of, run_jobs

LIST = "/tables/sales/metrics/dashboards/"


def test_one_click_makes_a_draft_whose_every_card_follows_the_dates(team, approved):
    made = client_of(team.ana).post(f"{LIST}overview/")
    page = opened(team.dee, made.url)
    tiles = page.context["board"].tiles
    assert [tile.card.kind for tile in tiles][-3:] == ["trend", "breakdown", "breakdown"]
    assert (tiles[0].title, tiles[0].answer.result.total.value) == ("Gross sales", total())
    assertContains(page, "self-consistent", count=len(tiles))
    assertContains(page, str(table_metrics().data))
    assertContains(page, "Jul 2025, which")
    assertContains(page, "Not published")

    march = opened(team.dee, made.url, {"start": "2024-03-01", "end": "2024-03-31"}).context["board"].tiles
    assert {tile.answer.result.total.rows for tile in march} == {
        sum(row["Sale Date"].startswith("2024-03") for row in ROWS)
    }
    assert [period.value for period in march[-3].answer.result.periods] == [month("2024-03")]
    assert sum(part.value for part in march[-1].answer.result.parts) == month("2024-03")
    assertContains(opened(team.dee, made.url, {"start": "2031-01-01"}), "No row falls in these dates", count=len(tiles))
    for query, cause in (({"start": "2024-03-02", "end": "2024-03-01"}, "Swap them"), ({"end": "soon"}, "valid date")):
        assertContains(opened(team.dee, made.url, query), cause)
        assert client_of(team.dee).get(f"{made.url}numbers.csv", query).status_code == 422


def test_a_rate_and_its_breakdown_leave_the_incomplete_period_out(team, overview):
    average = define(team, "Average line", aggregation="average")
    add_card(team.ana, overview, "figure", average)
    add_card(team.ana, overview, "breakdown", average, "paid_by")
    page = opened(team.ana, url("draft", overview), {"start": "2025-05-01"})
    figure, breakdown = (tile for tile in page.context["board"].tiles if tile.card.metric == average)
    rows = [row for row in ROWS if row["Sale Date"][:7] in ("2025-05", "2025-06")]
    amounts = [Decimal(row["Total"]) for row in rows if row["Total"]]
    assert figure.answer.result.total.value == round(sum(amounts) / len(amounts), 6)
    assert sum(part.rows for part in breakdown.answer.result.parts) == len(rows)
    in_july = sum(row["Sale Date"] >= "2025-07" for row in ROWS)
    assertContains(page, f"Leaves out Jul 2025, which is incomplete: {in_july} rows dated after 30 Jun 2025")
    line = next(row for row in downloaded(team.ana, overview) if row["card"] == "Average line")
    assert (line["last_day"], line["rows_left_out"]) == ("2025-06-30", str(in_july))

    metric, shown = (
        table_metrics().catalog.current[average],
        table_metrics().numbers(fetch=compute)[-1].answer.result.total.value,
    )
    give(team.dee, metric, figure=f"{shown:.2f}", tolerance="0.005")
    assert table_metrics().numbers([metric])[0].label == "reconciled"


def test_each_card_and_each_line_of_the_csv_has_the_label_of_its_own_figures(team, overview):
    def labels(**dates):
        tiles = opened(team.oli, url("draft", overview), dates).context["board"].tiles
        return {
            tile.card.kind: (tile.label_status.label, bool(tile.label_status.latest_match))
            for tile in tiles
            if tile.card.metric == gross
        }

    gross = overview.draft.cards[0].metric
    give(
        team.dee,
        table_metrics().catalog.current[gross],
        figure=str(month("2024-03")),
        start="2024-03-01",
        end="2024-03-31",
    )
    wholly, partly, not_at_all = ("reconciled", True), ("self_consistent", True), ("self_consistent", False)
    assert labels() == {"figure": partly, "trend": partly, "breakdown": not_at_all}
    assert labels(start="2024-03-01", end="2024-03-31") == {"figure": wholly, "trend": wholly, "breakdown": not_at_all}
    assert set(labels(start="2024-03-02").values()) == {not_at_all}
    assert [row["part"] for row in downloaded(team.oli, overview) if row["label"] == "reconciled"] == ["Mar 2024"]

    april = {"start": "2024-04-01", "end": "2024-04-30", "source": "April's close"}
    give(team.dee, table_metrics().catalog.current[gross], figure=str(month("2024-04")), **april)
    page = opened(team.oli, url("draft", overview), {"start": "2024-03-01", "end": "2024-04-30"})
    trend = page.context["board"].charts[0]
    assert [judged.record.source for judged in trend.label_status.matches] == ["April's close", "The ledger"]
    assertContains(page, '<span class="tag good">reconciled</span>', count=2)  # in the trend's table


def test_readers_keep_what_was_published_until_the_changes_are(team, overview):
    seen, first = overview.draft.fingerprint, overview.draft.cards[0].id
    assert client_of(team.oli).get(url("show", overview)).url == url("draft", overview)
    publish(team.dee, overview)
    as_published = overview.published
    press(team.ana, "change_card", overview, first, do="later")
    press(team.ana, "draft", overview, reword="", **{"about-name": "Weekly <b>", "about-period": "week"})
    press(team.dee, "publish", overview, seen=seen)
    press(team.dee, "delete", overview)
    overview.refresh_from_db()
    assert opened(team.oli, url("show", overview)).context["layout"] == overview.published == as_published
    assert overview.draft.cards[1].id == first
    publish(team.dee, overview)
    assertContains(opened(team.oli, url("show", overview)), "<bdi>Weekly &lt;b&gt;</bdi>")

    press(team.ana, "change_card", overview, first, do="remove")
    press(team.ana, "discard", overview)
    overview.refresh_from_db()
    assert overview.draft == overview.published
    press(team.ana, "unpublish", overview)
    press(team.ana, "delete", overview)
    assert not Dashboard.objects.exists()
    assert Event.objects.filter(action="dashboard.published").count() == 2


def test_others_read_but_cannot_change(team, overview):
    page = opened(team.oli, url("draft", overview))
    assertNotContains(page, "Add a card")
    assertNotContains(page, ">Publish<")
    refused = [press(team.oli, name, overview) for name in ("draft", "publish", "unpublish", "discard", "delete")]
    refused.append(press(team.oli, "change_card", overview, overview.draft.cards[0].id, do="remove"))
    refused += [client_of(team.oli).post(address, {"name": "Mine"}) for address in (LIST, f"{LIST}overview/")]
    assert {reply.status_code for reply in refused} == {403}
    assert Dashboard.objects.get().draft == overview.draft


def test_bad_cards_and_names_are_refused_and_say_why(team, overview):
    gross, undated = overview.draft.cards[0].metric, define(team, "Timeless", time_column=None)
    before = overview.draft
    for card, cause in (
        (("figure", gross), "has this card already"),
        (("breakdown", gross), "Choose the column"),
        (("trend", gross, "item"), "Only a breakdown"),
        (("breakdown", gross, "customer_ref"), "valid choice"),
        (("figure", undated), "valid choice"),
    ):
        assertContains(add_card(team.ana, overview, *card), cause)
    assert overview.draft == before
    assertContains(client_of(team.ana).post(LIST, {"name": "overview"}), "already has a dashboard")
    assertContains(client_of(team.ana).post(LIST, {"name": "Blank"}, follow=True), "No card yet")
    assert str(make_overview("sales", actor=team.dee)) == "Overview 2"


def test_a_column_flagged_later_is_neither_shown_nor_offered(team, overview):
    add_card(team.ana, overview, "breakdown", overview.draft.cards[0].metric, "item")
    item = next(row["Item"] for row in ROWS if row["Item"])
    assertContains(opened(team.ana, url("draft", overview)), item)
    flag_as_personal(team, "Item")
    page = opened(team.ana, url("draft", overview))
    assertContains(page, "holds personal data")
    assertNotContains(page, item)
    assertNotContains(page, '<option value="item"')
    assert item not in str(downloaded(team.ana, overview))
    publish(team.ana, overview)
    assert overview.published is None


def test_pending_stopped_retired_and_revoked_each_say_so(team, overview):
    client, address = client_of(team.ana), url("draft", overview)
    waiting = client.get(address)
    assertContains(waiting, ">pending<", count=len(overview.draft.cards))
    assertContains(waiting, "Waiting for a worker")
    assertContains(waiting, 'class="notice warning" role="alert"')  # none runs in these tests
    assert client.get(url("draft_csv", overview)).status_code == 409
    jobs.cancel(waiting.context["board"].unfinished.job, actor=team.ana)
    assertContains(client.get(address), "Try again", count=2)  # and in the notice for a server that is away
    client.post("/tables/sales/metrics/try-again/")
    assertNotContains(opened(team.ana, address), ">pending<")

    metric = table_metrics().catalog.current[overview.draft.cards[1].metric]
    assertContains(client.get(metric.get_absolute_url()), "Dashboards that show it")
    with edit_metrics("sales") as now:
        details = definitions.DefinitionDetails(metric.name, team.ana)
        proposal = definitions.propose(
            now, metric.key, metric.body, details, seen=1, reason="Unused.", retire=True, actor=team.ana
        )
    preview(table_metrics(), proposal)
    run_jobs()
    with edit_metrics("sales") as now:
        definitions.confirm(now, metric.key, seen=preview(now, proposal).fingerprint, actor=team.dee)
    assertContains(opened(team.ana, address), "Its metric has been retired")

    review.revoke("sales", digest=state_of("sales").digest, reason="The key is wrong.", actor=team.gil)
    assertContains(client.get(address), "No approval is in force")
    assertNotContains(client.get(address), "big-figure")
    assert client.get(url("draft_csv", overview)).status_code == 409


def test_the_csv_is_exact_and_runs_nothing(team):
    items = ("=cmd()", "@SUM(A1)", "<i>Tea</i>")
    lines = (f"S-{n:03},2024-0{1 + n % 2}-{1 + n % 27:02},{items[n % 3]},-{1 + n % 9}.50\n" for n in range(60))
    team.approve(team.upload(("Sale ID,Sale Date,Item,Total\n" + "".join(lines)).encode()))
    define(team, "+Refunds")
    dashboard = make_overview("sales", actor=team.ana)
    rows = downloaded(team.dee, dashboard)
    parts = {row["part"]: row["value"] for row in rows if row["card"] == "'+Refunds by item"}
    assert parts == {"'=cmd()": "-87.00", "'@SUM(A1)": "-107.00", "<i>Tea</i>": "-127.00", "Total": "-321.00"}
    months = [(row["part"], row["complete"]) for row in rows if row["card"].endswith("over time")]
    assert months == [("Jan 2024", "yes"), ("Feb 2024", "no"), ("Total", "no")]
    assert {(row["label"], row["snapshot"]) for row in rows} == {
        ("self_consistent", table_metrics().data.snapshot.fingerprint)
    }
    assertNotContains(opened(team.dee, url("draft", dashboard)), "<i>Tea")


def test_more_cards_take_no_more_queries(team, overview):
    def queries():
        opened(team.ana, url("draft", overview))
        client = client_of(team.ana)
        with CaptureQueriesContext(connection) as made:
            client.get(url("draft", overview))
        return len(made)

    few = queries()
    for name in ("min", "max", "count"):
        add_card(team.ana, overview, "breakdown", define(team, name, aggregation=name), "item")
    assert queries() == few
