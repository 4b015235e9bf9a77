import pytest

from apps.sets.services import members
from tests.apps.saved_steps import once
from tests.apps.sets.shop import upload_all
from tests.apps.team import run_jobs


@pytest.fixture
def shop_tables(team):
    return once(upload_all, team)


@pytest.fixture
def shop_set(team, shop_tables):
    """The made-up shop's four tables, with their relationships found."""
    table_set = members.make_set("Shop", shop_tables, actor=team.ana)
    run_jobs()
    table_set.refresh_from_db()
    return table_set
