"""Times finding the relationships among generated tables, against profiling them in the same run.

From a checkout: `.venv/bin/python -m benchmarks.relate --help`.
"""

import argparse
import resource
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from seshat_engine.profile.measure import profile_snapshot
from seshat_engine.progress import Progress
from seshat_engine.relationships.find import find_relationships
from seshat_engine.relationships.model import ProfiledTable
from seshat_engine.snapshot import temporary_snapshot
from seshat_engine.source import SourceColumn, SourceInfo

_SYLLABLES = ["ba", "ko", "mi", "tu", "ve", "ra", "lo", "zi"]


class GeneratedTable:
    def __init__(self, name: str, columns: dict[str, pa.Array]) -> None:
        self.info = SourceInfo(label=name, kind="csv", columns=[SourceColumn(name=one) for one in columns])
        self._rows = pa.table(columns)

    def batches(self, progress: Progress) -> Iterator[pa.RecordBatch]:
        yield from self._rows.to_batches(65_536)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=50, choices=range(4, 65), metavar="4..64")
    parser.add_argument("--rows", type=int, default=5_000_000, help="in all")
    options = parser.parse_args()
    planted: set[tuple[str, str]] = set()
    with ExitStack() as stack:
        generated = generate(options.tables, options.rows, planted)
        snapshots = [stack.enter_context(temporary_snapshot(table)) for table in generated]
        started = time.perf_counter()
        tables = [ProfiledTable(one.info.label, one, profile_snapshot(one)) for one in snapshots]
        profiled = time.perf_counter()
        found = {(one.child.label, one.parent.table) for one in find_relationships(tables)}
        profiling, relating = profiled - started, time.perf_counter() - profiled
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{len(tables)} tables, {sum(one.row_count for one in snapshots):,} rows, peak {peak:.0f} MB")
    print(f"Found {len(found & planted)} of {len(planted)} planted relationships, and {len(found - planted)} others")
    print(f"Profiling {profiling:.1f} s, relating {relating:.1f} s: {relating / profiling:.2f}x (target: 1.5x at most)")


def generate(count: int, rows: int, planted: set[tuple[str, str]]) -> Iterator[GeneratedTable]:
    """Made-up tables of growing size. Each refers to up to four smaller ones, and adds those to `planted`.

    A third of the keys are text, every fifth table has a composite key, and one reference in a thousand is an orphan.
    """
    random = np.random.default_rng(0)
    shares = np.geomspace(1, 2000, count)
    keys: dict[str, dict[str, pa.Array]] = {}
    for number, size in enumerate(np.maximum(shares / shares.sum() * rows, 10).round().astype(int)):
        name, numbers = f"{_SYLLABLES[number // 8]}{_SYLLABLES[number % 8]}{_SYLLABLES[number // 8]}t", np.arange(size)
        if number % 5 == 4:
            key = {f"{name}_no": _texts(numbers // 4 + 1), f"{name}_part_no": _texts(numbers % 4 + 1)}
        else:
            key = {f"{name}_id": _texts(numbers + 1, f"{name[:4].upper()}-" if number % 3 == 0 else "")}
        columns = dict(key)
        for parent in random.permutation(list(keys))[:4]:
            chosen = random.integers(len(next(iter(keys[parent].values()))), size=size)
            is_orphan = pa.array(random.random(size) < 0.001)
            columns |= {one: pc.if_else(is_orphan, "0", part.take(chosen)) for one, part in keys[parent].items()}
            planted.add((f"{name}.{' + '.join(keys[parent])}", parent))
        columns |= {
            "description": _texts(random.permutation(size), f"Made-up {name} "),
            "status": _texts(random.integers(1, 6, size)),
            "quantity": _texts(random.integers(1, 50, size)),
            "amount": _texts(random.integers(100, 100_000, size) / 100),
            "created_on": _texts(np.datetime64("2022-01-01") + random.integers(1000, size=size)),
        }
        keys[name] = key
        yield GeneratedTable(name, columns)


def _texts(values: ArrayLike, prefix: str = "") -> pa.Array:
    return pc.binary_join_element_wise(prefix, pa.array(values).cast(pa.string()), "")


if __name__ == "__main__":
    main()
