"""Speeds the tests up: collects garbage less often, and reuses empty DuckDB databases."""

import gc
import os
from collections import defaultdict
from contextlib import ExitStack, contextmanager

import pytest

from seshat_engine import duck
from tests.examples import is_lengthy_run

gc.set_threshold(50_000)  # at the usual 700, the collector mostly looks at objects that are still in use


@pytest.fixture(scope="session", autouse=True)
def _reuse_empty_duckdbs():
    """Starting DuckDB takes longer than most tests' queries. Lengthy runs and running instances always start one."""
    connect, idle_by_limit = duck.connect, defaultdict(list)

    @contextmanager
    def connect_or_reuse():
        idle = idle_by_limit[os.environ.get("SESHAT_WEB_QUERY_MEMORY")]
        try:
            database, closing = idle.pop()
        except IndexError:
            closing = ExitStack()
            database = closing.enter_context(connect())
        with closing:
            yield database
            if not database.execute("SHOW TABLES").fetchall():
                idle.append((database, closing.pop_all()))

    with pytest.MonkeyPatch.context() as patch:
        if not is_lengthy_run():
            patch.setattr(duck, "connect", connect_or_reuse)
        yield
    for idle in idle_by_limit.values():
        for _, closing in idle:
            closing.close()
