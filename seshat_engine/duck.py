"""Opens DuckDB with our settings, and quotes text for its SQL."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

_DEFAULT_MEMORY = "600MB"


@contextmanager
def connect() -> Iterator[duckdb.DuckDBPyConnection]:
    # What DuckDB spills is not encrypted, so it goes to a private folder that ends with the connection.
    with tempfile.TemporaryDirectory(prefix="seshat-web-") as spill:
        config: dict[str, str | bool | int | float | list[str]] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": spill,
            "memory_limit": os.environ.get("SESHAT_WEB_QUERY_MEMORY", _DEFAULT_MEMORY),
        }
        with duckdb.connect(config=config) as connection:
            connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
            yield connection


def text(value: str) -> str:
    """A SQL literal for any text. It is written in hex, so nothing in it can be read as SQL."""
    return f"decode(unhex('{value.encode().hex()}'))"
