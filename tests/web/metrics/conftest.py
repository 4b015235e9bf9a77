import pytest


@pytest.fixture
def approved(team, sales):
    team.approve(sales)
    return sales
