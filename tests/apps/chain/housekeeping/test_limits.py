import pytest
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from apps.accounts.models import User
from apps.audit.models import Event
from apps.chain.services import answers, named_people
from apps.core.errors import Invalid
from apps.sets.models import TableSet
from apps.sources.connections import add_connection
from apps.sources.models import Table
from apps.workflow.models import InboxItem
from tests.apps.calling import caller, send
from tests.apps.sets import shop as shop_files
from tests.apps.team import client_of


def name(table_id, *people, by):
    url = reverse("housekeeping:people", args=[table_id])
    return client_of(by).post(url, {"people": [person.pk for person in people]}, follow=True)


def open_ids(person):
    return [table.pk for table in Table.objects.open_to(person)]


def test_others_lose_the_table_and_all_that_looks_it_up(team, stores):
    answers.raise_by_hand("takings", text="Net of tax?", why="Totals.", owner="governance", actor=team.ana)
    assertContains(name("stores", team.ana, team.gil, by=team.ana), "is open only to")
    assert open_ids(team.oli) == ["regions"]
    assert set(Table.objects.get(pk="takings").readers) == {team.ana, team.gil}
    assert [InboxItem.objects.of(one).filter(table="takings").exists() for one in (team.gil, team.oli)] == [True, False]
    for url in "/", "/api/v1/tables", reverse("home:audit"), reverse("home:audit_export"):
        assert [b"takings" in client_of(one).get(url).getvalue() for one in (team.gil, team.ada)] == [True, False]
    assertContains(client_of(team.oli).get("/tables/takings/"), "limited to named people", status_code=403)
    name("stores", by=team.ana)
    assert len(open_ids(team.oli)) == 4
    logged = Event.objects.filter(action__in=["table.limited", "table.opened"])
    assert [event.details["people"] for event in logged] == [["ana", "gil"], []]


def test_nobody_is_locked_out_by_accident(team, stores):
    assertContains(name("stores", team.gil, by=team.ana), "You would lock yourself out")
    User.objects.filter(pk=team.dee.pk).update(is_active=False)
    assertContains(name("stores", team.dee, by=team.ada), "Nobody could open the table")
    name("takings", team.ana, by=team.ana)
    assertContains(name("stores", team.gil, by=team.ada), "Nobody could open a table that looks this one up")
    assert not Table.objects.get(pk="stores").people.exists()


def test_an_admin_who_is_not_named_can_mend_it_and_no_other_outsider(team, shop):
    name(shop, team.ana, by=team.ana)
    User.objects.filter(pk=team.ana.pk).update(is_active=False)
    assert name(shop, team.oli, by=team.oli).status_code == 403
    assertContains(client_of(team.ada).get(reverse("housekeeping:limited")), "deactivated")
    assertNotContains(name(shop, team.max, team.gil, by=team.ada), "deactivated")
    assert (open_ids(team.max), open_ids(team.ada)) == ([shop], [])
    assert name(shop, by=team.gil).status_code == 403, "to be named is not to decide"


def test_the_api_names_people(team, shop):
    api = caller(team.ana)
    assert send(api, "PUT", "/tables/shop/people", {"people": ["ana", "gill"]}).status_code == 422
    assert send(api, "PUT", "/tables/shop/people", {"people": ["gil", "ana"]}).status_code == 200
    assert api.get("/api/v1/tables/shop/people").json() == {"people": ["ana", "gil"]}
    assert caller(team.max).get("/api/v1/tables/shop/profile").status_code == 403


def test_the_files_of_a_set_are_limited_from_the_start(team):
    ana = client_of(team.ana)
    page = shop_files.send(ana, shop_files.FILES, name="Shop")
    ids = {f"id-{line.file.pk}": line.new_id for line in page.context["lines"]}
    last = list(ids)[-1]
    again = ana.post(page.request["PATH_INFO"], {**ids, last: "Not an id", "people": [team.gil.pk]}, follow=True)
    assert again.context["limit"]["people"].value() == [str(team.gil.pk)], "the file that waits keeps its people"
    assert [set(table.readers) for table in Table.objects.all()] == [{team.ana, team.gil}] * 3
    assert not TableSet.objects.open_to(team.max)


def test_a_warehouse_table_is_limited_by_its_connection(team, shop, warehouse):
    Table.objects.update(connection=add_connection("dw", warehouse.dsn(), actor=team.ada), delivery=None)
    with pytest.raises(Invalid, match="can limit that connection"):
        named_people.limit_table(shop, [team.ana], actor=team.ana)
