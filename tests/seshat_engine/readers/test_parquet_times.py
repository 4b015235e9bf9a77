import datetime as dt
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq

from tests.seshat_engine.readers.reading import parquet_of, read

OPEN_END = dt.datetime.fromisoformat("9999-12-31 23:59:59.999999")
FINE = 1_710_410_709_123_456_789


def int96_of(columns, **options):
    table = pa.table(columns)
    pq.write_table(table, stream := io.BytesIO(), use_deprecated_int96_timestamps=True, **options)
    return stream.getvalue()


def test_int96_keeps_far_days_and_nanoseconds():
    far = ["9999-12-31 23:59:59.999999", "0001-01-01 00:00:00", "1500-06-01 10:00:00.25", None]
    columns = {
        "far": pa.array([text and dt.datetime.fromisoformat(text) for text in far], pa.timestamp("us")),
        "fine": pa.array([FINE, -1, 0, None], pa.timestamp("ns")),
    }
    fine = ["2024-03-14 10:05:09.123456789", "1969-12-31 23:59:59.999999999", "1970-01-01 00:00:00", None]
    for has_schema in (True, False):
        content = int96_of(columns, store_schema=has_schema, row_group_size=3)
        assert read(content)[1:] == list(map(list, zip(far, fine, strict=True)))


def test_times_inside_lists_structs_and_maps_land_as_they_do_outside():
    micro, nano = pa.timestamp("us"), pa.timestamp("ns")
    columns = {
        "list": pa.array([None, [], [OPEN_END, None]], pa.list_(micro)),
        "struct": pa.array([None, {}, {"at": [FINE], "qty": 2}], pa.struct({"at": pa.list_(nano), "qty": pa.int8()})),
        "map": pa.array([None, [], [("end", OPEN_END)]], pa.map_(pa.string(), micro)),
    }
    for content in (int96_of(columns, store_schema=False), int96_of(columns), parquet_of(pa.table(columns))):
        assert [[cell and json.loads(cell) for cell in row] for row in read(content)[1:]] == [
            [None, None, None],
            [[], {"at": None, "qty": None}, []],
            [[str(OPEN_END), None], {"at": ["2024-03-14 10:05:09.123456789"], "qty": 2}, [["end", str(OPEN_END)]]],
        ]


def test_nanoseconds_and_days_beyond_python_are_written_out():
    columns = {
        "2024-03-14 10:05:09.123456789Z": pa.array([FINE], pa.timestamp("ns", "UTC")),
        "00:00:01.000000001": pa.array([10**9 + 1], pa.time64("ns")),
        "0:00:01.000000001": pa.array([10**9 + 1], pa.duration("ns")),
        "1 day, 0:00:00.250000": pa.array([86_400_250], pa.duration("ms")),
        "10000-01-01": pa.array([2_932_897], pa.date32()),
        '["10000-01-01"]': pa.array([[2_932_897]], pa.list_(pa.date32())),
        "65347-06-24 03:33:20": pa.array([2 * 10**18], pa.timestamp("us")),
        "infinity": pa.array([2**63 - 1], pa.timestamp("us", "UTC")),
        "-infinity": pa.array([1 - 2**31], pa.date32()),
    }
    assert read(parquet_of(pa.table(list(columns.values()), names=["same"] * len(columns))))[1] == list(columns)
