import pytest

from tests.apps.chain.steps.working import Desk


@pytest.fixture
def desk_at(team):
    return lambda content: Desk(team.ana, team.upload(content))
