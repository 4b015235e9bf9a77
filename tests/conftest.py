import pytest
from hypothesis import settings

from tests.warehouse import running_warehouse

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a running instance stay in one process: all the browser's, and otherwise those of one file."""
    for item in items:
        folder = item.path.parent.name
        item.add_marker(pytest.mark.xdist_group(folder if folder == "browser" else f"{folder}.{item.path.stem}"))


@pytest.fixture(scope="session")
def warehouse(tmp_path_factory):
    with running_warehouse(tmp_path_factory.mktemp("warehouse")) as house:
        yield house
