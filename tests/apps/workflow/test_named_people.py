import json
import os
from datetime import timedelta
from itertools import pairwise

import pytest
from django.urls import reverse
from django.utils import timezone
from pytest_django.asserts import assertContains, assertNotContains

from apps.accounts.tokens import create_token
from apps.audit.models import Event
from apps.builds.models import Checkpoint
from apps.builds.services import checkpoints, reconciling, rehearsals
from apps.chain.services import answers, tables
from apps.changes.people import name_of
from apps.core.errors import Conflict, Forbidden, Invalid
from apps.jobs import health
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.mapping import team_defaults
from apps.metrics.services import definitions, editing
from apps.metrics.services.definitions import define_metric
from apps.sources import connections
from apps.sources.models import Connection, Delivery, Snapshot, Table
from apps.workflow.models import InboxItem
from apps.workflow.state import state_of
from seshat_engine.maps.chain import STEPS
from seshat_engine.metrics.definitions import MeasureTerm, MetricFormula
from tests.apps.builds.deploying import CSV, finished
from tests.apps.changes.asking import Visitor
from tests.apps.routes.access import API, PAGES
from tests.apps.routes.finding import routes
from tests.apps.routes.world import TABLE, arguments_for_routes
from tests.apps.team import client_of, run_jobs

ABOUT_A_TABLE = {"set_id", "table_id", "job_id", "metric_id", "delivery_id", "sitting_id"}
ABOUT_SOMETHING_ELSE = {
    "connection_id",
    "repository_id",
    "person_id",
    "token_id",
    "invitation_id",
    "secret",
    "uidb64",
    "limited_id",  # open to every admin, who can mend a limit there
    "slug",
}


@pytest.fixture
def vault(team, warehouse):
    """A connection for Ana and Gil only."""
    connection = connections.add_connection("vault", warehouse.dsn(), actor=team.ada)
    form = {"people": [team.ana.pk, team.gil.pk]}
    client_of(team.ada).post(reverse("sources:limit", args=[connection.pk]), form)
    return connection


@pytest.fixture
def wages(team, vault):
    """Its first rows came from that connection, which is all that it takes."""
    team.upload(CSV, "wages")
    Snapshot.objects.filter(table="wages").update(connection=vault)
    return "wages"


def name(team, vault, *people):
    connections.limit_to(vault, people, actor=team.ada)
    run_jobs()


def inbox(person):
    return " ".join(item.text for item in InboxItem.objects.of(person))


@pytest.mark.lengthy
def test_every_address_of_a_limited_table_is_closed_to_others(team, vault, warehouse, settings, tmp_path):
    settings.SANDBOX_URL = os.environ["SESHAT_WEB_DATABASE_URL"]
    arguments = arguments_for_routes(team, warehouse, tmp_path / "maps")
    Table.objects.update(connection=vault, delivery=None)
    Delivery.objects.update(meant_for=TABLE)
    client, bearer = (
        client_of(team.max),
        {"Authorization": f"Bearer {create_token(team.max, name='CI', actor=team.max)}"},
    )
    for route in routes():
        if not ABOUT_A_TABLE & set(route.parameters):
            assert not route.parameters or ABOUT_SOMETHING_ELSE & set(route.parameters), route
            continue
        access = (API if route.is_api else PAGES)[route.key]
        for method in (one for one in ("get", "post", "put") if getattr(access, one)):
            for headers in [{}, bearer] if route.is_api else [{}]:
                reply = getattr(client, method)(route.url(arguments), headers=headers)
                assert (reply.status_code, b"limited to named people" in reply.content) == (403, True), route
    assert client_of(team.gil).get(reverse("table", args=[TABLE])).status_code == 200


def test_no_list_shows_a_limited_table_or_its_connection_to_others(team, wages, sales):
    team.max.roles.remove("admin")
    team.max.save()
    lists = {"wages": ["/", "/api/v1/tables", reverse("home:audit"), reverse("reuse:start", args=[sales])]}
    lists["vault"] = [reverse("sources:list"), reverse("sources:add"), "/api/v1/connections", reverse("home:audit")]
    for word, urls in lists.items():
        for url in urls:
            assertContains(client_of(team.ana).get(url), word)
            assertNotContains(client_of(team.max).get(url), word)
    jobs.stop(jobs.enqueue("profile", table_id=wages, actor=None))
    for search in "wages", "profile cancelled":
        pages = [client_of(one).get(reverse("home:audit"), {"search": search}) for one in (team.ana, team.max)]
        assert [bool(page.context["lines"]) for page in pages] == [True, False]
    answers.raise_by_hand(wages, text="Net of tax?", why="Totals.", owner="governance", actor=team.ana)
    assert InboxItem.objects.of(team.gil).filter(table=wages).exists()
    assert not any(InboxItem.objects.of(one).filter(table=wages) for one in (team.max, team.oli, team.dee))


def test_the_exported_log_withholds_its_events_and_still_forms_a_chain(team, wages):
    text = client_of(team.oli).get(reverse("home:audit_export")).getvalue().decode()
    lines = [json.loads(line) for line in text.splitlines()]
    assert "wages" not in text
    assert len(lines) == Event.objects.count()
    assert all(before["hash"] == after["previous_hash"] for before, after in pairwise(lines))
    assert b"wages" in client_of(team.gil).get(reverse("home:audit_export")).getvalue()


def test_others_cannot_read_through_the_connection(team, vault, wages, sales):
    team.approve(sales)
    for attempt in (
        lambda: tables.add_warehouse_table(vault, "bronze", "wages", actor=team.max),
        lambda: tables.read_from_warehouse(sales, vault, "bronze", "wages", actor=team.max),
        lambda: checkpoints.look_for_collisions(sales, vault, actor=team.max),
        lambda: reconciling.reconcile(sales, vault, actor=team.max),
    ):
        with pytest.raises(Forbidden, match="limited to named people"):
            attempt()
    client = client_of(team.max)
    assert client.get(reverse("sources:browse", args=[vault.pk])).status_code == 403
    assertNotContains(client.get(reverse("reuse:table", args=[sales]), {"other": wages}), "Start from wages")


def test_a_reviewer_must_be_one_of_the_named(team, vault, wages):
    team.prepare(wages)
    with pytest.raises(Invalid, match="not among the people who may open this table"):
        team.submit(wages, team.oli)
    assert set(state_of(wages).table.readers) == {team.ana, team.gil}


def test_with_nobody_named_it_is_open_again_and_both_changes_are_logged(team, vault, wages):
    client_of(team.ada).post(reverse("sources:limit", args=[vault.pk]))
    assert client_of(team.oli).get(reverse("table", args=[wages])).status_code == 200
    assert list(Connection.objects.open_to(team.oli)) == [vault]
    logged = Event.objects.filter(subject=vault.audit_name).values_list("action", "details__people")
    assert list(logged)[1:] == [("connection.limited", ["ana", "gil"]), ("connection.opened", [])]


def test_nothing_of_it_shows_on_an_open_table(team, vault, wages, sales):
    team.edit(wages)
    default = team_defaults.save(state_of(wages).draft, 4, "Pay columns", actor=team.ana)
    shared = [state_of(sales).draft.source_map.gold_star.dimensions[0].name.removeprefix("gold.")]
    Checkpoint.objects.create(table_id=wages, options={"shared": shared}, covers=[], decided_by=team.ana)
    team.approve(sales)
    ana, outsider = client_of(team.ana), client_of(team.max)
    for url, word in (
        (reverse("reuse:start", args=[sales]), "Pay columns"),
        (reverse("steps:step", args=[sales, STEPS[3].slug]), "Pay columns"),
        (reverse("about:table", args=[sales]), "wages"),
    ):
        assertContains(ana.get(url), word)
        assertNotContains(outsider.get(url), word)
    assert outsider.get(reverse("reuse:default", args=[sales, default.pk])).status_code == 403
    assert outsider.post(reverse("reuse:retire_default", args=[sales, default.pk])).status_code == 403
    with pytest.raises(Conflict, match="is taken"):
        team_defaults.save(state_of(sales).draft, 4, "Pay columns", actor=team.max)


def test_a_job_does_not_read_the_connection_for_someone_else(team, vault, sales, settings):
    settings.SANDBOX_URL = os.environ["SESHAT_WEB_DATABASE_URL"]
    team.approve(sales)
    finished(checkpoints.look_for_collisions(sales, vault, actor=team.ana))
    answers.raise_by_hand(sales, text="Net of tax?", why="Totals.", owner="data_owner", actor=team.ana)
    team.approve(sales)
    assert "limited to named people" in finished(rehearsals.rehearse(sales, actor=team.max)).error


def test_questions_and_reviews_do_not_wait_for_someone_who_is_shut_out(team, vault, wages):
    name(team, vault, team.ana, team.gil, team.oli)
    team.prepare(wages)
    question = str(answers.raise_by_hand(wages, text="Net of tax?", why="Totals.", owner="governance", actor=team.ana))
    answers.assign(wages, question, team.oli, actor=team.ana)
    assert "Net of tax?" not in inbox(team.gil)
    name(team, vault, team.ana, team.gil)
    assert "Net of tax?" in inbox(team.gil)
    name(team, vault, team.ana)
    assert "A question needs the governance role" in inbox(team.ana)

    name(team, vault, team.ana, team.gil, team.oli)
    team.answer_all(wages)
    team.submit(wages, team.oli)
    name(team, vault, team.max, team.gil)  # nor is its owner named any more
    assert f"{team.oli} is not among the people who may open this table. Hand the review" in inbox(team.max)


def test_metrics_and_the_change_desk_do_not_either(team, vault, wages):
    team.approve(wages)
    formula, details = (
        MetricFormula(top=MeasureTerm(aggregation="sum", column="total")),
        definitions.DefinitionDetails("Pay", team.dee),
    )
    with pytest.raises(Invalid, match="not among the people who may open this table"):
        define_metric(wages, formula, details, actor=team.ana)
    gil = Visitor(team.gil, wages)
    assertNotContains(gil.see("topic", "people"), name_of(team.dee))

    name(team, vault, team.ana, team.gil, team.dee)
    metric = define_metric(wages, formula, details, actor=team.ana)
    with editing.edit_metrics(wages) as table_metrics:
        handed = definitions.DefinitionDetails("Pay", team.ana)
        proposal = definitions.propose(
            table_metrics, metric.key, metric.body, handed, seen=1, reason="", actor=team.ana
        )
    gil.edit_contract(owner=name_of(team.dee))
    gil.fill("request", reason="Payroll needs it.")
    assert inbox(team.gil) == ""

    name(team, vault, team.ana, team.gil)
    assert "proposes a change to the metric Pay" in inbox(team.gil)
    assert f"The desk waits for {name_of(team.dee)}, who cannot open it" in inbox(team.gil)
    with editing.edit_metrics(wages) as table_metrics:
        assert definitions.may_confirm(table_metrics.catalog, proposal, team.gil)


def test_a_waiting_job_links_only_to_the_blockers_that_its_reader_may_see(team, wages, monkeypatch):
    monkeypatch.setattr(health, "outage", lambda queue: "")  # this test has no worker
    long_ago = timezone.now() - timedelta(minutes=10)
    Job.objects.update(moved_at=long_ago, finished_at=long_ago)
    blocker = Job.objects.create(kind="profile", queue="long", table_id=wages, state="running", moved_at=long_ago)
    waiting = Job.objects.create(kind="inboxes", queue="long", created_at=long_ago)
    named, other = (client_of(person).get(f"/jobs/{waiting.pk}/") for person in (team.ana, team.max))
    assertContains(named, f'href="/jobs/{blocker.pk}/">See profile of wages')
    assertContains(other, "held by 1 job")
    assertNotContains(other, wages)
    assertNotContains(other, str(blocker.pk))
