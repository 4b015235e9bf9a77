import pytest
from django.db import connection

from apps.builds import sandbox
from apps.engine.rehearsal import sandbox_version
from tests.web.team import Team


@pytest.fixture(autouse=True)
def _own_folders(settings, tmp_path):
    settings.LOCAL_REPOSITORY = tmp_path / "mappings.git"
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # the real one is slow on purpose


@pytest.fixture(autouse=True, scope="session")
def _let_tests_be_emptied():
    """Tests with real transactions end by truncating every table, which the append-only triggers refuse."""
    operations = type(connection.ops)
    flush = operations.execute_sql_flush
    with pytest.MonkeyPatch.context() as patch:
        without_triggers = ["SET LOCAL session_replication_role = replica"]
        patch.setattr(operations, "execute_sql_flush", lambda self, sql: flush(self, [*without_triggers, *sql]))
        yield


@pytest.fixture
def steady_queries(monkeypatch, settings):
    """For counting queries. Once a minute the sandbox's version is asked again, and that costs some page one more."""
    monkeypatch.setattr(sandbox, "_ask_version", lambda: sandbox_version(settings.SANDBOX_URL))


@pytest.fixture
def team(db):
    return Team()


@pytest.fixture
def sales(team):
    """The id of a freshly profiled table, with nothing decided."""
    return team.upload()
