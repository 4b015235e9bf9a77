import pytest

from apps.dashboards.services.overview import make_overview
from tests.apps.metrics.conftest import approved, revenue  # noqa: F401 - fixtures


@pytest.fixture
def overview(team, approved):  # noqa: F811
    return make_overview(approved, actor=team.ana)
