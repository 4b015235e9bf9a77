import pytest

from tests.apps.chain.renames.renaming import approved_till
from tests.apps.saved_steps import once


@pytest.fixture
def till(team):
    return once(approved_till, team)
