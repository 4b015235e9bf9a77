import json
import logging
import re
import traceback
from datetime import UTC, datetime

_SECRET_PATH = re.compile(r"(/accounts/(?:join|reset)/)\S+")


class RedactingJsonFormatter(logging.Formatter):
    """A JSON object per line. It says where an exception arose but not its message, which may quote a row."""

    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "at": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": _SECRET_PATH.sub(r"\1...", record.getMessage()),
        }
        if record.exc_info and record.exc_info[1]:
            line["errors"] = _exception_chain(record.exc_info[1])
        return json.dumps(line)


def _exception_chain(error: BaseException | None) -> list[dict[str, object]]:
    found: dict[int, dict[str, object]] = {}
    while error is not None and id(error) not in found:
        frames = [f"{one.filename}:{one.lineno} {one.name}" for one in traceback.extract_tb(error.__traceback__)]
        found[id(error)] = {"type": f"{type(error).__module__}.{type(error).__qualname__}", "frames": frames}
        error = error.__cause__ or error.__context__
    return list(found.values())
