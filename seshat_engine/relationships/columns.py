"""The columns that could take part in a relationship, chosen from their profiles."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from itertools import chain

from seshat_engine import duck
from seshat_engine.profile import vocabulary
from seshat_engine.profile.model import MEASURES, ColumnProfile
from seshat_engine.profile.names import ColumnName
from seshat_engine.profile.parallel import worker_pool
from seshat_engine.progress import Progress
from seshat_engine.relationships.model import ProfiledTable
from seshat_engine.relationships.names import KeyName, Likeness, Words, column_names, is_initials, likeness, table_names
from seshat_engine.relationships.proof import ColumnReader
from seshat_engine.relationships.sketches import Sketch, sketch_dates, sketch_texts
from seshat_engine.relationships.spellings import date_readings

_LONGEST_KEY = 200  # characters
_NEARLY_UNIQUE = 0.9
_LONGEST_CODE = 12


class Standing(IntEnum):
    """How surely a column is what other tables know its table's rows by."""

    NO_KEY = 0
    UNIQUE = 1  # perhaps by accident
    OTHER_ID = 2
    LEADING = 3  # the first id in the table
    OWN = 4  # `id`, or named after the table


@dataclass(eq=False)
class TableColumn:
    table: ProfiledTable
    table_words: Words
    profile: ColumnProfile
    name: KeyName
    standing: Standing = Standing.NO_KEY
    texts: Sketch = field(init=False)
    dates: list[Sketch] = field(init=False)

    @cached_property
    def heading(self) -> ColumnName:
        return ColumnName(self.profile.name)

    @cached_property
    def is_date(self) -> bool:
        return bool(date_readings(self.profile))

    @cached_property
    def is_id(self) -> bool:
        return self.profile.role == "identifier" or self.name.is_code

    @cached_property
    def filled_rows(self) -> int:
        missing = (self.profile.blank_count or 0) + sum(self.profile.placeholders.values())
        return self.table.snapshot.row_count - missing

    @cached_property
    def surplus_rows(self) -> int:
        """The rows that repeat the value of an earlier one."""
        return self.filled_rows - (self.profile.distinct_values or 0) + len(self.profile.placeholders)

    @cached_property
    def is_named_after_table(self) -> bool:
        if not self.name.subject:
            return self.name.is_code
        alike = likeness(self.name, self.table_words)
        is_alike = alike in (Likeness.SAME, Likeness.SHORTENED) and len(self.name.subject) <= len(self.table_words)
        return is_alike or is_initials(self.name, self.table_words)

    @property
    def label(self) -> str:
        return f"{self.table.name}.{self.profile.name}"


def sketch_tables(tables: Sequence[ProfiledTable], read: ColumnReader, progress: Progress) -> list[list[TableColumn]]:
    """For each table, its columns that could be a key or refer to one."""
    names = [column_names([column.name for column in table.profile.columns]) for table in tables]
    words = table_names([table.name for table in tables], chain.from_iterable(names))
    chosen = [_columns_of(*one, words) for one in zip(tables, names, words, strict=True)]
    largest = max((table.snapshot.row_count for table in tables), default=0)
    with duck.connect() as database, worker_pool(largest, progress) as workers:

        def sketch(column: TableColumn) -> None:
            values = read(column.table, column.profile.name)
            column.texts = sketch_texts(values, database)
            column.dates = sketch_dates(values, database) if _may_be_day(column) else []

        workers.map("Reading columns", sketch, [column for columns in chosen for column in columns])
    return chosen


def _columns_of(
    table: ProfiledTable, names: list[KeyName], words: Words, every_table: list[Words]
) -> list[TableColumn]:
    columns = [TableColumn(table, words, *both) for both in zip(table.profile.columns, names, strict=True)]
    columns = [column for column in columns if _may_relate(column, every_table)]
    for column in columns:
        column.standing = _standing(column, columns)
    return columns


def _may_relate(column: TableColumn, every_table: list[Words]) -> bool:
    profile = column.profile
    if not profile.readable or column.filled_rows <= 0 or (profile.max_length or 0) > _LONGEST_KEY:
        return False
    if profile.role in MEASURES and not KeyName(column.name.words[-1:]).is_code:
        # But `discount` may refer to a table of discounts.
        return not column.name.is_code and any(likeness(column.name, words) == Likeness.SAME for words in every_table)
    return profile.proposed_type != "boolean" or column.is_id


def _standing(column: TableColumn, columns: list[TableColumn]) -> Standing:
    rows, profile = column.table.snapshot.row_count, column.profile
    is_first = column is columns[0]
    allowed = max(1, (1 - _NEARLY_UNIQUE) * rows) if rows > 2 else 0
    is_nearly_key = rows - column.filled_rows + column.surplus_rows <= allowed
    if is_nearly_key and column.is_named_after_table and (column.is_id or is_first):
        return Standing.OWN
    if is_nearly_key and is_first and (not column.surplus_rows or _is_only_key(column)):
        return Standing.LEADING
    if column.surplus_rows or column.filled_rows < rows / 2:
        return Standing.NO_KEY
    if column.heading.says(vocabulary.POSTAL, vocabulary.PHONE, vocabulary.NAME) or rows < 4:
        return Standing.UNIQUE
    if column.is_id and is_nearly_key and column is next(one for one in columns if one.is_id):
        return Standing.LEADING
    is_code = profile.role == "label" and profile.min_length == profile.max_length and profile.max_length
    return Standing.OTHER_ID if column.is_id or 0 < (is_code or 0) <= _LONGEST_CODE else Standing.UNIQUE


def _is_only_key(column: TableColumn) -> bool:
    """Whether its repeats are flaws, and not the first part of a longer key."""
    by_name = column.table.profile.by_name
    return not any(all(by_name[name].role == "identifier" for name in key) for key in column.table.profile.keys)


def _may_be_day(column: TableColumn) -> bool:
    """Parsing is slow, and a time that differs on most rows of a large table refers to no calendar."""
    return column.is_date and (column.profile.distinct_values or 0) <= 100_000
