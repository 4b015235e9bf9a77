import pytest

from tests.engine.drafts.conftest import database  # noqa: F401 - a fixture
from tests.engine.metabase.shop import approved_shop


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    return approved_shop(tmp_path_factory.mktemp("shop"))
