import pytest

from apps.builds.services import checkpoints
from apps.sources.connections import add_connection
from tests.apps.builds.deploying import deploy_drafts, room_for
from tests.apps.team import run_jobs


@pytest.fixture(autouse=True)
def _with_a_sandbox(sandbox):
    pass


@pytest.fixture
def approved(approved_shop):
    return approved_shop


@pytest.fixture
def ready(team, approved):
    """Approved, and past a checkpoint at which nothing collides."""
    checkpoints.look_for_collisions(approved, actor=team.ana)
    run_jobs()
    return approved


@pytest.fixture
def dw(team, warehouse):
    with room_for("shop", warehouse):
        yield add_connection("dw", warehouse.dsn(), actor=team.ada)


@pytest.fixture
def deployed(team, ready, dw, warehouse, tmp_path):
    deploy_drafts(team, warehouse, tmp_path / "zip")
    return ready
