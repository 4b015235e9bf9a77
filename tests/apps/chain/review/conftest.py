import pytest


@pytest.fixture
def ready(team, sales):
    """The id of a table that nothing keeps from being submitted."""
    team.prepare(sales)
    return sales
