"""Stops a query that is running when someone cancels its job."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psycopg

from seshat_engine.errors import Cancelled
from seshat_engine.progress import Progress
from seshat_engine.readers.connection import Session

_POLL_SECONDS = 0.1


@contextmanager
def interruptible(session: Session, progress: Progress) -> Iterator[None]:
    finished = threading.Event()

    def watch() -> None:
        # A request that arrives between two statements is ignored, so it is repeated.
        while not finished.wait(_POLL_SECONDS):
            if progress.is_cancelled:
                with suppress(psycopg.Error):
                    session.cancel_safe()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    except psycopg.errors.QueryCanceled:
        if progress.is_cancelled:
            raise Cancelled from None
        raise
    finally:
        finished.set()
        watcher.join()
