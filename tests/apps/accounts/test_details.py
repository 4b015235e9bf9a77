import io
import re
from argparse import ArgumentParser

import pytest
from django.test import Client
from pytest_django.asserts import assertContains, assertNotContains

from apps.accounts import invitations, resets
from apps.accounts.details import change_details
from apps.accounts.models import User
from apps.accounts.tasks import mail_reset_links
from apps.audit.models import Event
from apps.core.errors import Forbidden, Invalid
from seshat_web.cli import user as user_command
from tests.apps.factories import PASSWORD, PersonFactory
from tests.apps.team import client_of, rename

OWN = "/accounts/details/"


def address_of(person):
    return User.objects.get(pk=person.pk).email


def test_people_and_admins_change_a_name_and_the_log_connects_the_names(team):
    gil, ada = client_of(team.gil), client_of(team.ada)
    gil.post("/accounts/", {"name": "CI", "days": 30})
    for _ in range(2):
        page = gil.post(OWN, {"full_name": " Gil  Married "}, follow=True)
    assertContains(page, "Earlier signatures read <bdi>Gil Example</bdi>.")
    ada.post(f"/accounts/people/{team.gil.pk}/details/", {"full_name": "Gil Third"})
    assert list(Event.objects.filter(action="person.renamed").values_list("actor", "subject", "details")) == [
        ("gil", "person:gil", {"old": "Gil Example", "new": "Gil Married"}),
        ("ada", "person:gil", {"old": "Gil Married", "new": "Gil Third"}),
    ]
    gil.post("/accounts/", {"name": "Later", "days": 30})
    for name in "Gil Example", "Gil Third":
        [line] = ada.get("/audit/", {"search": f"token.created {name}"}).context["lines"][-1:]
        assert (line.who, line.event.details["name"]) == ("Gil Example", "CI")
    assert ada.get("/audit/").context["lines"][0].who == "Gil Third"
    with pytest.raises(Forbidden):
        change_details(team.gil.pk, full_name="Gil Fourth", email=None, actor=team.ana)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("Gil Married", "has or had this name"),
        ("Gil Example", "has or had this name"),
        ("GÍL-exam\u200bple.", "has or had this name"),
        ("Noor Invited", "has or had this name"),
        ("Seshat Web", "has or had this name"),
        ("Gil Ex\u0430mple", "mixes alphabets"),
        ("\u202eelpmaxE liG", "changes their direction"),
        ("\u200b", "needs letters"),
        ("Ana (gil)", "Leave out parentheses"),
    ],
)
def test_nobody_takes_a_name_that_passes_for_another(team, name, cause):
    rename(team.gil, "Gil Married")
    invitations.invite(full_name="Noor Invited", email="", roles=["analyst"], actor=team.ada)
    page = client_of(team.ana).post(OWN, {"full_name": name})
    assertContains(page, cause)
    assert (page.context["form"]["full_name"].value(), page.context["user"].full_name) == (name, "Ana Example")
    assert User.objects.get(pk=team.ana.pk).all_names == ["Ana Example"]


def test_namesakes_keep_their_name_and_any_alphabet_will_do(team):
    namesake = PersonFactory(full_name="Ana Example")
    for name in "Ána Example", "Анна Example", "山田 はな", "Ana Example":
        rename(namesake, name)
        assert namesake.full_name == name


@pytest.mark.parametrize("by_admin", [False, True])
def test_changing_an_address_takes_the_password_of_whoever_changes_it(team, by_admin):
    browser = client_of(team.ada if by_admin else team.gil)
    url = f"/accounts/people/{team.gil.pk}/details/" if by_admin else OWN
    typed = {"full_name": "Gil Example", "email": "gil@example.com"}
    assertContains(browser.post(url, typed), "Type your password")
    assertContains(browser.post(url, typed | {"password": "a guess"}), "not your password")
    assert address_of(team.gil) == ""
    browser.post(url, typed | {"password": PASSWORD})
    assert address_of(team.gil) == "gil@example.com"
    assert Event.objects.get(action="person.email_changed").details == {}
    for _ in range(9):
        page = browser.post(url, typed | {"email": "", "password": "a guess"})
    assertContains(page, "too many tries")


def test_a_new_address_ends_the_links_of_the_old_one(team, settings, mailoutbox):
    settings.EMAIL_HOST = "mail.example.com"
    change_details(team.gil.pk, full_name=None, email="old@example.com", actor=None)
    resets.ask_for_links("old@example.com")
    mail_reset_links()
    link = re.search(r"http\S+", mailoutbox[0].body)[0]
    assert Client().get(link).status_code == 302
    resets.ask_for_links("old@example.com")
    change_details(team.gil.pk, full_name=None, email="new@example.com", actor=None)
    mail_reset_links()
    assert len(mailoutbox) == 1
    assertContains(Client().get(link), "has been used or has expired")


def test_an_address_belongs_to_one_account(team):
    change_details(team.gil.pk, full_name=None, email="gil@example.com", actor=None)
    change_details(team.gil.pk, full_name=None, email="Gil@example.com", actor=None)
    with pytest.raises(Invalid, match="Another account"):
        change_details(team.ana.pk, full_name="Ana Married", email="GIL@example.com", actor=None)
    with pytest.raises(Invalid, match="Another account"):
        invitations.invite(full_name="Noor", email="gil@example.com", roles=["analyst"], actor=team.ada)
    link = invitations.invite(full_name="Noor", email="", roles=["analyst"], actor=team.ada)
    assertContains(
        Client().post(link, {"username": "noor", "password": PASSWORD, "email": "gil@example.com"}), "Another"
    )
    assert User.objects.get(pk=team.ana.pk).full_name == "Ana Example"


@pytest.mark.parametrize("email", ["root@example.com", ""])
def test_the_first_admin_is_asked_for_an_address_and_told_what_they_miss_without(db, client, settings, email):
    settings.EMAIL_HOST, link = "mail.example.com", invitations.invite_first_admin()
    assertContains(client.get(link), 'type="email"')
    client.post(link, {"username": "root", "full_name": "Root Example", "password": PASSWORD, "email": email})
    assert User.objects.get().email == email
    for page in "/accounts/", "/inbox/":
        (assertNotContains if email else assertContains)(client.get(page), "no link for a forgotten password")


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_the_command_asks_the_first_admin_alone_and_edits_anyone(db, monkeypatch, capsys):
    def run(*arguments):
        user_command.add_arguments(parser := ArgumentParser())
        options = parser.parse_args(arguments)
        user_command.ACTIONS[options.action](options)
        return capsys.readouterr().err

    monkeypatch.setattr("sys.stdin", Terminal("root@example.com\nnot@asked.example\n"))
    monkeypatch.setattr("getpass.getpass", lambda: PASSWORD)
    assert "E-mail address" in run("add", "root", "--name", "Root Example", "--role", "admin")
    assert "user edit kim --email" in run("add", "kim", "--name", "Kim Example", "--role", "admin")
    run("edit", "kim", "--email", "kim@example.com")
    run("edit", "KIM", "--name", "Kim Married")
    assert list(User.objects.values_list("full_name", "email")) == [
        ("Kim Married", "kim@example.com"),
        ("Root Example", "root@example.com"),
    ]
    assert "no e-mail address" in run("edit", "kim", "--email", "")
    with pytest.raises(Invalid, match="valid email"):
        run("edit", "kim", "--email", "kim")
