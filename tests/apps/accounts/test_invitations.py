import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone
from pytest_django.asserts import assertContains

from apps.accounts import invitations
from apps.accounts.models import Invitation, User
from apps.accounts.services import add_person, change_access
from apps.core.errors import Conflict, Invalid
from tests.apps.factories import PASSWORD
from tests.apps.team import client_of

NEWCOMER = {"username": "Noor", "full_name": "Noor Example", "password": PASSWORD}


def invite(team, **fields):
    page = client_of(team.ada).post(
        "/accounts/people/", {"full_name": "Noor Example", "roles": ["governance"]} | fields, follow=True
    )
    return re.search(r'id="invitation">([^<]+)', page.text)[1]


def test_an_invitation_makes_one_account_with_the_name_and_roles_the_admin_gave(team):
    link, browser = invite(team), Client()
    browser.post(link, NEWCOMER | {"full_name": "Someone Grander"})
    noor = User.objects.get(username="noor")
    assert (noor.full_name, noor.roles) == ("Noor Example", ["governance"])
    assert browser.get("/").status_code == 200
    assertContains(Client().post(link, NEWCOMER | {"username": "again"}), "has been used", status_code=409)


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"password": "short"}, "too short"), ({"username": "ANA"}, "already has"), ({"username": "a b"}, "Use letters")],
)
def test_a_refused_form_does_not_use_up_the_link(team, change, cause):
    link = invite(team)
    assertContains(Client().post(link, NEWCOMER | change), cause)
    assert Client().post(link, NEWCOMER).status_code == 302


def test_a_link_ends_when_it_expires_or_its_admin_is_one_no_longer(team):
    expired = invite(team)
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    orphaned = invite(team)
    assert Client().get(orphaned).status_code == 200
    change_access(team.ada.pk, roles=["analyst"], is_active=True, actor=team.max)
    assert [Client().get(link).status_code for link in (expired, orphaned)] == [409, 409]


def test_a_name_that_could_not_be_signed_with_is_refused_when_inviting(team):
    page = client_of(team.ada).post("/accounts/people/", {"full_name": "Noor (data_owner)", "roles": ["analyst"]})
    assertContains(page, "Leave out parentheses")
    assert not Invitation.objects.exists()


def test_the_first_admin_link_works_only_while_there_is_no_admin(db):
    earlier, link = invitations.invite_first_admin(), invitations.invite_first_admin()
    assert [Client().get(one).status_code for one in (earlier, link)] == [409, 200]
    add_person("root", full_name="Root Example", roles=["admin"], password=PASSWORD)
    assert Client().get(link).status_code == 409
    assert invitations.invite_first_admin() is None


def test_the_last_admin_stays_an_admin(team):
    change_access(team.max.pk, roles=["analyst"], is_active=True, actor=team.ada)
    with pytest.raises(Conflict, match="only admin"):
        change_access(team.ada.pk, roles=["admin"], is_active=False, actor=team.ada)


def test_an_unknown_role_is_refused_with_the_known_ones(db):
    with pytest.raises(Invalid, match="analyst, governance, data_owner, admin"):
        add_person("kim", full_name="Kim Example", roles=["boss"], password=PASSWORD)
