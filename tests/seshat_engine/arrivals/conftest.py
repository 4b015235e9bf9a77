import pytest

from tests.seshat_engine.arrivals.shop import Shop


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)
