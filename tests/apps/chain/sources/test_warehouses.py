import json
import uuid
from datetime import timedelta

import psycopg
import pytest
from django.db import connection as database
from django.db.models import F
from django.urls import reverse
from django.utils.html import escape
from pytest_django.asserts import assertContains, assertNotContains

from apps.chain.services import tables
from apps.chain.tasks import keep_up
from apps.jobs import runner, services
from apps.jobs.models import Job, State
from apps.sources.connections import add_connection
from apps.sources.models import Connection, Snapshot, Table
from apps.workflow.state import state_of
from tests.apps.team import client_of, run_jobs
from tests.warehouse import READER

PASSWORD = READER.split(":")[1]
NEW = "/sources/connections/new/"


@pytest.fixture
def schema(warehouse):
    """A schema of this test's own, with `sales` and `Odd.Name`."""
    name = f"s{uuid.uuid4().hex[:8]}"
    warehouse.sql(
        f"""CREATE SCHEMA {name}; GRANT USAGE ON SCHEMA {name} TO reader; SET search_path = {name};
        CREATE TABLE sales AS SELECT n AS sale_id, 'Item ' || n % 3 AS item, DATE '2024-01-01' + n AS sale_date,
            n * 1.25 AS amount FROM generate_series(1, 1200) n;
        CREATE VIEW "Odd.Name" AS SELECT 1 AS one; ANALYZE sales"""
    )
    yield name
    warehouse.sql(f"DROP SCHEMA {name} CASCADE")


@pytest.fixture
def shop(team, warehouse):
    return add_connection("shop", warehouse.dsn(), actor=team.ada)


@pytest.fixture
def live(team, shop, schema):
    tables.add_warehouse_table(shop, schema, "sales", actor=team.ana)
    run_jobs()
    return "sales"


def test_an_admin_adds_a_connection_and_never_sees_its_password_again(team, warehouse):
    form = {"name": "shop", "url": warehouse.dsn(), "max_reads": 2}
    assert client_of(team.ana).post(NEW, form).status_code == 403
    page = client_of(team.ada).post(NEW, form, follow=True)
    assertContains(page, "shop answers")
    assertNotContains(page, PASSWORD)
    assertNotContains(page, "can write")


@pytest.mark.parametrize("password", ["wrong-made-up", "wrong@made/up", "wrong?made=up"])
def test_a_refused_url_comes_back_without_its_password(team, warehouse, password):
    page = client_of(team.ada).post(NEW, {"name": "shop", "url": warehouse.dsn(f"reader:{password}"), "max_reads": 2})
    assertContains(page, 'role="alert"')
    assertContains(page, f'value="{warehouse.dsn("reader")}"')
    assertNotContains(page, "wrong")
    assert not Connection.objects.exists()


def test_a_change_is_stored_only_if_the_server_accepts_it(team, shop, warehouse):
    def change(**fields):
        return client_of(team.ada).post(shop.get_absolute_url(), {"max_reads": 5} | fields, follow=True)

    assertContains(change(tls="require"), "does not offer TLS")
    assertContains(change(password="wrong-made-up"), "refused the password")
    assertContains(change(url=warehouse.dsn("reader")), "wants a password")  # the stored one is not sent
    assert Connection.objects.values_list("tls", "max_reads").get() == ("", 2)
    assertContains(change(tls="disable"), "shop answers")
    assert Connection.objects.values_list("tls", "max_reads").get() == ("disable", 5)
    assertContains(change(url=warehouse.dsn("reader"), password=PASSWORD), "shop answers")
    assertContains(change(url=warehouse.owner), "can write to everything")


def test_testing_again_names_what_has_gone_wrong(team, warehouse):
    warehouse.sql("CREATE ROLE leaver LOGIN PASSWORD 'made-up-too'")
    gone = add_connection("gone", warehouse.dsn("leaver:made-up-too"), actor=team.ada)
    warehouse.sql("DROP ROLE leaver")
    assertContains(client_of(team.ada).post(reverse("sources:check", args=[gone.pk]), follow=True), "refused the")
    assertContains(client_of(team.ana).get(reverse("sources:browse", args=[gone.pk])), "refused the")
    assertContains(client_of(team.ana).get(reverse("sources:list")), "failed")


def test_only_an_unused_connection_can_be_removed(team, shop, live, warehouse):
    spare = add_connection("spare", warehouse.dsn(), actor=team.ada)
    assert client_of(team.ana).post(reverse("sources:remove", args=[spare.pk])).status_code == 403
    assert client_of(team.ada).post(reverse("sources:remove", args=[shop.pk])).status_code == 409
    client_of(team.ada).post(reverse("sources:remove", args=[spare.pk]))
    assert list(Connection.objects.all()) == [shop]


def test_an_analyst_searches_a_warehouse_and_adds_several_tables(team, shop, schema):
    ana, url = client_of(team.ana), reverse("sources:browse", args=[shop.pk])
    found = ana.get(url, {"schema": schema, "q": "SAL"})
    assertContains(found, "1,200")
    assertNotContains(found, "Odd.Name")
    assertContains(ana.post(url, {"tables": json.dumps([schema, "absent"])}), "Choose at least one table")
    ana.post(url, {"tables": [json.dumps([schema, name]) for name in ("sales", "Odd.Name")]})
    run_jobs()
    assert [state_of(table.pk).profile.row_count for table in Table.objects.all()] == [1, 1200]
    assertContains(ana.get(url), "here as sales")


def test_a_table_that_the_role_may_not_read_says_so(team, shop, schema, warehouse):
    ana, url = client_of(team.ana), reverse("sources:browse", args=[shop.pk])
    assertNotContains(ana.get(url, {"schema": schema}), "the role may not read it")
    warehouse.sql(f'REVOKE SELECT ON {schema}."Odd.Name" FROM reader')
    assertContains(ana.get(url, {"schema": schema}), "the role may not read it", count=1)


def test_ticks_outlast_a_search_and_a_search_adds_nothing(team, shop, schema):
    ana, url = client_of(team.ana), reverse("sources:browse", args=[shop.pk])
    odd = json.dumps([schema, "Odd.Name"])
    found = ana.post(url, {"tables": odd, "schema": schema, "q": "SAL", "page": "1"})
    assertContains(found, f'<input type="checkbox" name="tables" value="{escape(odd)}" checked>', html=True)
    assertContains(found, "1,200")
    assert not Table.objects.exists()


def test_a_table_whose_first_profile_failed_can_be_pointed_elsewhere(team, shop, schema):
    ana = client_of(team.ana)
    tables.add_warehouse_table(shop, schema, "sale", actor=team.ana)
    run_jobs()
    assertContains(ana.get(reverse("sources:table", args=["sale"])), f"Did you mean {schema}.sales?")
    ana.post(reverse("sources:pick", args=["sale", shop.pk]), {"tables": json.dumps([schema, "sales"])})
    run_jobs()
    assert state_of("sale").profile.row_count == 1200


def test_profiling_again_shows_drift_and_warns_of_row_security(team, live, schema, warehouse):
    warehouse.sql(
        f"""ALTER TABLE {schema}.sales DROP item, ENABLE ROW LEVEL SECURITY;
        CREATE POLICY few ON {schema}.sales USING (sale_id <= 100)"""
    )
    ana = client_of(team.ana)
    assert client_of(team.gil).post(reverse("sources:profile_again", args=[live])).status_code == 403
    ana.post(reverse("sources:profile_again", args=[live]))
    run_jobs()
    page = ana.get(reverse("sources:table", args=[live]))
    assertContains(page, "item is gone.")
    assertContains(page, "from 1,200 rows to 100")
    assertContains(ana.get(reverse("profile:overview", args=[live])), "Row security is on")
    assertNotContains(client_of(team.gil).get(reverse("sources:table", args=[live])), "Profile again")


def test_profiling_again_keeps_what_people_decided(team, live, schema, warehouse):
    team.edit(live, lambda source_map: setattr(source_map.meta, "grain", "One made-up sale"))
    warehouse.sql(f"ALTER TABLE {schema}.sales ADD till text DEFAULT 'A'")
    tables.profile_again(live, actor=team.ana)
    run_jobs()
    draft = state_of(live).draft
    assert (draft.source_map.meta.grain, draft.source_map.columns[-1].source_name) == ("One made-up sale", "till")
    assert draft.decisions


def test_a_schedule_profiles_once_in_each_period(team, live):
    profiles = Job.objects.filter(kind="profile")
    client_of(team.ana).post(reverse("sources:schedule", args=[live]), {"schedule": 24})
    keep_up()
    assert profiles.count() == 1
    profiles.update(created_at=F("created_at") - timedelta(hours=25))
    keep_up()
    run_jobs()
    keep_up()
    assert profiles.count() == 2
    assertContains(client_of(team.ana).get(reverse("sources:table", args=[live])), "on the schedule")


def test_a_replaced_snapshot_expires_unless_it_was_submitted(team, live, django_capture_on_commit_callbacks):
    team.approve(live)
    for _ in range(2):
        tables.profile_again(live, actor=team.ana)
        run_jobs()
    keep_up()
    assert not any(one.is_gone for one in Snapshot.objects.all())
    Snapshot.objects.update(created_at=F("created_at") - timedelta(days=2))
    with django_capture_on_commit_callbacks(execute=True):
        keep_up()
    snapshots = Snapshot.objects.order_by("created_at")
    assert [(one.is_gone, one.path.exists()) for one in snapshots] == [(False, True), (True, False), (False, True)]
    assertContains(client_of(team.ana).get(reverse("sources:table", args=[live])), "rows expired")


def test_reads_over_the_cap_wait_and_are_sent_on_when_a_slot_frees(team, shop, schema, monkeypatch):
    Connection.objects.update(max_reads=1)
    first, second = (tables.add_warehouse_table(shop, schema, name, actor=team.ana) for name in ("sales", "Odd.Name"))
    sent = []
    monkeypatch.setattr(services, "send", sent.append)
    with psycopg.connect(**database.get_connection_params() | {"cursor_factory": None}) as other_worker:
        other_worker.execute("SELECT pg_advisory_lock(%s::integer, 0)", [shop.pk])
        runner.run(second.pk)
        other_worker.execute("SELECT pg_advisory_unlock_all()")
    second.refresh_from_db()
    assert (second.state, second.stage[:16]) == (State.QUEUED, "Waiting its turn")
    runner.run(first.pk)
    assert sent == [second]
    with database.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM pg_locks WHERE objsubid = 2 AND pid = pg_backend_pid()")
        assert cursor.fetchone() == (0,)
