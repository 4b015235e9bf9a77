"""Every address, with every method, as each role, as each role's token and as a stranger."""

import os
import re
from contextlib import contextmanager
from dataclasses import dataclass

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client
from django.urls import reverse

from apps.accounts.tokens import create_token
from tests.apps.routes.access import ADMIN, API, PAGES, READ, Access
from tests.apps.routes.finding import routes
from tests.apps.routes.world import MASKED_VALUE, arguments_for_routes
from tests.apps.team import client_of

WRITE = re.compile(r'\s*(?:INSERT INTO|UPDATE|DELETE FROM) "?(\w+)', re.IGNORECASE)
# These may write and show a page: a try at a password is counted, a reveal is logged, reading options are stored.
SAFE_TO_RELOAD = {"accounts:login", "profile:column", "profile:rows", "sources:preview"}
ERRORS = {401, 403, 404, 405}  # a form's 422 or a state's 409 comes only to someone who was let in


@dataclass(frozen=True)
class Caller:
    role: str
    session: str = ""
    token: str = ""

    def __str__(self):
        return f"{self.role}'s token" if self.token else self.role

    def call(self, client, method, url, route, sends):
        client.cookies.clear()
        if self.session:
            client.cookies[settings.SESSION_COOKIE_NAME] = self.session
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        if method == "get":
            return client.get(url, headers=headers)
        if route.key == "uploads" and method == "post":
            return client.post(url, {"files": SimpleUploadedFile("new.csv", b"a,b\n1,2\n")}, headers=headers)
        as_json = {"content_type": "application/json"} if route.is_api else {}
        return getattr(client, method)(url, sends, headers=headers, **as_json)


@contextmanager
def undone():
    """Gives the tables that are written to meanwhile, and takes the writes back."""
    written = set()

    def watch(execute, sql, params, many, context):
        # A page may ask a worker for a number that is not stored yet. That decides nothing.
        if (write := WRITE.match(sql)) and not (write[1] == "jobs_job" and "metric_values" in params):
            written.add(write[1])
        return execute(sql, params, many, context)

    with transaction.atomic(), connection.execute_wrapper(watch):
        yield written
        transaction.set_rollback(True)
    written.discard("django_session")


def fault_in(client, route, access, url, method, caller):
    with undone() as written:
        reply = caller.call(client, method, url, route, access.sends)
        if MASKED_VALUE in reply.getvalue():
            return "showed a masked value"
    status, allowed = reply.status_code, getattr(access, method, None)
    if status >= 500 and status != access.answers:
        return f"failed with {status}"
    is_unknown = caller.role == "stranger" or (caller.token and not route.is_api)
    is_turned_away = status == 401 or reply.get("Location", "").startswith(reverse("accounts:login") + "?next=")
    if allowed is None:
        may = False
    elif is_unknown and "stranger" not in allowed:
        may = False
        if not is_turned_away:
            return f"answered {status}, and did not ask to sign in"
    elif may := caller.role in allowed and not (caller.token and access.in_person):
        if is_turned_away or (status in ERRORS and status != access.answers):
            return f"was refused with {status}"
    elif status != access.refusal:
        return f"answered {status}, not {access.refusal}"
    if written and method == "post" and reply.get("Content-Type", "").startswith("text/html") and reply.content:
        return None if route.key in SAFE_TO_RELOAD else "saved without a redirect, so a reload would save again"
    return f"wrote to {', '.join(sorted(written))}" if written and (method == "get" or not may) else None


def test_the_table_has_a_line_for_every_route_and_no_other():
    assert {route.key for route in routes() if not route.is_api} == PAGES.keys()
    assert {route.key for route in routes() if route.is_api} == API.keys()


@pytest.mark.lengthy
def test_every_route_lets_in_whom_the_table_names_and_nobody_else(team, warehouse, settings, tmp_path):
    settings.SANDBOX_URL = os.environ["SESHAT_WEB_DATABASE_URL"]
    arguments = arguments_for_routes(team, warehouse, tmp_path / "maps")
    people = {person.roles[0]: person for person in (team.ana, team.oli, team.dee, team.ada)}
    signed_in = [Caller(role, client_of(person).session.session_key) for role, person in people.items()]
    tokens = [Caller(role, token=create_token(person, name="CI", actor=person)) for role, person in people.items()]
    stranger, with_every_role = Caller("stranger"), Caller("analyst", client_of(team.max).session.session_key)

    client, faults = Client(raise_request_exception=False), []
    for route in {route.path: route for route in routes()}.values():
        access = (API if route.is_api else PAGES).get(route.key)
        if access is None:
            continue  # the test above names it
        url = route.url(arguments)
        for method in ("get", "post", "put", "patch", "delete") if route.is_api else ("get", "post"):
            callers = [stranger, *signed_in, *(tokens if route.is_api else tokens[:1])]
            for caller in callers if getattr(access, method, None) else [with_every_role]:
                if fault := fault_in(client, route, access, url, method, caller):
                    faults.append(f"{method.upper()} {url} as {caller} {fault}")
    assert not faults, "\n".join(faults)


@pytest.mark.lengthy
def test_the_walk_notices_a_line_that_is_wrong(team):
    known, ana = {route.name: route for route in routes()}, Caller("analyst", client_of(team.ana).session.session_key)

    def fault(name, access, method):
        return fault_in(Client(), known[name], access, reverse(name), method, ana)

    assert fault("accounts:people", READ, "get") == "was refused with 403"
    assert fault("home", Access(get=ADMIN), "get") == "answered 200, not 403"
    assert "wrote to accounts_apitoken" in fault("accounts:account", Access(sends={"name": "CI", "days": 30}), "post")
    assert not team.ana.tokens.exists()
