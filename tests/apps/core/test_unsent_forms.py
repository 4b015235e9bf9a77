import pytest
from django.contrib.sessions.models import Session
from django.test import Client
from pytest_django.asserts import assertContains, assertNotContains, assertRedirects

from apps.workflow.state import state_of
from tests.apps.core.tab import Tab
from tests.apps.team import client_of

OFFER = "Send it again"
TOKEN = {"name": "Nightly load", "days": 5}


def test_a_press_after_the_sign_in_ended_comes_back_to_its_page_with_what_was_typed(team, sales):
    team.prepare(sales)
    review, digest = f"/tables/{sales}/review/", team.submit(sales)
    tab = Tab(review, team.gil)
    tab.let_sign_in_end()

    page = tab.press(
        {"digest": digest, "verdict": "reject", "comment": "Café & tea are mixed."}, to=f"{review}verdict/"
    )
    assertContains(page, "Your sign-in has ended")
    assertContains(tab.sign_in(team.gil), OFFER)
    assert (tab.address, state_of(sales).rounds.all[0].status) == (review, "pending")

    assertContains(tab.send_it_again(), "Café &amp; tea are mixed.")
    assert state_of(sales).rounds.all[0].status == "rejected"


def test_a_form_from_a_tab_older_than_the_sign_in_is_offered_too(team):
    old = Tab("/accounts/", team.ana)
    old.let_sign_in_end()
    Tab("/accounts/login/", beside=old).sign_in(team.ana)

    assertContains(old.press(TOKEN), OFFER)
    assert not team.ana.tokens.exists()
    old.send_it_again()
    assert team.ana.tokens.get().name == "Nightly load"


def test_a_form_is_kept_through_a_second_ending_and_offered_once(team):
    tab = Tab("/accounts/", team.ana)
    tab.let_sign_in_end()
    tab.press(TOKEN)
    tab.sign_in(team.ana)
    assertNotContains(tab.client.get("/accounts/"), OFFER)

    tab.let_sign_in_end()
    tab.send_it_again()
    tab.sign_in(team.ana)
    tab.send_it_again()
    assert team.ana.tokens.get().name == "Nightly load"


def test_a_kept_form_is_unreadable_and_is_not_offered_to_another_person(team):
    tab = Tab("/accounts/", team.ana)
    tab.let_sign_in_end()
    tab.press(TOKEN)
    kept = str([session.get_decoded() for session in Session.objects.all()])
    assert ("unsent_form" in kept, "Nightly" in kept) == (True, False)
    assertNotContains(tab.sign_in(team.gil), OFFER)


def test_nothing_is_kept_for_a_stranger_or_for_another_site(team):
    Client().post("/accounts/", TOKEN)
    assert not Session.objects.exists()

    tab = Tab("/accounts/", team.ana)
    tab.token = "x" * 64
    assert tab.send(TOKEN, headers={"Referer": "http://elsewhere.example/"}).status_code == 403
    assertNotContains(tab.open("/accounts/"), OFFER)


def test_htmx_leaves_the_page_to_sign_in_and_comes_back_to_it(team, sales):
    tab = Tab(f"/tables/{sales}/steps/keep/?show=all", team.ana)
    tab.let_sign_in_end()
    reply = tab.send(
        {"do": "accept_all", "revision": state_of(sales).draft.revision.number}, headers={"HX-Request": "1"}
    )
    tab.open(reply["HX-Redirect"])
    tab.sign_in(team.ana)
    assert (tab.address, state_of(sales).draft.decisions) == (f"/tables/{sales}/steps/keep/?show=all", {})
    tab.send_it_again()
    assert state_of(sales).draft.decisions


def test_signing_out_or_in_from_an_old_page_needs_no_second_thought(team):
    tab = Tab("/", team.ana)
    tab.let_sign_in_end()
    assertNotContains(tab.press(to="/accounts/logout/"), "not saved")

    Tab("/accounts/login/", beside=tab).sign_in(team.ana)
    assertContains(tab.sign_in(team.ana), "Try again")
    assertNotContains(tab.open("/"), OFFER)


@pytest.mark.parametrize(
    ("button", "page"),
    [("/tables/sales/review/verdict/", "/tables/sales/review/"), ("/accounts/tokens/7/revoke/", "/accounts/")],
)
def test_opening_the_address_of_a_button_leads_to_its_page(team, sales, button, page):
    assertRedirects(client_of(team.gil).get(button), page)
