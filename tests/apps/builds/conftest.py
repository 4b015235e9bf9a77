import os

import pytest
from django.core.cache import cache

from apps.builds.services import checkpoints
from apps.sources.connections import add_connection
from tests.apps.builds.deploying import CSV, room_for
from tests.apps.team import run_jobs


@pytest.fixture(autouse=True)
def sandbox(settings):
    """The tests' own cluster, as the embedded one is for an instance."""
    settings.SANDBOX_URL = os.environ["SESHAT_WEB_DATABASE_URL"]
    cache.clear()
    return settings.SANDBOX_URL


@pytest.fixture
def shop(team):
    return team.upload(CSV, "shop")


@pytest.fixture
def approved(team, shop):
    team.approve(shop)
    return shop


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
