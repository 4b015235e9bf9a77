"""Spreading a profile over the cores. Arrow and NumPy release the interpreter's lock, so threads are enough."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from apps.engine.progress import Progress

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_MOST_THREADS = 4  # each holds a few copies of a column
_FEWEST_ROWS = 20_000  # on fewer, threads only wait for each other


@dataclass(frozen=True)
class Work:
    progress: Progress
    pool: ThreadPoolExecutor | None

    def map(self, stage: str, task: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
        """Progress is reported from the calling thread, which may hold a database connection."""
        results: list[_Result] = []
        self.progress.report(stage, 0, len(items))
        for result in self.pool.map(task, items) if self.pool else map(task, items):
            results.append(result)
            self.progress.report(stage, len(results), len(items))
        return results


@contextmanager
def start_work(row_count: int, progress: Progress) -> Iterator[Work]:
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
    try:
        yield Work(progress, pool if row_count >= _FEWEST_ROWS else None)
    finally:
        pool.shutdown(cancel_futures=True)
