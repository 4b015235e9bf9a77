import json
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
import requests
from django.test import Client
from pytest_django.asserts import assertContains

from apps.accounts.models import User
from apps.accounts.services import change_access
from tests.warehouse import free_port

NOOR = {"preferred_username": "noor", "name": "Noor (Finance) Example", "groups": ["bi", "canteen"]}


@pytest.fixture(scope="module")
def provider(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("provider"), free_port()
    (folder / "claims.json").write_text(json.dumps(NOOR))
    with subprocess.Popen([sys.executable, Path(__file__).with_name("provider.py"), str(port), folder]) as process:
        try:
            while process.poll() is None:
                with suppress(requests.ConnectionError):
                    requests.get(f"http://127.0.0.1:{port}/.well-known/openid-configuration", timeout=30)
                    break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}", folder / "claims.json"
        finally:
            process.terminate()


@pytest.fixture
def visit_provider(provider, settings, team):
    """Starts a sign-in as someone, and returns the address that the provider sends their browser back to."""
    settings.OIDC_ISSUER, claims_file = provider
    settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = "seshat", "made-up-client-secret"
    settings.OIDC_GROUPS = {"analyst": ["bi"], "governance": ["privacy"], "data_owner": [], "admin": []}

    def visit(browser, **claims):
        claims_file.write_text(json.dumps(NOOR | claims))
        away = browser.get("/accounts/sso/", {"next": "/inbox/"}).url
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
