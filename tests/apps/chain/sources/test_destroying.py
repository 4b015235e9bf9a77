import os
import re
from argparse import Namespace
from datetime import timedelta

import pytest
from django.db import connection
from django.urls import reverse
from django.utils import timezone
from pytest_django.asserts import assertContains, assertNotContains

from apps.audit.models import Event
from apps.audit.services import first_broken_event
from apps.builds.build import build_of
from apps.builds.services import rehearsals
from apps.chain.pages.steps.ledger import Ledger
from apps.chain.services import delivering, review, tables
from apps.chain.tasks import keep_up
from apps.core.errors import Conflict, Gone
from apps.jobs.models import Job, State
from apps.sources import deliveries
from apps.sources.connections import add_connection
from apps.sources.models import Schedule, Snapshot, Upload
from apps.sources.upload_handler import ReceivedFile
from apps.workflow.state import state_of
from seshat_engine.maps.document import Remap
from seshat_web.cli import verify
from tests.apps.builds.deploying import CSV, clone, export
from tests.apps.routes.access import API, PAGES
from tests.apps.routes.finding import routes
from tests.apps.routes.world import TABLE, arguments_for_routes
from tests.apps.team import client_of, run_jobs

# What is nothing but rows. Every other page has to go on working.
ROWS_ONLY = {
    "feeds:rows",
    "profile:rows",
    "steps:rows",
    "steps:sample",
    "steps:value_table",
    "builds:rows",
    "builds:receipt",
}


def give_new_data(team, table_id):
    file = ReceivedFile.of("new.csv", [CSV])
    job = delivering.confirm(
        table_id, deliveries.receive([file], actor=team.ana, meant_for=state_of(table_id).table), actor=team.ana
    )
    file.close()
    return job


def test_an_upload_goes_with_every_reading_and_snapshot_of_it(team, sales, destroy):
    again = deliveries.reopen(state_of(sales).table, actor=team.ana)
    delivering.confirm(sales, again, actor=team.ana)
    run_jobs()
    unconfirmed = deliveries.reopen(state_of(sales).table, actor=team.ana)
    stored = [*Upload.objects.all(), *Snapshot.objects.all()]
    assert [one.path.exists() for one in stored] == [True] * 5

    assertContains(destroy(sales), "data destroyed")
    for one in [*Upload.objects.all(), *Snapshot.objects.all()]:
        assert (one.locked_key, one.path.exists()) == ("", False)
        with pytest.raises(Gone, match="Data destroyed"):
            one.open()
    assertContains(client_of(team.ana).get(unconfirmed.get_absolute_url()), "Data destroyed", status_code=410)
    event = Event.objects.get(action="data.destroyed")
    assert (event.actor, event.details["reason"], len(event.details["snapshots"])) == ("oli", "Erasure request", 2)
    assert first_broken_event() is None


@pytest.mark.parametrize(
    ("typed", "says"),
    [({"table_id": "sale"}, "id is sales"), ({"copies": []}, "Choose what"), ({"copies": "other"}, "gone already")],
)
def test_a_slip_destroys_nothing(sales, destroy, typed, says):
    assertContains(destroy(sales, **typed), says)
    assert state_of(sales).draft.run.snapshot.path.exists()


def test_only_the_chosen_copy_goes(team, sales, destroy):
    first = state_of(sales).draft.run.snapshot
    give_new_data(team, sales)
    run_jobs()
    destroy(sales, copies=str(first.delivery_id))
    assert [one.is_gone for one in Snapshot.objects.order_by("created_at")] == [True, False]
    assertNotContains(client_of(team.ana).get(reverse("profile:overview", args=[sales])), "Data destroyed")


def test_a_profile_under_way_does_not_bring_the_rows_back(team, sales, destroy):
    job = give_new_data(team, sales)
    destroy(sales)
    run_jobs()
    assert Job.objects.get(pk=job.pk).state == State.CANCELLED
    assert Snapshot.objects.count() == 1


def test_a_map_is_not_submitted_on_destroyed_data(team, sales, destroy):
    team.prepare(sales)
    destroy(sales)
    with pytest.raises(Conflict, match="Data destroyed"):
        team.submit(sales)
    assert [entry.url for entry in Ledger(state_of(sales)).blockers] == [reverse("sources:table", args=[sales])]


def test_the_signed_files_are_the_same_afterwards(team, sales, destroy, tmp_path):
    team.approve(sales)
    digest, url, ana = state_of(sales).digest, reverse("exports:zip", args=[sales]), client_of(team.ana)
    before = ana.post(url).getvalue()
    destroy(sales)
    assert state_of(sales).is_cleared
    assert state_of(sales).digest == digest
    assert before.startswith(b"PK")
    assert ana.post(url).getvalue() == before
    assertContains(ana.get(reverse("home")), "Data destroyed.")
    assert export(team, sales).state == State.DONE
    assert verify.run(Namespace(repository=clone(tmp_path / "maps"), key=[])) == 0


def test_only_what_the_map_names_is_left_in_the_database(team, destroy):
    team.upload(CSV, TABLE)
    remap = Remap.model_validate({"from": "Cofee", "to": "Coffee"})
    team.edit(TABLE, lambda source_map: setattr(source_map.column("Item"), "value_map", [remap]))
    team.approve(TABLE)
    destroy(TABLE)
    with connection.cursor() as cursor:
        every_row = " UNION ALL ".join(
            f"SELECT t::text FROM {name} t" for name in connection.introspection.table_names()
        )
        cursor.execute(every_row)
        stored = " ".join(row for (row,) in cursor.fetchall())
    assert set(re.findall(r"S-0\d\d|real\.person|Bread|Cofee", stored)) == {"Cofee"}


def test_a_schedule_reads_the_warehouse_again(team, warehouse, destroy):
    warehouse.sql("CREATE TABLE bronze.erased AS SELECT id, id % 3 AS shop FROM generate_series(1, 20) id")
    tables.add_warehouse_table(
        add_connection("dw", warehouse.dsn(), actor=team.ada), "bronze", "erased", actor=team.ana
    )
    run_jobs()
    tables.set_schedule("erased", Schedule.HOURLY, actor=team.ana)
    destroy("erased")
    assert state_of("erased").is_destroyed
    Job.objects.update(created_at=timezone.now() - timedelta(hours=2))
    keep_up()
    run_jobs()
    assert client_of(team.ana).get(reverse("steps:sample", args=["erased"])).status_code == 200
    assert not state_of("erased").is_destroyed
    warehouse.sql("DROP TABLE bronze.erased")


def test_a_rehearsal_no_longer_counts_and_another_says_why_it_cannot_run(team, sales, destroy, settings):
    settings.SANDBOX_URL = os.environ["SESHAT_WEB_DATABASE_URL"]
    team.approve(sales)
    rehearsals.rehearse(sales, actor=team.ana)
    run_jobs()
    assert build_of(state_of(sales)).rehearsal.state == "passed"
    destroy(sales)
    assert build_of(state_of(sales)).rehearsal is None
    job = rehearsals.rehearse(sales, actor=team.ana)
    run_jobs()
    assert Job.objects.get(pk=job.pk).error.startswith("Data destroyed")


@pytest.mark.lengthy
def test_every_page_outlives_the_data_and_new_data_brings_all_back(team, warehouse, destroy, settings, tmp_path):
    settings.SANDBOX_URL = os.environ["SESHAT_WEB_DATABASE_URL"]
    arguments = arguments_for_routes(team, warehouse, tmp_path / "maps")
    client = client_of(team.max)
    readable = [one for one in routes() if (API if one.is_api else PAGES)[one.key].get and "table_id" in one.parameters]

    def gone():
        replies = {route.name: client.get(route.url(arguments)) for route in readable}
        for reply in replies.values():
            assert reply.status_code != 410 or b"Data destroyed" in reply.content
        return {name for name, reply in replies.items() if reply.status_code == 410}

    assert gone() == set()
    destroy(TABLE, copies=str(state_of(TABLE).table.delivery_id))
    assert gone() == ROWS_ONLY
    for page in "table", "builds:receipts", "builds:tests", "metrics:list", "profile:overview":
        assertContains(client.get(reverse(page, args=[TABLE])), "ata destroyed")
    assertNotContains(client.get(reverse("metrics:list", args=[TABLE])), "cannot be worked out")
    assertContains(client.get(reverse("builds:overview", args=[TABLE])), "Data destroyed:", count=1)
    assertContains(client.get(reverse("steps:sample", args=[TABLE])), f"Back to {TABLE}", status_code=410)

    give_new_data(team, TABLE)
    run_jobs()
    rounds = state_of(TABLE).rounds
    review.withdraw(TABLE, digest=rounds.pending.submission.digest, actor=team.ana)
    review.revoke(TABLE, digest=rounds.in_force.submission.digest, reason="Its rows are gone.", actor=team.gil)
    team.approve(TABLE)
    rehearsals.rehearse(TABLE, actor=team.ana)
    run_jobs()
    assert build_of(state_of(TABLE)).rehearsal.state == "passed"
    assert gone() == {"builds:receipt"}  # the old one
