"""The interface that every reader implements, and the description of a source."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, Protocol

from seshat_engine.progress import Progress
from seshat_engine.record import Record, added_later

if TYPE_CHECKING:
    import pyarrow as pa

SourceKind = Literal["db-table", "csv", "tsv", "excel", "parquet", "json", "html"]
# A table of files may get these beside the files' own columns.
FILE_COLUMN, DELIVERY_COLUMN = ADDED_COLUMNS = ("From file", "From delivery")


class SourceColumn(Record):
    name: str
    landed_type: str = "text"  # as information_schema.columns.data_type spells it
    readable: bool = True  # an unreadable column lands as NULLs


class SourcePart(Record):
    """One of the files that were combined into a table. Its rows follow those of the part before."""

    name: str
    row_count: int
    absent_columns: list[str] = []
    delivery: int = added_later(1)  # the number of the delivery that brought it, where a table holds several


class SourceInfo(Record):
    label: str  # `bronze.sales`, or a file's name
    kind: SourceKind
    columns: list[SourceColumn]
    parts: list[SourcePart] = []
    number_columns: list[str] = []  # stored as numbers in every file that has them, so a point is a decimal point
    rows_set_aside: int = 0
    notices: list[str] = []  # what was skipped or assumed; never a value from a row
    warnings: list[str] = []  # what someone should act on, such as a role that can write


class DeclaredKey(Record):
    """A foreign key that a database declares. The columns are paired by position."""

    table: str
    columns: list[str]
    to_table: str
    to_columns: list[str]


class Source(Protocol):
    def batches(self, progress: Progress) -> Iterator["pa.RecordBatch"]:
        """Every row, once, in batches that all have one string array per column. Field names are ignored."""

    @property
    def info(self) -> SourceInfo:
        """Complete once `batches` is exhausted."""
