import os

import pytest
from django.core.cache import cache
from django.db import connection
from django.urls import reverse

from apps.metrics.services.definitions import DefinitionDetails, define_metric
from apps.sources.destruction import copies_of
from apps.workflow.state import state_of
from seshat_engine.metrics.definitions import MeasureTerm, MetricFormula
from seshat_engine.sql.rehearsal.sandbox import sandbox_version
from seshat_web.home import Home
from tests.apps.builds.deploying import CSV
from tests.apps.saved_steps import once
from tests.apps.team import Team, client_of


@pytest.fixture(autouse=True)
def _own_folders(settings, tmp_path):
    settings.LOCAL_REPOSITORY = tmp_path / "mappings.git"
    home = Home(tmp_path / "instance")
    settings.SNAPSHOT_FOLDER, settings.UPLOAD_FOLDER = home.folder("snapshots"), home.folder("uploads")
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
    monkeypatch.setattr("apps.builds.sandbox._ask_version", lambda: sandbox_version(settings.SANDBOX_URL))


@pytest.fixture
def team(db):
    return once(Team)


@pytest.fixture
def sales(team):
    """The id of a freshly profiled table, with nothing decided."""
    return once(team.upload)


@pytest.fixture
def approved(team, sales):
    once(team.approve, sales)
    return sales


@pytest.fixture
def revenue(team, approved):
    """A metric that dee owns."""
    formula = MetricFormula(top=MeasureTerm(aggregation="sum", column="total"), time_column="sale_date")
    return define_metric(approved, formula, DefinitionDetails("Revenue", team.dee), actor=team.ana)


@pytest.fixture
def shop(team):
    """A smaller table than `sales`, with a misspelt item."""
    return once(team.upload, CSV, "shop")


@pytest.fixture
def approved_shop(team, shop):
    once(team.approve, shop)
    return shop


@pytest.fixture
def sandbox(settings):
    """The tests' own cluster, as the embedded one is for an instance."""
    settings.SANDBOX_URL = os.environ["SESHAT_WEB_DATABASE_URL"]
    cache.clear()
    return settings.SANDBOX_URL


@pytest.fixture
def destroy(team, django_capture_on_commit_callbacks):
    def the_latest_copy(table_id, /, **typed):
        form = {"copies": copies_of(state_of(table_id).table)[0].id, "reason": "Erasure request", "table_id": table_id}
        with django_capture_on_commit_callbacks(execute=True):
            return client_of(team.oli).post(reverse("sources:destroy", args=[table_id]), form | typed, follow=True)

    return the_latest_copy
