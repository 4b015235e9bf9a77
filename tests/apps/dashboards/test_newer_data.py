"""Data that arrives after the approval, and is not what the map was approved for."""

from datetime import timedelta

from django.db.models import F
from pytest_django.asserts import assertContains, assertNotContains

from apps.chain.tasks import keep_up
from apps.metrics.models import Purpose, Trial
from apps.sources.destruction import copies_of
from apps.sources.models import Snapshot
from apps.workflow.state import state_of
from tests.apps.changes.asking import Visitor
from tests.apps.dashboards.using import add_card, downloaded, opened, publish, url
from tests.apps.metrics.reading import (
    METRICS,
    ROWS,
    deliver,
    from_api,
    give,
    in_dollars,
    settled,
    table_metrics,
    total,
    without,
)
from tests.apps.team import client_of

DOES_NOT_RUN = "The approved map does not run on the newest data"
FIRST = next(row for row in ROWS if row["Total"])
LAST_GOOD = total(lambda row: row != FIRST)


def without_the_first_sale(row):
    return None if row == FIRST else row


def test_every_number_is_from_the_last_data_on_which_the_map_ran_and_says_so(team, overview):
    gross = table_metrics().catalog.current[overview.draft.cards[0].metric]
    Purpose.objects.create(table_id="sales", position=1, text="What did we sell?", metric_id=gross.key)
    publish(team.dee, overview)
    deliver(team, without_the_first_sale)
    good = table_metrics().data.snapshot.fingerprint
    deliver(team, in_dollars)
    deliver(team, rows=[*ROWS, FIRST | {"Total": "1.00"}])  # the key repeats
    deliver(team, in_dollars)

    receipt = give(team.dee, gross, figure=str(LAST_GOOD)).url
    pages = [url("show", overview), url("draft", overview), METRICS, gross.get_absolute_url(), receipt]
    for address in (*pages, f"{METRICS}ask/?metric={gross.key}", "/tables/sales/", "/tables/sales/questions/"):
        text = settled(team.oli, address).text
        assert text.index(DOES_NOT_RUN) < text.index(f"{LAST_GOOD:,}"), address
        assert "does not fit numeric" in text
        assert "-100.0%" not in text
    lines = downloaded(team.oli, overview)
    assert lines[0]["value"] == str(LAST_GOOD)
    assert {(line["snapshot"], line["warning"].startswith(DOES_NOT_RUN)) for line in lines} == {(good, True)}
    found = from_api(team.oli, gross.key)
    assert (found["total"], found["snapshot"], DOES_NOT_RUN in found["warning"]) == (str(LAST_GOOD), good, True)
    assert found["newest_snapshot"] == state_of("sales").draft.run.snapshot.fingerprint

    [gap] = [one for one in Visitor(team.oli, "sales").packet.gaps if one.kind == "map_does_not_run"]
    assert "does not fit numeric" in gap.message

    deliver(team)
    assertNotContains(opened(team.oli, url("show", overview)), "does not run")
    assert [from_api(team.oli, gross.key)[name] for name in ("total", "warning")] == [str(total()), ""]


def test_a_question_with_no_metric_gets_no_total_from_a_dry_run_whose_cast_fails(team, approved):
    Purpose.objects.create(table_id="sales", position=1, text="What did we sell?", column="total")
    assertContains(client_of(team.oli).get("/tables/sales/"), f"<b>{total():,}</b>")
    deliver(team, in_dollars)
    assertContains(client_of(team.oli).get("/tables/sales/"), "There is no total of total")


def test_data_that_nobody_has_tried_yet_gives_no_number(team, overview):
    deliver(team, in_dollars)
    Trial.objects.all().delete()  # as after an upgrade
    assertContains(client_of(team.oli).get(url("draft", overview)), ">pending<", count=len(overview.draft.cards))
    assertContains(opened(team.oli, url("draft", overview)), f"{total():,}")


def test_with_the_earlier_data_destroyed_there_is_no_number(team, overview, destroy):
    deliver(team, in_dollars)
    destroy("sales", copies=copies_of(state_of("sales").table)[-1].id)
    page = opened(team.oli, url("draft", overview))
    assertContains(page, "so there are no numbers")
    assertNotContains(page, "big-figure")
    assert {line["value"] for line in downloaded(team.oli, overview)} == {""}
    assert DOES_NOT_RUN in from_api(team.oli, overview.draft.cards[0].metric)["detail"]


def test_the_last_good_snapshot_does_not_expire_while_it_stands_in(team, overview):
    def is_kept_two_days_on():
        Snapshot.objects.update(delivery=None, created_at=F("created_at") - timedelta(2))  # as from a warehouse
        keep_up()
        return not Snapshot.objects.get(pk=good.pk).is_gone

    deliver(team, without_the_first_sale)
    good = table_metrics().data.snapshot
    deliver(team, in_dollars)
    assert is_kept_two_days_on()
    deliver(team)
    assert not is_kept_two_days_on()


def test_a_missing_column_fails_only_the_cards_that_use_it(team, overview):
    add_card(team.ana, overview, "breakdown", overview.draft.cards[0].metric, "item")
    publish(team.ana, overview)
    lineage = Visitor(team.oli, "sales").desk.facts.lineage
    assert "dashboard.Overview" in [node.id for node in lineage.downstream(["source.Item"])]
    deliver(team, lambda row: row != FIRST and without("Item")(row))
    page = opened(team.oli, url("draft", overview))
    tiles = page.context["board"].tiles
    assert {tile.card.by: tile.answer.error for tile in tiles if not tile.answer.result} == {
        "item": 'This needs item, and the data has no column "Item".'
    }
    assert (tiles[0].answer.result.total.value, tiles[0].label_status.label) == (LAST_GOOD, "draft")
    assertContains(page, "The newest data has no column &quot;Item&quot;")
