import pytest
from hypothesis import settings

from tests.warehouse import running_warehouse

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def warehouse(tmp_path_factory):
    with running_warehouse(tmp_path_factory.mktemp("warehouse")) as house:
        yield house
