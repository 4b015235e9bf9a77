import pytest

from apps.demo.pilot import Pilot
from tests.apps.changes.asking import Visitor
from tests.apps.team import run_jobs


@pytest.fixture(autouse=True)
def _with_a_sandbox(sandbox):
    pass


@pytest.fixture
def approved(approved_shop):
    return approved_shop


@pytest.fixture
def pilot(team):
    """Ana transforms and operates, Oli is the steward and reviews, Dee owns the source and approves the release."""
    Pilot(team.ana, team.oli, team.dee, run_jobs).seed()
    run_jobs()
    return [Visitor(person, "orders") for person in (team.ana, team.oli, team.dee)]


@pytest.fixture
def people(team, approved):
    return [Visitor(person, approved) for person in (team.ana, team.oli, team.dee)]
