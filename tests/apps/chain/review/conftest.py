import pytest

from tests.apps.saved_steps import once


@pytest.fixture
def ready(team, sales):
    """The id of a table that nothing keeps from being submitted."""
    once(team.prepare, sales)
    return sales
