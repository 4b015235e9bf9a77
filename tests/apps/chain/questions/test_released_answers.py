"""Answers that version 0.1.0 stored stand after the upgrade, and reopen on a later change.

Its backup holds two copies of `every_question`'s table, one approved and one in review. In both, the data owner chose
to keep repeated rows, which left their filter in the map, and the analyst then narrowed that filter unasked.
"""

import json
from pathlib import Path

import pytest
import requests

from tests.browser.instance import PASSWORD, Instance
from tests.seshat_web.driving import until

pytestmark = pytest.mark.lengthy

STORED = Path(__file__).with_name("answered_in_0.1.0")
SEEN = json.loads((STORED / "seen.json").read_text())


class Person:
    def __init__(self, app, username):
        self.url, self.session = app.url, requests.Session()
        self.session.get(f"{app.url}/accounts/login/")
        self.send("POST", "/accounts/login/", data={"username": username, "password": PASSWORD})

    def send(self, method, path, **body):
        headers = {"X-CSRFToken": self.session.cookies["csrftoken"]}
        reply = self.session.request(method, self.url + path, headers=headers, **body)
        assert reply.ok, reply.text
        return reply

    def api(self, path, method="GET", **body):
        return self.send(method, f"/api/v1/tables/{path}", json=body or None).json()

    def gate(self, table):
        return until(lambda: not (gate := self.api(f"{table}/gate"))["working"] and gate)

    def question(self, table, words):
        [found] = [one for one in self.api(f"{table}/questions") if words in one["text"]]
        return found

    def edit(self, table, change):
        current = self.api(f"{table}/map")
        change(current["map"])
        self.api(f"{table}/map", "PUT", **current)
        return [one["text"] for one in self.api(f"{table}/questions") if one["status"] == "open"]


def test_they_stand_reopen_and_can_be_changed(tmp_path):
    app = Instance(tmp_path)
    restored = app.command("restore", STORED / "backup.tar.xz")
    assert restored.returncode == 0, restored.stderr
    with app:
        ana, gil = Person(app, "ana"), Person(app, "gil")
        for table, seen in SEEN.items():
            gate, questions = ana.gate(table), ana.api(f"{table}/questions")
            assert (gate["status"], gate["digest"]) == (seen["gate"]["status"], seen["gate"]["digest"])
            assert [{key: one[key] for key in seen["questions"][0]} for one in questions] == seen["questions"]
            assert "The map does not do this" in gil.send("GET", f"/tables/{table}/questions/").text

        gil.api("pending/review", "POST", digest=SEEN["pending"]["gate"]["digest"], verdict="approve", comment="Read.")
        assert ana.gate("pending")["status"] == "CLEARED"

        assert ana.edit("pending", lambda plain: plain["row_filters"][0].update(reason="Loaded twice.")) == []
        reopened = ana.edit("pending", lambda plain: plain["row_filters"][0].update(drop_when=[]))
        assert reopened == [ana.question("pending", "rows that repeat")["text"]]

        asked = gil.question("approved", "be computed from other columns")
        answer = {"subject": asked["subject"], "option": "back"}
        gil.send("POST", f"/tables/approved/questions/{asked['id']}/answer/", data=answer)
        assert any("fill_from" in column for column in ana.api("approved/map")["map"]["columns"])
        assert (ana.question("approved", asked["text"])["status"], ana.gate("approved")["status"]) == (
            "answered",
            "OPEN",
        )
