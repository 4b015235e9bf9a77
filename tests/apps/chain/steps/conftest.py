import pytest

from tests.apps.chain.steps.working import Desk
from tests.apps.saved_steps import once


@pytest.fixture
def desk_at(team):
    def at(content):
        return Desk(team.ana, once(team.upload, content if isinstance(content, bytes) else content.csv_bytes()))

    return at
