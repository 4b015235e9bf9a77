import gc

import pytest
from hypothesis import settings

from tests.warehouse import running_warehouse

settings.register_profile("few", max_examples=20, derandomize=True, deadline=None, database=None)
settings.register_profile("many", settings.get_profile("few"), max_examples=200)
settings.load_profile("few")


# At Python's default of 700, a tenth of the run goes into looking for cycles among objects that are all still in use.
gc.set_threshold(50_000)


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
