import pytest

from apps.workbench.actions.dashboards import make_overview
from tests.web.metrics.conftest import approved, revenue  # noqa: F401 - fixtures


@pytest.fixture
def overview(team, approved):  # noqa: F811
    return make_overview(approved, actor=team.ana)
