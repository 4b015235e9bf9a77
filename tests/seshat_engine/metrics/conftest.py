from contextlib import ExitStack

import pytest

from seshat_engine.maps.document import SourceMap
from seshat_engine.metrics.star import star_of
from tests.seshat_engine.metrics.shop import ROWS, Sale, shop_map
from tests.seshat_engine.sources import snapshot_of


@pytest.fixture
def star_with(tmp_path):
    with ExitStack() as stack:

        def make(plain=None, rows=ROWS, header=Sale._fields):
            source_map = SourceMap.from_plain(plain or shop_map())
            return stack.enter_context(star_of(snapshot_of(tmp_path, header, rows), source_map))

        yield make


@pytest.fixture
def star(star_with):
    return star_with()
