import re
from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client
from pytest_django.asserts import assertContains

from apps.accounts import invitations, resets
from apps.accounts.models import Attempt, User
from apps.accounts.tasks import mail_reset_links
from tests.apps.factories import PASSWORD
from tests.apps.team import client_of

NEW = {"new_password1": "another-made-up-88", "new_password2": "another-made-up-88"}


def sign_in(username, password):
    return Client().post("/accounts/login/", {"username": username, "password": password})


def choose_password(link):
    browser = Client()
    browser.post(browser.get(link).url, NEW)
    return browser


def test_guessing_is_stopped_for_a_while_and_for_that_name_only(team):
    for _ in range(8):
        assertContains(sign_in("ana", "a wrong guess"), "do not match")
    assertContains(sign_in("ANA", PASSWORD), "too many tries")
    assert sign_in("gil", PASSWORD).status_code == 302
    Attempt.objects.update(at=F("at") - timedelta(minutes=6))
    assert sign_in("Ana", PASSWORD).status_code == 302


def test_an_admins_link_sets_a_password_once_and_ends_old_cookies(team):
    old = client_of(team.gil)
    page = client_of(team.ada).post(f"/accounts/people/{team.gil.pk}/reset/", follow=True)
    link = re.search(r'id="reset">([^<]+)', page.text)[1]
    assert choose_password(link).get("/").status_code == 200
    assert (old.get("/").status_code, sign_in("gil", NEW["new_password1"]).status_code) == (302, 302)
    assertContains(Client().get(link), "has been used")


def test_a_mailed_link_works_and_the_page_does_not_tell_who_has_an_account(team, settings, mailoutbox, client):
    settings.EMAIL_HOST = "mail.example.com"
    User.objects.filter(username="gil").update(email="gil@example.com")
    for address in "GIL@example.com", "nobody@example.com":
        assertContains(
            client.post("/accounts/forgotten/", {"email": address}, follow=True), "If an account has that address"
        )
    mail_reset_links()
    mail_reset_links()
    [message] = mailoutbox
    assert choose_password(re.search(r"http\S+", message.body)[0]).get("/").context["user"] == team.gil


@pytest.mark.parametrize(
    ("server", "email"), [("", ""), ("", "max@example.com"), ("mail", ""), ("mail", "max@example.com")]
)
def test_someone_reactivated_gets_a_link_and_nothing_of_before_works(team, settings, mailoutbox, server, email):
    settings.EMAIL_HOST, team.max.email = server, email
    team.max.save()
    ada, cookie, url = client_of(team.ada), client_of(team.max), f"/accounts/people/{team.max.pk}/"
    old_link = resets.make_reset_link(team.max, actor=team.ada)
    invitation = invitations.invite(full_name="Noor", email="", roles=["admin"], actor=team.max)
    for _ in range(2):
        ada.post(url, {"roles": ["admin"]})
        page = ada.post(url, {"roles": ["admin"], "is_active": "on"}, follow=True)
        assertContains(page, "cannot sign in until they choose a password")
        assertContains(sign_in("max", PASSWORD), "its password ended then")
        assertContains(Client().get(old_link), "has been used")
        assert (cookie.get("/").status_code, Client().get(invitation).status_code) == (302, 409)

        mail_reset_links()
        shown = re.findall(r'id="reset">([^<]+)', page.text)
        mailed = [re.search(r"http\S+", mailoutbox.pop().body)[0]] if mailoutbox else []
        assert (len(shown), len(mailed)) == ((0, 1) if server and email else (1, 0))
        cookie = choose_password(*shown, *mailed)
        assert cookie.get("/").context["user"] == team.max
