import pytest

from apps.exports.services.repositories import repository_named


@pytest.fixture
def local(db):
    return repository_named("local")
