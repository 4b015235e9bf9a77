"""Size and time limits on a source. Each is an environment variable, read when it is needed."""

import os
from dataclasses import dataclass

from seshat_engine.errors import InputError


@dataclass(frozen=True)
class Limit:
    variable: str
    default: int
    unit: str

    @property
    def value(self) -> int:
        text = os.environ.get(self.variable, "").strip()
        if not text:
            return self.default
        if not (text.isascii() and text.isdigit() and int(text) > 0):
            raise InputError(f"{self.variable} must be a whole number above zero, such as {self.default}.")
        return int(text)

    def check(self, amount: int, subject: str) -> None:
        if amount > self.value:
            raise self.refusal(subject)

    def refusal(self, subject: str) -> InputError:
        return InputError(
            f"{subject} is over the limit of {self.value:,} {self.unit}. Bring less, or raise {self.variable}."
        )


LONGEST_NAME = 500  # characters in a column's name; fixed, since an index in PostgreSQL must hold it
ROWS = Limit("SESHAT_WEB_MAX_ROWS", 200_000_000, "rows")
COLUMNS = Limit("SESHAT_WEB_MAX_COLUMNS", 2_000, "columns")
FILE_BYTES = Limit("SESHAT_WEB_MAX_FILE_BYTES", 8 * 2**30, "bytes")
CELL_BYTES = Limit("SESHAT_WEB_MAX_CELL_BYTES", 4 * 2**20, "bytes")
UNZIPPED_BYTES = Limit("SESHAT_WEB_MAX_UNZIPPED_BYTES", 2 * 2**30, "bytes unzipped")
ARCHIVE_FILES = Limit("SESHAT_WEB_MAX_ARCHIVE_FILES", 400, "files")
WORKBOOK_MEMORY = Limit("SESHAT_WEB_MAX_WORKBOOK_MEMORY_BYTES", 4 * 2**30, "bytes of memory")
QUERY_SECONDS = Limit("SESHAT_WEB_MAX_QUERY_SECONDS", 2 * 3600, "seconds")
CATALOG_SECONDS = Limit("SESHAT_WEB_MAX_CATALOG_SECONDS", 30, "seconds")
LOCK_SECONDS = Limit("SESHAT_WEB_MAX_LOCK_SECONDS", 15, "seconds")
