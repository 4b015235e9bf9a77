import pytest

from seshat_engine.exports.git.push import create_local_repository


@pytest.fixture
def repository(tmp_path):
    create_local_repository(tmp_path / "maps.git")
    return tmp_path / "maps.git"
