import pytest
import requests
from django.test import Client
from pytest_django.asserts import assertContains, assertNotContains

from apps.accounts import invitations
from apps.accounts.models import User
from apps.accounts.services import change_access
from apps.accounts.tokens import create_token
from apps.audit.models import Event
from seshat_web.operations.diagnosis import run_checks
from tests.apps.accounts.running_provider import ABSENT, CLIENT, TOO_MANY, running_provider
from tests.apps.team import client_of
from tests.warehouse import free_port


@pytest.fixture(scope="module")
def provider(tmp_path_factory):
    with running_provider(tmp_path_factory.mktemp("provider")) as running:
        yield running


@pytest.fixture
def visit_provider(provider, settings, team):
    """Starts a sign-in as someone, and returns the address that the provider sends their browser back to."""
    settings.OIDC_ISSUER = provider.url
    settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = CLIENT
    settings.OIDC_GROUPS = {"analyst": ["bi"], "governance": ["privacy"], "data_owner": [], "admin": []}

    def visit(browser, start="/accounts/sso/?next=/inbox/", **claims):
        provider.sign_in(**claims)
        away = browser.get(start).url
        return requests.get(away, allow_redirects=False, timeout=30).headers["Location"]

    return visit


def test_groups_set_the_roles_at_every_sign_in(visit_provider, client):
    assert client.get(visit_provider(client)).url == "/inbox/"
    noor = User.objects.get(username="noor")
    assert (noor.full_name, noor.roles, noor.has_usable_password()) == ("Noor Finance Example", ["analyst"], False)
    client.get(visit_provider(client, groups=["privacy"]))
    assert User.objects.get(pk=noor.pk).roles == ["governance"]


def test_losing_every_group_ends_the_cookies_they_still_hold(visit_provider, client):
    client.get(visit_provider(client))
    assert client.get("/").status_code == 200
    other = Client()
    assertContains(other.get(visit_provider(other, groups=[])), "None of your groups", status_code=403)
    assert client.get("/").status_code == 302


def test_a_matching_user_name_does_not_take_over_a_local_account(visit_provider, client):
    client.get(visit_provider(client, preferred_username="gil"))
    assert client.get("/").context["user"].username == "gil-2"


def test_a_deactivated_person_stays_out(visit_provider, client, team):
    client.get(visit_provider(client))
    change_access(User.objects.get(username="noor").pk, roles=[], is_active=False, actor=team.ada)
    assertContains(client.get(visit_provider(client)), "deactivated", status_code=403)


def test_an_answer_meant_for_another_browser_signs_nobody_in(visit_provider, client):
    assertContains(client.get(visit_provider(Client())), "Start again", status_code=409)
    assert client.get("/").status_code == 302


def test_a_provider_that_is_down_is_named(db, client, settings):
    settings.OIDC_ISSUER = f"http://127.0.0.1:{free_port()}"
    assertContains(client.get("/accounts/sso/"), "provider does not answer", status_code=409)


@pytest.mark.parametrize(("given", "kept"), [("noor@corp", ""), ("noor@example.com", "noor@example.com")])
def test_an_unusable_address_does_not_keep_someone_out(visit_provider, client, given, kept):
    assert client.get(visit_provider(client, email=given)).url == "/inbox/"
    assert User.objects.get(username="noor").email == kept


def api_status(token):
    return Client().get("/api/v1/tables", headers={"Authorization": f"Bearer {token}"}).status_code


@pytest.fixture
def noors_token(visit_provider, client):
    client.get(visit_provider(client))
    noor = User.objects.get(username="noor")
    return create_token(noor, name="CI", actor=noor)


UNKNOWN = [
    ({"groups": ABSENT}, "sent no groups claim"),
    ({"groups": None}, "sent no groups claim"),
    ({"groups": 7}, "sent no groups claim"),
    (TOO_MANY, "there are too many"),
    ({"groups": ABSENT, "hasgroups": True}, "there are too many"),
    ({"groups": ABSENT, "userinfo_status": 503}, "userinfo endpoint failed"),
    ({"groups": ABSENT, "userinfo": {"sub": "someone-else", "groups": ["privacy"]}}, "described someone else"),
]


@pytest.mark.parametrize(("claims", "cause"), UNKNOWN)
def test_unknown_groups_take_nothing_away_and_let_nobody_in(visit_provider, noors_token, client, claims, cause):
    for username in ("noor", "newcomer"):
        other = Client()
        assertContains(other.get(visit_provider(other, preferred_username=username, **claims)), cause, status_code=403)
        assert other.get("/").status_code == 302
    assert list(User.objects.exclude(sso_subject="").values_list("username", "roles")) == [("noor", ["analyst"])]
    assert (api_status(noors_token), client.get("/").status_code) == (200, 200)


def test_admins_see_who_keeps_access_with_unknown_groups_until_they_are_known(visit_provider, noors_token, team):
    ada, noor, other = client_of(team.ada), User.objects.get(username="noor"), Client()
    for _ in range(2):
        other.get(visit_provider(other, **TOO_MANY))
    assertContains(ada.get("/accounts/people/"), "groups unknown", count=1)
    assertContains(ada.get(f"/accounts/people/{noor.pk}/"), "there are too many")
    assert Event.objects.get(action="person.groups_unknown").subject == "person:noor"
    assert "groups of 1 account" in dict(run_checks())["groups"]

    other.get(visit_provider(other))
    assertNotContains(ada.get("/accounts/people/"), "groups unknown")
    assert dict(run_checks())["groups"] is None


def test_deactivating_someone_with_unknown_groups_settles_it(visit_provider, noors_token, team, client):
    client.get(visit_provider(client, groups=ABSENT))
    client_of(team.ada).post(f"/accounts/people/{User.objects.get(username='noor').pk}/", {"roles": ["analyst"]})
    assert (api_status(noors_token), dict(run_checks())["groups"]) == (401, None)


@pytest.mark.parametrize(
    ("claims", "status"),
    [({"groups": ABSENT}, 401), (TOO_MANY, 200), ({"groups": ABSENT, "userinfo_status": 503}, 200)],
)
def test_an_operator_can_say_that_an_absent_claim_means_none(visit_provider, noors_token, settings, claims, status):
    settings.OIDC_ABSENT_MEANS_NONE, other = True, Client()
    assert other.get(visit_provider(other, **claims)).status_code == 403
    assert api_status(noors_token) == status


def test_groups_that_only_userinfo_gives_set_the_roles(visit_provider, client):
    userinfo = {"groups": ["privacy"], "email": "noor@example.com"}
    assert client.get(visit_provider(client, groups=ABSENT, userinfo=userinfo)).url == "/inbox/"
    noor = User.objects.get(username="noor")
    assert (noor.roles, noor.email) == (["governance"], "noor@example.com")
    client.get(visit_provider(client, groups=ABSENT, userinfo={"groups": []}))
    assert User.objects.get(username="noor").roles == []


def test_groups_in_the_id_token_need_no_userinfo(visit_provider, client):
    assert client.get(visit_provider(client, userinfo_status=503)).url == "/inbox/"


@pytest.mark.parametrize(
    ("name", "claims"),
    [
        ("realm_access.roles", {"realm_access": {"roles": ["privacy"]}}),
        (
            "resource_access.maps.example.roles",
            {"resource_access": {"maps": {}, "maps.example": {"roles": ["privacy"]}}},
        ),
        ("https://example.com/groups", {"https://example.com/groups": ["privacy"]}),
        ("https://example.com/claims.groups", {"https://example.com/claims": {"groups": "privacy"}}),
        ("a.b", {"a.b": ["privacy"], "a": {"b": ["bi"]}}),
        ("roles", {"roles": {"privacy": {"of": "the project"}}}),
        ("roles", TOO_MANY | {"roles": ["privacy"]}),
    ],
)
def test_the_claim_may_be_nested_or_have_dots_in_its_name(visit_provider, client, settings, name, claims):
    settings.OIDC_GROUPS_CLAIM = name
    client.get(visit_provider(client, **claims))
    assert User.objects.get(username="noor").roles == ["governance"]


@pytest.fixture
def invitation(team, settings):
    settings.OIDC_BY_INVITATION = True
    return invitations.invite(full_name="Noor Invited", email="noor@example.com", roles=["data_owner"], actor=team.ada)


def test_without_groups_an_invitation_makes_the_account_and_an_admin_sets_its_roles(visit_provider, invitation, team):
    first, later = Client(), Client()
    assert first.get(visit_provider(first, f"{invitation}?sso", groups=ABSENT)).url == "/"
    noor = User.objects.get(username="noor")
    assert (noor.full_name, noor.roles, noor.has_usable_password()) == ("Noor Invited", ["data_owner"], False)
    assert Event.objects.get(action="person.added", subject="person:noor").actor == "ada"
    client_of(team.ada).post(f"/accounts/people/{noor.pk}/", {"roles": ["governance"], "is_active": "on"})
    assert later.get(visit_provider(later)).url == "/inbox/"
    assert User.objects.get(pk=noor.pk).roles == ["governance"]
    change_access(noor.pk, roles=["governance"], is_active=False, actor=team.ada)
    assertContains(later.get(visit_provider(later)), "deactivated", status_code=403)


def test_neither_a_group_nor_the_invited_address_replaces_the_invitation(visit_provider, invitation, client):
    back = visit_provider(client, email="noor@example.com", email_verified=True)
    assertContains(client.get(back), "Ask an admin for an invitation", status_code=403)
    assert not User.objects.exclude(sso_subject="").exists()


def test_an_invitation_makes_one_account_and_changes_none(visit_provider, invitation, client, team):
    other = Client()
    too_late = visit_provider(other, f"{invitation}?sso", preferred_username="second")
    client.get(visit_provider(client, f"{invitation}?sso"))
    assertContains(other.get(too_late), "has been used", status_code=409)
    again = invitations.invite(full_name="Noor Again", email="", roles=["admin"], actor=team.ada)
    assertContains(client.get(visit_provider(client, f"{again}?sso")), "account here already", status_code=409)
    assert User.objects.exclude(sso_subject="").get().roles == ["data_owner"]
    assert other.get(again).status_code == 200


def test_where_groups_decide_an_invitation_is_for_a_password_only(visit_provider, invitation, client, settings):
    settings.OIDC_BY_INVITATION = False
    assertNotContains(client.get(f"{invitation}?sso"), "single sign-on")


def test_someone_reactivated_signs_in_again_and_their_cookie_and_token_stay_dead(
    visit_provider, noors_token, client, team
):
    ada, url = client_of(team.ada), f"/accounts/people/{User.objects.get(username='noor').pk}/"
    ada.post(url, {"roles": ["analyst"]})
    assertContains(ada.post(url, {"is_active": "on"}, follow=True), "can use single sign-on again")
    assert (client.get("/").status_code, api_status(noors_token)) == (302, 401)
    client.get(visit_provider(client))
    assert (client.get("/").status_code, api_status(noors_token)) == (200, 401)


def test_an_edited_name_and_address_outlast_a_sign_in_and_lead_nobody_into_the_account(visit_provider, client):
    client.get(visit_provider(client))
    client.post("/accounts/details/", {"full_name": "Noor Married", "email": "sam@example.com"})
    client.get(visit_provider(client, email="noor@example.com"))
    noor, other = client.get("/").context["user"], Client()
    assert (noor.full_name, noor.email) == ("Noor Married", "sam@example.com")
    other.get(visit_provider(other, preferred_username="sam", email="sam@example.com"))
    assert other.get("/").context["user"].username == "sam"
