"""False alarms and missed faults: `python -m benchmarks.arrivals FILE [--mapped-on MONTHS] [--stores N] [--show]`.

The file is fed month by month, by the date in its recommended map. Each month is judged as it is, and some months
again with one fault planted. `--speed ROWS` times a verdict on a made-up table instead.
"""

import argparse
import random
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from benchmarks import dry_run as made_up
from benchmarks.arrival_faults import FedFile, Row, planted
from seshat_engine.arrivals.judging import judge
from seshat_engine.arrivals.mapped import MappedData, as_date
from seshat_engine.arrivals.verdict import DataVerdict
from seshat_engine.dryrun.cache import clear_cache
from seshat_engine.dryrun.evaluator import evaluating
from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.maps.chain import recommend_map
from seshat_engine.maps.document import SourceMap
from seshat_engine.profile.measure import profile_snapshot
from seshat_engine.progress import SILENT, Progress
from seshat_engine.readers.files import FileSource
from seshat_engine.readers.inputs import InputFile, ReadOptions
from seshat_engine.snapshot import SnapshotFile, new_key, write_snapshot
from seshat_engine.source import Source, SourceInfo, SourcePart

Files = Sequence[Sequence[Row]]


@dataclass(frozen=True)
class _HeldFiles:
    like: SourceInfo
    files: Files

    @property
    def info(self) -> SourceInfo:
        parts = [SourcePart(name=f"file {n}", row_count=len(rows)) for n, rows in enumerate(self.files, 1)]
        return self.like.model_copy(update={"parts": parts})

    def batches(self, progress: Progress) -> Iterator[pa.RecordBatch]:
        if columns := list(zip(*(row for rows in self.files for row in rows), strict=True)):
            yield pa.record_batch(
                [pa.array(one, pa.string()) for one in columns], names=list(map(str, range(len(columns))))
            )


@dataclass(frozen=True)
class _FirstRows:
    whole: SnapshotFile
    rows: int

    @property
    def info(self) -> SourceInfo:
        return self.whole.info

    def batches(self, progress: Progress) -> Iterator[pa.RecordBatch]:
        left = self.rows
        for batch in self.whole.reader(self.whole.positions.values()):
            yield batch.slice(0, left)
            left = max(left - len(batch), 0)


def _write(folder: Path, source: Source) -> SnapshotFile:
    key = new_key()
    return write_snapshot(source, folder / f"{key[:8].hex()}.parquet", key)


def _recommended(snapshot: SnapshotFile) -> tuple[SourceMap, frozenset[str]]:
    profile = profile_snapshot(snapshot)
    return recommend_map(profile, "sample"), frozenset(profile.sensitive_columns)


def _by_month(whole: SnapshotFile) -> tuple[list[list[Row]], dict[Row, int]]:
    """Each month's rows, and each row's day of the month. Rows with no date are dealt out evenly."""
    source_map, _ = _recommended(whole)
    with evaluating(whole) as data:
        mapped = MappedData(data, source_map, (), SILENT)
        if mapped.days is None:
            sys.exit("The recommended map has no date to feed the file by.")
        days = [as_date(day) if has else None for day, has in zip(mapped.days, mapped.has_day, strict=True)]
    rows = [tuple(row) for row in whole.rows(range(whole.row_count), list(whole.positions.values()))]
    names = sorted({day.replace(day=1) for day in days if day})
    months = defaultdict(list)
    for number, (row, day) in enumerate(zip(rows, days, strict=True)):
        months[day.replace(day=1) if day else names[number % len(names)]].append(row)
    return [months[name] for name in names], {row: day.day for row, day in zip(rows, days, strict=True) if day}


def _dealt(rows: list[Row], stores: int) -> list[list[Row]]:
    shuffled = random.Random(1).sample(rows, len(rows)) if stores > 1 else rows
    return [shuffled[store::stores] for store in range(stores)]


def _alarms(verdict: DataVerdict) -> set[tuple[str, str]]:
    return {(one.kind, one.subject) for one in verdict.alarms}


def _measure(folder: Path, options: argparse.Namespace) -> None:
    whole = _write(folder, FileSource([(InputFile.at(options.file), ReadOptions())]))
    months, days = _by_month(whole)

    def snapshot(files: Files) -> SnapshotFile:
        return _write(folder, _HeldFiles(whole.info, files))

    source_map, masked = _recommended(snapshot(months[: options.mapped_on]))
    start, deliveries = options.mapped_on or 1, [_dealt(rows, options.stores) for rows in months]
    sample = FedFile(list(whole.positions), source_map, masked, days)
    tried_on = set(
        range(len(months) - 2, max(start, 3) - 1, -max(len(months) // (options.trials or 1), 1))[: options.trials]
    )
    alarmed = blocked = 0
    kinds, tried, caught, named = (Counter[str]() for _ in range(4))
    for number in range(start, len(months)):
        held = [rows for files in deliveries[:number] for rows in files]
        before = snapshot(held)

        def verdict_on(files: Files, before: SnapshotFile = before, held: Files = held) -> DataVerdict:
            return judge(before, snapshot([*held, *files]), source_map, masked=masked, added_from=before.row_count)

        plain = verdict_on(deliveries[number])
        alarmed += not plain.is_routine
        blocked += any(one.level == "breaking" for one in plain.alarms)
        kinds.update({one.kind for one in plain.alarms})
        for one in plain.alarms if options.show else ():
            print(f"month {number + 1}: {one.level}: {one.message}")
        first, *others = deliveries[number]
        faults = planted(sample, first, deliveries[number - 1][0], deliveries[min(number + 1, len(months) - 1)][0])
        for fault in faults if number in tried_on else ():
            found = {kind for kind, _ in _alarms(verdict_on([fault.rows, *others])) - _alarms(plain)}
            tried[fault.name] += 1
            caught[fault.name] += bool(found)
            named[fault.name] += not found.isdisjoint(fault.kinds)
            if options.show and found.isdisjoint(fault.kinds):
                print(f"month {number + 1}: {fault.name} in {len(first)} rows gave {sorted(found)}")
    print(
        f"{options.file.name}: {alarmed} of {len(months) - start} months raise an alarm, {blocked} break: {dict(kinds)}"
    )
    print(f"{'fault':28}planted  caught   named")
    for name, times in tried.items():
        print(f"{name:28}{times:7}{caught[name]:8}{named[name]:8}")


def _time(folder: Path, rows: int) -> None:
    width, held = 24, rows - rows // 100
    after, source_map = _write(folder, made_up.MadeUpSales(rows, width)), SourceMap.from_plain(made_up.first_map(width))
    before = _write(folder, _FirstRows(after, held))
    print(f"{f'{rows:,} rows x {width} columns':30}  wall s   CPU s")
    for label, work in {
        "two dry runs": lambda: [dry_run(one, source_map) for one in (before, after)],
        "judge 1% more rows": lambda: judge(before, after, source_map, added_from=held),
        "judge 1% fewer rows": lambda: judge(after, before, source_map),
    }.items():
        clear_cache()
        made_up.timed(label, work)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, nargs="?")
    parser.add_argument("--mapped-on", type=int, help="recommend the map on the first months, not on the whole file")
    parser.add_argument("--stores", type=int, default=1, help="deal each month into files, and plant faults in one")
    parser.add_argument("--trials", type=int, default=6, help="how many months get the faults")
    parser.add_argument("--show", action="store_true", help="print each false alarm, and each fault not named")
    parser.add_argument("--speed", type=int, metavar="ROWS")
    options = parser.parse_args()
    if not options.file and not options.speed:
        parser.error("Give a file, or --speed.")
    with tempfile.TemporaryDirectory() as folder:
        if options.speed:
            _time(Path(folder), options.speed)
        else:
            _measure(Path(folder), options)


if __name__ == "__main__":
    main()
