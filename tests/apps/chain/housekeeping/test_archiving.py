import os
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone
from pytest_django.asserts import assertContains, assertNotContains

from apps.audit.models import Event
from apps.chain.services import answers, housekeeping, review, tables
from apps.core.errors import Conflict
from apps.exports.services import exporting
from apps.exports.services.repositories import repository_named
from apps.jobs.models import Job, State
from apps.sets.services import members
from apps.sources.connections import add_connection
from apps.sources.models import Schedule, Table
from apps.workflow.models import InboxItem
from apps.workflow.state import state_of
from tests.apps.builds.deploying import CSV
from tests.apps.calling import caller, send
from tests.apps.chain.review.stores import change_and_approve, cleared, respell
from tests.apps.routes.finding import pages, read
from tests.apps.routes.world import TABLE, arguments_for_routes
from tests.apps.team import client_of, run_jobs


def test_it_leaves_lists_and_inboxes_until_it_is_brought_back(team, shop, sales):
    ana, api = client_of(team.ana), caller(team.ana)
    answers.raise_by_hand(shop, text="Net of tax?", why="Totals.", owner="governance", actor=team.ana)
    lists = {
        "/": "/tables/shop/",
        "/inbox/": "/tables/shop/",
        "/api/v1/tables": '"shop"',
        reverse("sets:new_from_tables"): 'value="shop"',
        reverse("reuse:start", args=[sales]): 'value="shop"',
    }

    def where_listed():
        return {url for url, text in lists.items() if text in ana.get(url).text}

    waiting = list(InboxItem.objects.of(team.gil).filter(table=shop))
    assert waiting
    assert where_listed() == lists.keys()
    for _ in range(2):
        ana.post(reverse("housekeeping:archive", args=[shop]))
    assert where_listed() == set()
    assert not InboxItem.objects.of(team.gil).filter(table=shop)
    assertContains(ana.get("/"), "1 archived table")
    assertContains(ana.get("/", {"stage": "archived"}), "/tables/shop/")
    assert [row["id"] for row in api.get("/api/v1/tables?archived=true").json()["items"]] == [shop]
    for _ in range(2):
        assert api.post("/api/v1/tables/shop/bring-back").status_code == 200
    assert where_listed() == lists.keys()
    assert list(InboxItem.objects.of(team.gil).filter(table=shop)) == waiting
    logged = Event.objects.filter(action__in=["table.archived", "table.brought_back"])
    assert [event.action for event in logged] == ["table.archived", "table.brought_back"]


def test_it_takes_no_edit_and_no_data(team, shop):
    api = caller(team.ana)
    assert api.post("/api/v1/tables/shop/archive").status_code == 200
    reply = send(api, "PUT", "/tables/shop/map", api.get("/api/v1/tables/shop/map").json())
    assert (reply.status_code, "shop is archived" in reply.json()["detail"]) == (409, True)
    upload = {"table": shop, "mode": "append", "files": SimpleUploadedFile("next.csv", CSV.replace(b"S-", b"T-"))}
    assert api.post("/api/v1/uploads", upload).status_code == 409
    assert api.post("/api/v1/tables/shop/deliveries/1/take-back").status_code == 409
    for attempt in (
        lambda: tables.profile_again(shop, actor=team.ana),
        lambda: tables.set_schedule(shop, None, actor=team.ana),
        lambda: answers.raise_by_hand(shop, text="Net?", why="Totals.", owner="governance", actor=team.ana),
    ):
        with pytest.raises(Conflict, match="Bring it back"):
            attempt()


@pytest.mark.parametrize(
    ("page", "arguments", "control"),
    [
        ("steps:step", ["keep"], 'role="switch"'),
        ("history:revisions", [], "/undo/"),
        ("history:go_back", [1], "Apply the changes"),
        ("reuse:start", [], 'type="file"'),
    ],
)
def test_the_maps_pages_offer_no_edit(team, shop, page, arguments, control):
    team.edit(shop, lambda source_map: setattr(source_map.meta, "grain", "One sale."))
    ana, url = client_of(team.ana), reverse(page, args=[shop, *arguments])
    assertContains(ana.get(url), control)
    housekeeping.archive(shop, actor=team.ana)
    assertNotContains(ana.get(url), control)


def test_its_approval_stays_in_force_and_can_be_exported_revoked_and_its_data_destroyed(team, approved_shop, destroy):
    digest = state_of(approved_shop).digest
    housekeeping.archive(approved_shop, actor=team.ada)
    assert caller(team.ana).get("/api/v1/tables/shop/gate").json()["status"] == "CLEARED"
    exporting.request_export(approved_shop, repository_named("local"), actor=team.ana)
    run_jobs()
    review.revoke(approved_shop, digest=digest, reason="Wrong totals.", actor=team.oli)
    run_jobs()
    assert [one.state for one in state_of(approved_shop).table.exports.all()] == ["approved", "revoked"]
    destroy(approved_shop)
    assert state_of(approved_shop).is_destroyed


def test_a_waiting_review_is_withdrawn_but_not_by_a_token(team, shop):
    team.prepare(shop)
    team.submit(shop)
    assert caller(team.ana).post("/api/v1/tables/shop/archive").status_code == 403
    assertContains(client_of(team.ana).get(reverse("housekeeping:table", args=[shop])), "will be withdrawn")
    housekeeping.archive(shop, actor=team.ana)
    ending = state_of(shop).rounds.all[0].ending
    assert (ending.kind, ending.reason) == ("withdrawn", "The table was archived.")
    for submit in team.submit, team.submit_together:
        with pytest.raises(Conflict, match="is archived"):
            submit(shop)


def test_its_profile_is_cancelled_and_its_schedule_pauses(team, first_profile, warehouse):
    connection = add_connection("dw", warehouse.dsn(), actor=team.ada)
    Table.objects.update(connection=connection, delivery=None, schedule=Schedule.HOURLY)
    table_set = members.make_set("Shop", ["fresh"], actor=team.ana)
    housekeeping.archive("fresh", actor=team.ana)
    Job.objects.update(created_at=timezone.now() - timedelta(days=1))
    tables.profile_if_due("fresh")
    members.profile_the_rest(table_set.pk, actor=team.ana)
    profiles = Job.objects.filter(kind="profile").values_list("state", flat=True)
    assert list(profiles.all()) == [State.CANCELLED]
    assertContains(client_of(team.ana).get(table_set.get_absolute_url()), ">Archived</span>")
    assertNotContains(client_of(team.ana).get("/"), table_set.get_absolute_url())
    housekeeping.bring_back("fresh", actor=team.ana)
    tables.profile_if_due("fresh")
    assert list(profiles.all()) == [State.CANCELLED, State.QUEUED]


def test_tables_that_look_it_up_go_on(team, stores):
    team.approve_together("takings")
    housekeeping.archive("stores", actor=team.ana)
    assert cleared() == ["regions", "stores", "takings"]
    team.approve_together("refunds")
    change_and_approve(team, "regions", respell("currency", "EGP", "Pound"))
    assert cleared() == ["regions", "stores", "takings", "refunds"]
    assert not Job.objects.filter(state=State.FAILED)
    assertNotContains(client_of(team.ana).get("/"), "/tables/stores/")


@pytest.mark.lengthy
def test_every_page_of_an_archived_table_can_be_read(team, warehouse, settings, tmp_path):
    settings.SANDBOX_URL = os.environ["SESHAT_WEB_DATABASE_URL"]
    urls, client = pages(arguments_for_routes(team, warehouse, tmp_path / "maps")), client_of(team.max)
    housekeeping.archive(TABLE, actor=team.ana)
    run_jobs()
    own = [url for url in urls if f"/{TABLE}/" in url]
    assert [url for url in own if read(client, url).status_code in (409, 410) and "/source/new/" not in url] == []
    assert not Job.objects.filter(state=State.FAILED)
