import pytest

from apps.dashboards.services.overview import make_overview


@pytest.fixture
def overview(team, approved):
    return make_overview(approved, actor=team.ana)
