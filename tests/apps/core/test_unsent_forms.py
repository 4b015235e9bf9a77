import pytest
from django.contrib.sessions.models import Session
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from pytest_django.asserts import assertContains, assertNotContains, assertRedirects

from apps.accounts.models import Invitation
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
    assert (tab.address.startswith(f"{review}?"), state_of(sales).rounds.all[0].status) == (True, "pending")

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


def test_a_form_is_kept_through_a_reload_and_a_second_ending_until_it_is_sent(team):
    tab = Tab("/accounts/", team.ana)
    tab.let_sign_in_end()
    tab.press(TOKEN)
    tab.sign_in(team.ana)
    assertNotContains(tab.client.get("/accounts/"), OFFER)
    assertContains(tab.open(tab.address), OFFER)

    tab.let_sign_in_end()
    tab.send_it_again()
    tab.sign_in(team.ana)
    offered_at = tab.address
    tab.send_it_again()
    assert team.ana.tokens.get().name == "Nightly load"
    assertNotContains(tab.open(offered_at), OFFER)


def test_each_tab_is_offered_its_own_form(team):
    tokens = Tab("/accounts/", team.ada)
    people = Tab("/accounts/people/", beside=tokens)
    tokens.let_sign_in_end()
    tokens.press(TOKEN)
    people.press({"full_name": "Noor Example", "roles": "analyst"})
    tokens.sign_in(team.ada)
    assertContains(tokens.send_it_again(), 'id="token"')
    assert not Invitation.objects.exists()


def test_a_tab_that_someone_else_left_open_is_not_offered(team):
    left_open = Tab("/accounts/", team.ana)
    left_open.let_sign_in_end()
    Tab("/accounts/login/", beside=left_open).sign_in(team.gil)
    assertNotContains(left_open.send(TOKEN), OFFER, status_code=403)


def test_a_file_is_asked_for_again(team):
    tab = Tab("/sources/add/", team.ana)
    tab.let_sign_in_end()
    assertContains(tab.press({"files": SimpleUploadedFile("sales.csv", b"a,b\n1,2\n")}), "Choose it again")
    assertNotContains(tab.sign_in(team.ana), OFFER)
    assert tab.address == "/sources/add/"


def test_a_kept_form_is_unreadable_and_is_not_offered_to_another_person(team):
    tab = Tab("/accounts/", team.ana)
    tab.let_sign_in_end()
    tab.press(TOKEN)
    kept = str([session.get_decoded() for session in Session.objects.all()])
    assert ("unsent" in kept, "Nightly" in kept) == (True, False)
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
    assert tab.address.startswith(f"/tables/{sales}/steps/keep/?show=all&")
    assert not state_of(sales).draft.decisions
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
