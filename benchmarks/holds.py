"""Times the search for held columns against the profile that it follows: `python -m benchmarks.holds`."""

import time
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine.profile.holds.past import TablePast
from seshat_engine.profile.holds.search import HoldSearch
from seshat_engine.profile.holds.values import ValueIndex, personal_columns
from seshat_engine.profile.measure import profile_snapshot
from seshat_engine.progress import Progress
from seshat_engine.readers.batching import text_batch
from seshat_engine.snapshot import temporary_snapshot
from seshat_engine.source import SourceColumn, SourceInfo

_SHAPES = {"long": (1_000_000, 10), "wide": (2_000, 1_000)}
_VARIETY = [1, 0.2, 0.01, 0.001, 0.0001]  # distinct values per row, of each column in turn


class _Month:
    """Columns of text, of which every tenth is personal and nearly unique."""

    def __init__(self, rows: int, width: int, seed: int) -> None:
        self._rows, self._dice = rows, np.random.default_rng(seed)
        self.info = SourceInfo(label="month", kind="csv", columns=[SourceColumn(name=f"c{n}") for n in range(width)])

    def batches(self, progress: Progress) -> Iterator[pa.RecordBatch]:
        yield text_batch([self._column(position) for position in range(len(self.info.columns))])

    def _column(self, position: int) -> pa.Array:
        numbers = self._dice.integers(3 + int(self._rows * _VARIETY[position % len(_VARIETY)]), size=self._rows)
        return pc.binary_join_element_wise(f"made up {position}", pa.array(numbers).cast(pa.string()), " ")


def main() -> None:
    for shape, (rows, width) in _SHAPES.items():
        with temporary_snapshot(_Month(rows, width, 1)) as old, temporary_snapshot(_Month(rows, width, 2)) as new:
            before, started = profile_snapshot(old), time.process_time()
            profile, profiled = profile_snapshot(new), time.process_time()
            flagged = list(old.positions)[::10]
            past = TablePast(before, old, flagged, mapped=old.positions)
            sources = personal_columns(old, flagged)
            held = HoldSearch(profile, new, past, ValueIndex(new, profile.columns), sources).reasons
            print(
                f"{shape}: {rows:,} rows, {width:,} columns, {len(flagged)} masked, {len(held)} held. Processor time: "
                f"profile {profiled - started:.1f} s, search {time.process_time() - profiled:.1f} s"
            )


if __name__ == "__main__":
    main()
