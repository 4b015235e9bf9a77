import pytest

from tests.apps.chain.review.stores import map_stores
from tests.apps.saved_steps import once


@pytest.fixture
def ready(team, sales):
    """The id of a table that nothing keeps from being submitted."""
    once(team.prepare, sales)
    return sales


@pytest.fixture
def mapped_stores(team):
    """Four tables that look each other up, each ready to submit."""
    once(map_stores, team)


@pytest.fixture
def approved_stores(team, mapped_stores):
    once(team.approve_together, "takings", "refunds")
