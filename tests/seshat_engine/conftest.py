import pytest

from seshat_engine.pilot import run_pilot
from tests.seshat_engine.sql.building import approved, new_database


@pytest.fixture
def database(warehouse):
    with new_database(warehouse) as made:
        yield made


@pytest.fixture(scope="session")
def sales(tmp_path_factory):
    return approved(tmp_path_factory.mktemp("sales"))


@pytest.fixture(scope="session")
def flawed(warehouse):
    return run_pilot(warehouse.owner)


@pytest.fixture(scope="session")
def mended(warehouse):
    return run_pilot(warehouse.owner, ())
