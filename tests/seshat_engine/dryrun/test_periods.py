import random
from datetime import date, timedelta
from io import BytesIO

import pyarrow as pa
import pytest

from seshat_engine.dryrun.periods import DayReading, Period, ReplacedPeriod, WithoutPeriods
from seshat_engine.readers import batching
from seshat_engine.readers.files import FileSource
from seshat_engine.readers.inputs import InputFile, ReadOptions
from seshat_engine.readers.stored_files import StoredFile, fold_stored
from seshat_engine.snapshot import new_key, write_snapshot

START = date(2024, 1, 1)


@pytest.mark.parametrize(
    ("reading", "text", "day"),
    [
        ({"silver_type": "date", "date_format": "%d/%m/%Y"}, " 03/02/2024 ", date(2024, 2, 3)),
        ({"silver_type": "date", "date_format": "excel_serial"}, "45325", date(2024, 2, 3)),
        ({"silver_type": "timestamp"}, "2024-02-03 23:59:59", date(2024, 2, 3)),
        ({"silver_type": "timestamptz", "day_zone": "Asia/Tokyo"}, "2024-02-03T23:30:00Z", date(2024, 2, 4)),
    ],
)
def test_a_day_is_read_as_the_map_reads_it(reading, text, day):
    days = DayReading(column="Sold", **reading).days_of(pa.array([text, None, "soon", text]))
    assert days.tolist() == [day, None, None, day]


@pytest.mark.parametrize("seed", range(6))
def test_any_history_of_periods_leaves_the_rows_that_a_list_would(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(batching, "_MOST_ROWS", 7)  # so that batches end inside files
    dice, files, replaced, expected = random.Random(seed), [], [], []
    for number in range(1, 7):
        days = [dice.choice([None, *[START + timedelta(dice.randrange(20))] * 5]) for _ in range(dice.randrange(12))]
        rows, name = [(f"R{number}-{place}", day) for place, day in enumerate(days)], "Day" if number > 3 else "Sold"
        if dice.random() < 0.6:
            first = START + timedelta(dice.randrange(15))
            period = Period(column=name, silver_type="date", first=first, last=first + timedelta(dice.randrange(8)))
            replaced.append(ReplacedPeriod(period, number))
            expected = [(one, day) for one, day in expected if not (day and period.first <= day <= period.last)]
        expected += rows
        text = f"Receipt,{name}\n" + "".join(f"{one},{day or ''}\n" for one, day in rows)
        file = InputFile(f"{number}.csv", lambda text=text: BytesIO(text.encode()))
        source = FileSource([(file, ReadOptions(header_row=1, keep_footer=True))])
        files.append(StoredFile(write_snapshot(source, tmp_path / str(number), new_key()), number))
    renames = [("Sold", "Day")]
    source = WithoutPeriods(
        fold_stored(files, renames=renames), [one.rows.row_count for one in files], replaced, renames
    )
    snapshot = write_snapshot(source, tmp_path / "all", new_key())
    assert snapshot.reader([0]).read_all().column(0).to_pylist() == [one for one, _ in expected]
    assert (list(snapshot.positions), sum(part.row_count for part in snapshot.info.parts)) == (
        ["Receipt", "Day"],
        len(expected),
    )
