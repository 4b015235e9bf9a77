"""Which tables a set has, how their work shows, and who may see it."""

import json

import pytest
from django.urls import reverse

from apps.chain.services import tables
from apps.core.errors import Forbidden, Invalid
from apps.jobs.models import Job
from apps.sets.models import TableSet
from apps.sets.services import members, proving, searching
from apps.sources.connections import add_connection, limit_to
from apps.sources.models import Table
from seshat_engine.errors import SourceUnavailable
from tests.apps.sets.shop import FILES, RELATIONSHIPS, confirm, labels, send
from tests.apps.team import client_of, run_jobs

DECLARED = "crates.put_on > racks.n"


@pytest.fixture
def depot(team, warehouse):
    """A connection with a made-up schema, whose one foreign key nothing but its declaration gives away."""
    warehouse.sql("""
        CREATE SCHEMA depot; GRANT USAGE ON SCHEMA depot TO reader;
        CREATE TABLE depot."Racks" (n int PRIMARY KEY); INSERT INTO depot."Racks" SELECT generate_series(1, 9);
        CREATE TABLE depot.crates (code text, put_on int REFERENCES depot."Racks");
        INSERT INTO depot.crates SELECT 'K' || n, 1 + n % 2 FROM generate_series(1, 40) n;
        CREATE TABLE depot.notes (note text); ANALYZE depot.crates
    """)
    yield add_connection("dw", warehouse.dsn(), actor=team.ada)
    warehouse.sql("DROP SCHEMA depot CASCADE")


def test_a_schema_becomes_a_set_with_its_declared_keys_and_the_tables_that_were_here(team, depot, monkeypatch):
    ana, url = client_of(team.ana), reverse("sets:new_from_schema", args=[depot.pk]) + "?schema=depot"
    tables.add_warehouse_table(depot, "depot", "Racks", actor=team.ana)
    run_jobs()
    page = ana.get(url)
    assert (len(page.context["picked"]), "here as racks" in page.text) == (3, True)
    assert '<td class="end">40</td>' in page.text
    assert "Tick at least one table" in ana.post(url).text
    assert not TableSet.objects.exists()
    ana.post(url, {"tables": [json.dumps(["depot", name]) for name in ("Racks", "crates")]})
    run_jobs()
    table_set = TableSet.objects.get(name="depot")
    assert (labels(table_set), Table.objects.get(pk="racks").profile_runs.count()) == ([DECLARED], 1)
    assert "The database declares it." in ana.get(table_set.get_absolute_url()).text

    def is_down(*_):
        raise SourceUnavailable("The server does not answer.")

    monkeypatch.setattr(proving, "declared_keys", is_down)
    searching.search_again(table_set.pk, actor=team.ana)
    run_jobs()
    assert labels(table_set) == [DECLARED]
    assert "The foreign keys of depot were not read" in ana.get(table_set.get_absolute_url()).text


def test_a_set_with_a_closed_table_shows_nothing_of_it(team, depot):
    table_set = members.make_set("Stores", [team.upload(FILES["products"], "products")], actor=team.ana)
    members.add_from_schema(table_set.pk, depot, "depot", ["crates"], actor=team.ana)
    run_jobs()
    outsider, url = client_of(team.max), table_set.get_absolute_url()
    lists = ["/", "/audit/", "/audit/export/", "/tables/products/", "/sets/new/tables/"]

    def mentions(word):
        return [one for one in lists if word in outsider.get(one).getvalue().decode()]

    assert mentions("Stores") == lists[:4]
    limit_to(depot, [team.ana], actor=team.ada)
    assert (mentions("Stores"), mentions("crates"), outsider.get(url).status_code) == ([], [], 403)
    assert client_of(team.ana).get(url).status_code == 200
    with pytest.raises(Invalid, match="no table crates that is open to you"):
        members.make_set("Mine", ["crates"], actor=team.max)
    with pytest.raises(Forbidden, match="limited to named people"):
        members.add_from_schema(table_set.pk, depot, "depot", ["notes"], actor=team.max)
    members.take_out(table_set.pk, "crates", actor=team.ana)
    assert (mentions("crates"), outsider.get(url).status_code) == ([], 200)


def test_raw_tables_stay_off_the_home_page_and_the_inbox_until_someone_maps_them(team, shop_set):
    ana = client_of(team.ana)

    def listed(**query):
        at_home = {status.table_id for status in ana.get("/", query).context["page"]}
        return at_home, {item.table_id for item in ana.get("/inbox/").context["page"]}

    assert listed() == (set(), set())
    assert listed(search="cust")[0] == {"customers"}
    assert shop_set.get_absolute_url() in ana.get("/").text
    team.edit("products")
    members.take_out(shop_set.pk, "customers", actor=team.ana)
    assert listed() == ({"products", "customers"}, {"products", "customers"})


def test_tables_are_taken_out_and_added_again(team, shop_set):
    ana = client_of(team.ana)
    ana.post(reverse("sets:take_out", args=[shop_set.pk]), {"tables": ["orders"]})
    run_jobs()
    assert labels(shop_set) == RELATIONSHIPS[1:2]
    ana.post(reverse("sets:add_from_tables", args=[shop_set.pk]), {"tables": ["orders"]})
    run_jobs()
    assert labels(shop_set) == RELATIONSHIPS
    ana.post(reverse("sets:rename", args=[shop_set.pk]), {"name": "Webshop"})
    assert "Webshop" in ana.get("/").text
    members.take_out(shop_set.pk, *FILES, actor=team.ana)
    run_jobs()
    assert "Webshop" not in ana.get("/").text
    assert "This set has no tables" in ana.get(shop_set.get_absolute_url()).text


def test_the_work_is_cancelled_and_started_again(team):
    ana = client_of(team.ana)
    confirm(ana, send(ana, FILES))
    table_set = TableSet.objects.get()
    work = reverse("sets:work", args=[table_set.pk])
    assert "0 of 4 tables done" in ana.get(work, headers={"HX-Request": "true"}).text
    page = ana.post(reverse("sets:cancel", args=[table_set.pk]), follow=True)
    assert "4 tables have no profile" in page.text
    assert "See why 4 tables stopped" in ana.get("/").text
    assert not Job.objects.unfinished().exists()
    ana.post(reverse("sets:profile", args=[table_set.pk]))
    run_jobs()
    assert labels(table_set) == RELATIONSHIPS
    assert searching.search_jobs(table_set).filter(state="done").count() == 1  # not one for each table
    assert ana.get(work, headers={"HX-Request": "true"})["HX-Refresh"] == "true"


def test_a_reader_is_offered_no_change(team, shop_set):
    def buttons(person):
        return (
            client_of(person)
            .get(shop_set.get_absolute_url())
            .text.count(f'method="post" action="/sets/{shop_set.pk}/rel')
        )

    assert (buttons(team.ana) > 0, buttons(team.dee)) == (True, 0)
