import pytest
from hypothesis import settings

from tests.warehouse import running_warehouse

pytest_plugins = ["tests.speed"]

_LONGEST_FIRST = "browser", "seshat_web", "apps/routes", "apps/changes", "apps"

settings.register_profile("few", max_examples=20, derandomize=True, deadline=None, database=None)
settings.register_profile("many", settings.get_profile("few"), max_examples=200)
settings.load_profile("few")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Long tests start first, so that the workers end together.

    Tests that share a running instance stay in one process: all the browser's, and otherwise those of one file.
    """
    items.sort(key=lambda item: [not item.nodeid.startswith(f"tests/{folder}/") for folder in _LONGEST_FIRST])
    for item in items:
        folder = item.path.parent.name
        item.add_marker(pytest.mark.xdist_group(folder if folder == "browser" else f"{folder}.{item.path.stem}"))


@pytest.fixture(scope="session")
def warehouse(tmp_path_factory):
    with running_warehouse(tmp_path_factory.mktemp("warehouse")) as house:
        yield house
