"""What PostgreSQL cannot store is refused at the door, wherever in a request it is."""

import json

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from apps.workflow.state import state_of
from tests.apps.calling import caller
from tests.apps.team import client_of

FORM = "application/x-www-form-urlencoded"


def test_a_page_refuses_it_in_a_query_a_form_and_an_address(team):
    ana, login = client_of(team.ana), reverse("accounts:login")
    replies = [
        ana.get("/", {"search": "a\0"}),
        ana.get("/", {"a\0": "b"}),
        ana.get("/?search=%00&search=fine"),
        ana.post(reverse("accounts:account"), {"name": "a\0", "days": 30}),
        ana.post(reverse("accounts:account"), "name=a%00&days=30", content_type=FORM),
        Client().post(login, {"username": "ana\0", "password": "any"}),
    ]
    for reply in replies:
        assert (reply.status_code, "such as NUL" in reply.text) == (422, True), reply.request
    assert ana.get("/tables/a%00/").status_code == 404
    assert not team.ana.tokens.exists()


def test_a_fragment_s_refusal_shows_on_the_page(team):
    ana = client_of(team.ana)
    reply = ana.get("/", {"search": "\0"}, headers={"HX-Request": "true"})
    assert (reply.status_code, reply["HX-Refresh"]) == (422, "true")
    assert "such as NUL" in ana.get("/").text


def test_a_cookie_that_holds_it_signs_nobody_in(db):
    reply = Client().get("/", headers={"Cookie": f'{settings.SESSION_COOKIE_NAME}="abcdefgh\\000"'})
    assert reply.url.startswith(reverse("accounts:login"))


@pytest.mark.parametrize("text", ["a\0", "\ud800"])
def test_the_api_refuses_it_at_any_depth(team, text):
    ana = client_of(team.ana)
    for body in ({"digest": text, "reviewer": "gil"}, {"further_reviewers": [text]}, {"more": [{text: 1}]}):
        reply = ana.post("/api/v1/tables/any/submit", json.dumps(body), content_type="application/json")
        assert (reply.status_code, "such as NUL" in reply.json()["detail"]) == (422, True)


def test_the_api_refuses_it_in_a_query_and_a_form(team):
    api, upload = caller(team.ana), {"files": SimpleUploadedFile("a.csv", b"a\n1\n"), "table": "\0"}
    for reply in (api.get("/api/v1/tables", {"limit": "\0"}), api.post("/api/v1/uploads", upload)):
        assert (reply.status_code, "such as NUL" in reply.json()["detail"]) == (422, True)


def test_a_step_refuses_it_in_a_name_that_is_encoded_twice(team, sales):
    ana = client_of(team.ana)
    for slug, form in [
        ("keep", {"do": "keep_or_drop", "decision": "drop", "about": "%00"}),
        ("keep", {"do": "keep_or_drop", "decision": "drop", "columns": "%00"}),
        ("columns", {"do": "column", "about": "%00"}),
        ("columns", {"do": "explain", "about": "%00", "fact": "%00", "reason": "Because."}),
    ]:
        assert "Not saved." in ana.post(reverse("steps:step", args=[sales, slug]), form | {"revision": 1}).text, form
    assert state_of(sales).draft.revision.number == 1
