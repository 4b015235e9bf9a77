import pytest

from seshat_engine.pilot import run_pilot


@pytest.fixture(scope="session")
def flawed(warehouse):
    return run_pilot(warehouse.owner)


@pytest.fixture(scope="session")
def mended(warehouse):
    return run_pilot(warehouse.owner, ())
