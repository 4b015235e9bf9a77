import pytest

from tests.apps.chain.questions.asking import upload_everything
from tests.apps.saved_steps import once


@pytest.fixture
def everything(team):
    once(upload_everything, team)
    return "sales"
