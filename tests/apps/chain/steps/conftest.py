import pytest

from tests.apps.chain.steps.working import StepPages
from tests.apps.saved_steps import once


@pytest.fixture
def pages_at(team):
    def at(content):
        return StepPages(team.ana, once(team.upload, content if isinstance(content, bytes) else content.csv_bytes()))

    return at
