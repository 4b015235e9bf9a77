from functools import cache

import pytest

from tests import samples
from tests.seshat_engine.maps.tables import Table
from tests.seshat_engine.sources import Rows


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """A made-up table by name, profiled once."""
    return cache(lambda name, rows=1200: Table(getattr(samples, name)(rows), tmp_path_factory.mktemp(name), name))


@pytest.fixture
def typed(tmp_path_factory):
    return lambda header, rows: Table(Rows(header, rows), tmp_path_factory.mktemp("typed"), "typed")


@pytest.fixture
def shop(sample):
    return sample("shop_sales")


@pytest.fixture
def office(sample):
    return sample("office_orders")


@pytest.fixture
def web(sample):
    return sample("web_invoices")


@pytest.fixture
def till(sample):
    return sample("till_lines")


@pytest.fixture
def cafe(sample):
    return sample("cafe_sales")
