"""Each status on the source pages changes when it stops being true."""

from django.urls import reverse

from apps.chain.services import review
from apps.sources.connections import add_connection
from apps.workflow.state import state_of
from seshat_engine.maps.steps import personal
from tests.apps.chain.sources.months import csv_of, give, month, protect, without
from tests.apps.team import client_of

ORDINARY = without(month(1), "Customer Name")


def test_no_drift_is_said_only_of_the_same_data(team):
    def latest_profile():
        return client_of(team.ana).get(reverse("sources:table", args=["till"])).text.split("<h3>")[1]

    team.upload(csv_of(ORDINARY), "till")
    assert "The first profile." in latest_profile()
    give(team, "till", ORDINARY)
    assert "No drift." in latest_profile()
    assert "may break the map" not in latest_profile()
    give(team, "till", without(ORDINARY, "Qty"))
    assert "No drift." not in latest_profile()
    assert "may break the map" in latest_profile()


def test_each_copy_says_what_rests_on_it(team, shop):
    def uses():
        page = client_of(team.oli).get(reverse("sources:destroy", args=[shop]))
        return [uses for _, uses in page.context["copies"]]

    team.prepare(shop)
    digest = team.submit(shop)
    assert uses() == [["current profile", "waiting for review"]]
    review.approve(shop, digest=digest, comment="Read in full.", actor=team.gil)
    give(team, shop, ORDINARY)
    assert uses() == [["current profile"], ["approval in force"]]
    review.revoke(shop, digest=digest, reason="Wrong month.", actor=team.gil)
    assert uses() == [["current profile"], []]


def test_none_found_gives_way_to_a_mark(team):
    def summary():
        state = state_of("till")
        return personal.STEP.summary(state.counts, state.draft.source_map, state.outcome)

    team.upload(csv_of(ORDINARY), "till")
    assert summary() == "None found"
    protect(team, "till", "Remarks", handling="drop")
    assert summary() == "1 dropped"


def test_a_connection_is_said_to_be_limited_only_while_it_is(team, warehouse):
    connection, ada = add_connection("dw", warehouse.dsn(), actor=team.ada), client_of(team.ada)
    assert "limited to" not in ada.get(reverse("sources:list")).text
    connection.people.add(team.ada)
    assert "limited to 1 person" in ada.get(reverse("sources:list")).text
