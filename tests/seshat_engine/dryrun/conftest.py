import pytest

from tests.seshat_engine.sources import snapshot_of


@pytest.fixture
def table(tmp_path):
    """A snapshot of the given columns, after an `id` that numbers the rows unless one is given."""

    def make(**columns):
        columns = {"id": [f"r{n}" for n in range(len(next(iter(columns.values()))))], **columns}
        return snapshot_of(tmp_path, list(columns), list(zip(*columns.values(), strict=True)))

    return make
