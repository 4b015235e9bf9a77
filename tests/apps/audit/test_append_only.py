import json

import pytest
from django.apps import apps
from django.db import DatabaseError, connection, transaction

from apps.audit.models import Event
from apps.audit.services import first_broken_event
from apps.core.models import AppendOnly, TableRecord
from seshat_engine.fingerprints import fingerprint
from tests.apps.team import client_of

RECORDS = [model._meta.db_table for model in apps.get_models() if issubclass(model, AppendOnly)]


def test_decisions_answers_signatures_and_the_log_are_all_records():
    assert {"mapping_decision", "questions_answer", "reviews_approval", "audit_event"} <= set(RECORDS)


@pytest.mark.parametrize("statement", ["UPDATE {} SET created_at = now()", "DELETE FROM {}", "TRUNCATE {} CASCADE"])
def test_the_database_itself_refuses_to_change_a_record(db, statement):
    # Their updates are refused row by row, which the tests of removing a table try on rows.
    by_row = [model._meta.db_table for model in apps.get_models() if issubclass(model, TableRecord)]
    for table in set(RECORDS).difference(by_row if statement.startswith("UPDATE") else ()):
        with pytest.raises(DatabaseError, match="append-only"), transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(statement.format(table))


def test_an_exported_log_can_be_checked_without_the_app(team, sales):
    team.approve(sales)
    lines = b"".join(client_of(team.gil).get("/audit/export/").streaming_content).splitlines()
    previous = ""
    for event in map(json.loads, lines):
        stated = event.pop("hash")
        assert (event["previous_hash"], fingerprint(event)) == (previous, stated)
        previous = stated
    assert json.loads(lines[-1])["action"] == "map.approved"


@pytest.mark.parametrize(
    "statement", ["UPDATE audit_event SET actor = 'gil' WHERE id = %s", "DELETE FROM audit_event WHERE id = %s"]
)
def test_a_superuser_who_switches_the_triggers_off_still_breaks_the_chain(team, sales, statement):
    assert first_broken_event() is None
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL session_replication_role = replica")
        cursor.execute(statement, [Event.objects.all()[1].pk])
    assert first_broken_event() is not None
