import pytest

from seshat_engine.pilot import run_pilot
from tests.seshat_engine.sql.building import approved, new_database
from tests.seshat_engine.sql.stores import approved_stores


@pytest.fixture
def database(warehouse):
    with new_database(warehouse) as made:
        yield made


@pytest.fixture(scope="session")
def sales(tmp_path_factory):
    return approved(tmp_path_factory.mktemp("sales"))


@pytest.fixture(scope="session")
def stores(tmp_path_factory):
    return approved_stores(tmp_path_factory.mktemp("stores"))


@pytest.fixture(scope="session")
def flawed(warehouse):
    return run_pilot(warehouse.owner)


@pytest.fixture(scope="session")
def mended(warehouse):
    return run_pilot(warehouse.owner, ())
