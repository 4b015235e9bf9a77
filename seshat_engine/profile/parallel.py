"""Runs profiling tasks in parallel. Arrow and NumPy release the GIL, so threads are enough."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

import pyarrow as pa

from seshat_engine.progress import Progress

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_LARGE_ROWS = 2_000_000  # from here memory is scarcer than time: each thread holds a few copies of a column
_FEWEST_ROWS = 20_000  # on fewer, threads only wait for each other


@dataclass(frozen=True)
class WorkerPool:
    progress: Progress
    pool: ThreadPoolExecutor | None
    is_large: bool

    def map(self, stage: str, task: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
        """Progress is reported from the calling thread, which may hold a database connection."""
        results: list[_Result] = []

        def run_and_free(item: _Item) -> _Result:
            result = task(item)
            if self.is_large:
                pa.default_memory_pool().release_unused()  # NumPy cannot use what Arrow's allocator holds back
            return result

        self.progress.report(stage, 0, len(items))
        for result in self.pool.map(run_and_free, items) if self.pool else map(task, items):
            results.append(result)
            self.progress.report(stage, len(results), len(items))
        return results


@contextmanager
def worker_pool(row_count: int, progress: Progress) -> Iterator[WorkerPool]:
    is_large = row_count >= _LARGE_ROWS
    if is_large:
        pa.default_memory_pool().release_unused()
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 2 if is_large else 4))
    try:
        yield WorkerPool(progress, pool if row_count >= _FEWEST_ROWS else None, is_large)
    finally:
        pool.shutdown(cancel_futures=True)
