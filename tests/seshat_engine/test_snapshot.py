import pytest

from seshat_engine.errors import InputError
from seshat_engine.snapshot import SnapshotFile, new_key, write_snapshot
from tests.seshat_engine.sources import Rows, snapshot_of

HEADER, ROWS = ["Qty", "qty"], [("1", "marker-a"), (None, ""), ("3", None)]


def test_rows_come_back_as_they_went_in(tmp_path):
    snapshot = snapshot_of(tmp_path, HEADER, ROWS, batch_rows=2)
    assert snapshot.row_count == 3
    assert snapshot.positions == {"Qty": 0, "qty": 1}
    assert snapshot.reader([1, 0]).read_all().to_pydict() == {"c1": ["marker-a", "", None], "c0": ["1", None, "3"]}


def test_a_table_without_rows_keeps_its_columns(tmp_path):
    snapshot = snapshot_of(tmp_path, HEADER, [])
    assert (snapshot.row_count, list(snapshot.positions)) == (0, HEADER)


def test_the_file_tells_nothing_without_its_key(tmp_path):
    path = snapshot_of(tmp_path, HEADER, ROWS).path
    assert b"marker" not in path.read_bytes()
    assert b"Qty" not in path.read_bytes()
    with pytest.raises(InputError, match="missing or damaged"):
        SnapshotFile(path, new_key())


def test_the_fingerprint_follows_the_content_alone(tmp_path):
    def fingerprint(rows, **options):
        return snapshot_of(tmp_path, ["a"], [(value,) for value in rows], **options).fingerprint

    assert fingerprint(["ab", None, "c"], batch_rows=1) == fingerprint(["ab", None, "c"])
    assert len({fingerprint(rows) for rows in (["ab", "c"], ["a", "bc"], ["abc", ""], ["abc", None])}) == 4


def test_a_source_that_fails_halfway_leaves_no_file(tmp_path):
    class Failing(Rows):
        def batches(self, progress):
            yield from super().batches(progress)
            raise InputError("The connection dropped.")

    with pytest.raises(InputError, match="dropped"):
        write_snapshot(Failing(HEADER, ROWS), tmp_path / "half.parquet", new_key())
    assert not list(tmp_path.iterdir())
