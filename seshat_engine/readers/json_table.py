"""JSON Lines, a JSON array, or an array inside one object. Each record is a row, and each of its keys a column."""

import itertools
import re
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine import limits
from seshat_engine.errors import InputError
from seshat_engine.json_text import JsonNumber
from seshat_engine.plurals import join_names
from seshat_engine.progress import Progress
from seshat_engine.readers.batching import text_batch
from seshat_engine.readers.header import column_names, renaming_notices
from seshat_engine.readers.inputs import InputFile, ReadOptions
from seshat_engine.readers.json_values import JsonCursor, ValueTooLong, as_json
from seshat_engine.readers.line_counts import LineNumbers
from seshat_engine.readers.whole_text import WholeText
from seshat_engine.source import SourceKind

_RECORDS_PREVIEWED = 20_000
_CELLS_AT_ONCE = 200_000
_CHARACTERS_AT_ONCE = 2**23
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")  # JSON can spell a NUL, and half of a character
_LINES_SUFFIX = re.compile(r"\.(jsonl|ndjson)(\.gz)?$", re.IGNORECASE)


class JsonTable:
    kind: SourceKind = "json"

    def __init__(self, file: InputFile, options: ReadOptions, progress: Progress) -> None:
        self._name, self._given = file.name, options
        self._text = WholeText(file, options.encoding, options.code_pages)
        self.ragged = LineNumbers()
        self.warnings: list[str] = []
        self._notices: list[str] = []
        counts = self._count_lists(progress) if self._is_one_object() else Counter()
        self.sheets = list(counts)
        self._list = self._choose_list(counts) if counts else None
        self._keys: dict[str, bool] = {}  # each key, and whether all its values are numbers
        self._is_scanned = self._scan(progress, _RECORDS_PREVIEWED)

    @property
    def names(self) -> list[str]:
        return column_names(self._written_names)

    @property
    def number_names(self) -> set[str]:
        return set(itertools.compress(self.names, self._keys.values()))

    @property
    def options(self) -> ReadOptions:
        return self._given.model_copy(update={"sheet": self._list, "encoding": self._text.encoding})

    @property
    def notices(self) -> list[str]:
        notices = self._text.notices + self._notices + renaming_notices(self.names, self._written_names)
        if not self._is_scanned:
            notices.append(f"A key that first appears after record {_RECORDS_PREVIEWED:,} is read, but not previewed.")
        return notices

    def scan_columns(self, progress: Progress) -> None:
        """Scans the file to finalise `names`: a key may first appear in the last record."""
        self._is_scanned = self._is_scanned or self._scan(progress, None)

    def batches(self) -> Generator[pa.RecordBatch, None, None]:
        rows: list[list[str | None]] = []
        characters = 0
        with self._cursor() as cursor:
            for record in self._records(cursor):
                row = [
                    one if one is None or isinstance(one, str) else as_json(one) for one in map(record.get, self._keys)
                ]
                rows.append(row)
                characters += sum(map(len, filter(None, row)))
                if len(rows) * len(row) > _CELLS_AT_ONCE or characters > _CHARACTERS_AT_ONCE:
                    yield self._batch(rows)
                    rows, characters = [], 0
        if rows:
            yield self._batch(rows)

    @property
    def _written_names(self) -> list[str]:
        return [_UNSTORABLE.sub("", key) for key in self._keys]

    @contextmanager
    def _cursor(self) -> Iterator[JsonCursor]:
        with closing(self._text.chunks()) as chunks:
            try:
                yield JsonCursor(self._name, chunks)
            except RecursionError:
                raise InputError(
                    f"{self._name} is JSON that is nested too deeply. Export it as flat records."
                ) from None

    def _is_one_object(self) -> bool:
        """If so, it may only wrap the records. JSON Lines with a single line looks the same, but for its name."""
        with self._cursor() as cursor:
            if cursor.peek() != "{" or _LINES_SUFFIX.search(self._name):
                return False
            try:
                cursor.value()
            except ValueTooLong:
                return True
            return not cursor.peek()

    def _count_lists(self, progress: Progress) -> Counter[str]:
        counts = Counter[str]()
        with self._cursor() as cursor:
            for number, (path, item) in enumerate(_listed(cursor, "")):
                if number % _RECORDS_PREVIEWED == 0:
                    progress.report("Looking for lists of records")
                if isinstance(item, dict):
                    counts[path] += 1
            if cursor.peek():
                raise limits.CELL_BYTES.refusal(f"The first record of {self._name}")
        if not counts:
            self.warnings.append("The file is one JSON object with no list of records in it, so it is a single row.")
        return counts

    def _choose_list(self, counts: Counter[str]) -> str:
        chosen = self._given.sheet or counts.most_common(1)[0][0]
        if chosen not in counts:
            raise InputError(f'{self._name} has no list "{chosen}". Choose one of: {", ".join(counts)}.')
        self._notices.append(f'Read the list "{chosen}", and nothing else in the object around it.')
        if not self._given.sheet and (others := [f'"{path}"' for path in counts if path != chosen]):
            self.warnings.append(f"Read the longest list, and not {join_names(others)}. Set the sheet to read another.")
        return chosen

    def _records(self, cursor: JsonCursor) -> Iterator[dict[str, Any]]:
        if self._list is None:
            items = _outermost(cursor)
        else:
            items = (item for path, item in _listed(cursor, "") if path == self._list)
        for item in items:
            if not isinstance(item, dict):
                raise InputError(
                    f"The JSON value at line {cursor.line} of {self._name} is not an object. "
                    'Each record needs keys, as in {"sku": "A1"}. Export it in that way, or as CSV.'
                )
            yield item

    def _scan(self, progress: Progress, most: int | None) -> bool:
        """Notes the keys of the first records, or of all. Returns whether there were no more."""
        number, keys, most_keys = 0, self._keys, limits.COLUMNS.value
        with self._cursor() as cursor:
            for number, record in enumerate(itertools.islice(self._records(cursor), most), 1):
                if number % _RECORDS_PREVIEWED == 0:
                    progress.report("Looking for keys", number)
                for key, value in record.items():
                    keys[key] = keys.get(key, True) and (value is None or type(value) is JsonNumber)
                if len(keys) > most_keys:
                    raise limits.COLUMNS.refusal(self._name)
        if not keys:
            raise InputError(f"{self._name} is empty: its JSON has no record with a key.")
        return number != most

    def _batch(self, rows: list[list[str | None]]) -> pa.RecordBatch:
        columns = zip(map(self._column, zip(*rows, strict=True)), self._keys.values(), strict=True)
        return text_batch([_signed_exponents(column) if is_numbers else column for column, is_numbers in columns])

    def _column(self, cells: tuple[str | None, ...]) -> pa.StringArray:
        if not _UNSTORABLE.search("".join(filter(None, cells))):
            return pa.array(cells, pa.string())
        if (notice := "Removed NUL and broken characters, which PostgreSQL cannot store.") not in self._notices:
            self._notices.append(notice)
        return pa.array([cell and _UNSTORABLE.sub("", cell) for cell in cells], pa.string())


def _signed_exponents(numbers: pa.StringArray) -> pa.StringArray:
    """Java writes ten million as 1.0E7, which without a sign would be taken for a code."""
    return pc.replace_substring_regex(numbers, "([eE])([0-9])", r"\1+\2")


def _outermost(cursor: JsonCursor) -> Iterator[Any]:
    """The values that follow each other in a file. An array among them gives its items."""
    while sign := cursor.peek():
        if sign == "[":
            yield from cursor.array_items()
        else:
            yield cursor.value()
        cursor.take(",")


def _listed(cursor: JsonCursor, path: str) -> Iterator[tuple[str, Any]]:
    """The items of each array in the next value, with the array's path, such as `result.orders`."""
    if cursor.peek() == "[":
        yield from ((path, item) for item in cursor.array_items())
    elif cursor.peek() == "{":
        for key in cursor.object_keys():
            name = _UNSTORABLE.sub("", key)
            yield from _listed(cursor, (f"{path}.{name}" if path else name)[: limits.LONGEST_NAME])
    else:
        cursor.value()
