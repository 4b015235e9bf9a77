import logging
import traceback
from typing import Any


class WithoutValues(logging.Formatter):
    """Logs where an exception arose but not what it says: a library's message may quote a row or a password."""

    def format(self, record: logging.LogRecord) -> str:
        # A record keeps the first rendering of its exception, whichever formatter made it.
        return super().format(logging.makeLogRecord(vars(record) | {"exc_text": None}))

    def formatException(self, ei: Any) -> str:  # noqa: N802
        lines, error, seen = [], ei[1], set()
        while error is not None and id(error) not in seen:
            seen.add(id(error))
            lines += [f"{type(error).__module__}.{type(error).__qualname__} at\n"]
            lines += traceback.format_tb(error.__traceback__)
            error = error.__cause__ or error.__context__
        return "".join(lines).rstrip()
