import pytest
from django.db import DatabaseError, connection, transaction

from apps.audit.models import Event
from apps.workflow.state import state_of
from tests.apps.factories import PersonFactory
from tests.apps.saved_steps import once


def test_a_step_is_put_back_whole_and_only_onto_the_rows_that_it_started_from(team, settings):
    calls = []

    def upload():
        calls.append(1)
        return team.upload(b"id,amount\nA,1.50\nB,2.50\n")

    def events_after_uploading():
        assert state_of(once(upload)).draft.run.snapshot.open().row_count == 2
        return list(Event.objects.values())

    start = transaction.savepoint()
    events = events_after_uploading()
    transaction.savepoint_rollback(start)
    for path in settings.SNAPSHOT_FOLDER.iterdir():
        path.unlink()
    assert (events_after_uploading(), len(calls)) == (events, 1)
    with pytest.raises(DatabaseError), transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("DELETE FROM audit_event")  # the triggers are on again

    transaction.savepoint_rollback(start)
    PersonFactory()
    events_after_uploading()
    assert len(calls) == 2
