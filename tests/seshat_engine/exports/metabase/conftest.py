import pytest

from tests.seshat_engine.exports.metabase.shop import approved_shop


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    return approved_shop(tmp_path_factory.mktemp("shop"))
