import re

from django.test import Client
from django.utils import timezone

from apps.accounts.models import ApiToken
from apps.accounts.services import change_access
from apps.accounts.tokens import create_token
from tests.apps.team import client_of


def status_with(token):
    return Client().get("/api/v1/tables", headers={"Authorization": f"Bearer {token}"}).status_code


def test_a_token_is_shown_once_and_stored_as_a_hash(team):
    browser = client_of(team.ana)
    page = browser.post("/accounts/", {"name": "CI", "days": 5}, follow=True)
    token = re.search(r'id="token">([^<]+)', page.text)[1]
    assert status_with(token) == 200
    assert token not in browser.get("/accounts/").text
    assert token not in str(ApiToken.objects.values().get())


def test_a_token_stops_when_it_expires(team):
    token = create_token(team.ana, name="CI", actor=team.ana)
    ApiToken.objects.update(expires_at=timezone.now())
    assert status_with(token) == 401


def test_only_its_owner_or_an_admin_revokes_a_token(team):
    token = create_token(team.ana, name="CI", actor=team.ana)
    url = f"/accounts/tokens/{ApiToken.objects.get().pk}/revoke/"
    assert (client_of(team.gil).post(url).status_code, status_with(token)) == (403, 200)
    assert (client_of(team.ada).post(url).status_code, status_with(token)) == (302, 401)


def test_deactivating_someone_ends_their_cookies_and_tokens_for_good(team):
    token, browser = create_token(team.ana, name="CI", actor=team.ana), client_of(team.ana)
    for is_active in False, True:
        change_access(team.ana.pk, roles=["analyst"], is_active=is_active, actor=team.ada)
    assert (status_with(token), browser.get("/").status_code) == (401, 302)


def test_a_bad_token_is_not_rescued_by_a_cookie(team):
    assert client_of(team.ana).get("/api/v1/tables", headers={"Authorization": "Bearer no"}).status_code == 401
