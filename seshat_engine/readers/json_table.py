"""JSON Lines, a JSON array, or an array inside one object. Each record is a row, and each of its keys a column."""

import itertools
import re
from collections import Counter, defaultdict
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
from seshat_engine.readers.header import column_names, is_email, renaming_notices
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
_FIELD_NAME = re.compile(r"[$@]?[^\W\d]{1,40}([-:][^\W\d]{1,40}){0,3}\d?")
_KEY_COLUMN = "list_key"

_Path = tuple[str, ...]  # the keys that lead to a list. They may be values, so none is stored or logged as it is.


class JsonTable:
    kind: SourceKind = "json"

    def __init__(self, file: InputFile, options: ReadOptions, progress: Progress) -> None:
        self._name, self._given = file.name, options
        self._text = WholeText(file, options.encoding, options.code_pages)
        self.ragged = LineNumbers()
        self.warnings: list[str] = []
        self._notices: list[str] = []
        self._counts = Counter[_Path]()
        is_one_object = self._is_one_object()
        lists = self._find_lists(progress) if is_one_object else {}
        self._is_one_row = is_one_object and not lists
        self.sheets = list(lists)
        self._list: str | None = None
        self._paths: list[_Path] = []
        if lists:
            self._list, self._paths = self._choose_list(lists)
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

    def _find_lists(self, progress: Progress) -> dict[str, list[_Path]]:
        alike: dict[tuple[object, ...], dict[_Path, frozenset[str]]] = defaultdict(dict)
        with self._cursor() as cursor:
            for number, (path, item) in enumerate(_listed(cursor, ())):
                if number % _RECORDS_PREVIEWED == 0:
                    progress.report("Looking for lists of records")
                if isinstance(item, dict):
                    if path not in self._counts:
                        alike[len(path), *itertools.islice(item, 2)][path] = frozenset(item)
                    self._counts[path] += 1
            if cursor.peek():
                raise limits.CELL_BYTES.refusal(f"The first record of {self._name}")
        if not alike:
            self.warnings.append("The file is one JSON object with no list of records in it, so it is a single row.")
        tables = [table for lists in alike.values() for table in _tables_among(lists)]
        return dict(zip(column_names([_pattern(paths) for paths in tables]), tables, strict=True))

    def _choose_list(self, lists: dict[str, list[_Path]]) -> tuple[str, list[_Path]]:
        chosen = self._given.sheet or max(lists, key=lambda name: sum(self._counts[path] for path in lists[name]))
        paths = lists.get(chosen) or [path for path in self._counts if _pattern([path]) == chosen]
        if not paths:
            raise InputError(f"{self._name} has no such list. Choose one of: {', '.join(lists)}.")
        self._notices.append(f'Read the list "{chosen}", and nothing else in the object around it.')
        if len(paths) > 1:
            self.warnings.append(
                f"Joined {len(paths):,} lists that are alike. The column {_KEY_COLUMN} has the key of each row's list. "
                "If they are not one table, filter on that column."
            )
        if not self._given.sheet and (others := [f'"{name}"' for name in lists if name != chosen]):
            self.warnings.append(f"Read the longest list, and not {join_names(others)}. Set the sheet to read another.")
        return chosen, paths

    def _listed_items(self, cursor: JsonCursor) -> Iterator[Any]:
        differs = [len(set(keys)) > 1 for keys in zip(*self._paths, strict=True)]
        list_keys = {path: ".".join(itertools.compress(path, differs)) for path in self._paths}
        for path, item in _listed(cursor, ()):
            if path in list_keys:
                yield {_KEY_COLUMN: list_keys[path], **item} if len(list_keys) > 1 and isinstance(item, dict) else item

    def _records(self, cursor: JsonCursor) -> Iterator[dict[str, Any]]:
        for item in self._listed_items(cursor) if self._paths else _outermost(cursor):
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
                if not record.keys() <= keys.keys() and self._is_keyed_by_values(record):
                    raise InputError(
                        f"{self._name} has values, such as ids or e-mail addresses, as its keys. They would become "
                        "column names, which cannot be masked. Export it as a list of records, or as CSV."
                    )
                for key, value in record.items():
                    keys[key] = keys.get(key, True) and (value is None or type(value) is JsonNumber)
                if len(keys) > most_keys:
                    raise limits.COLUMNS.refusal(self._name)
        if not keys:
            raise InputError(f"{self._name} is empty: its JSON has no record with a key.")
        return number != most

    def _is_keyed_by_values(self, record: dict[str, Any]) -> bool:
        under_ids = (isinstance(value, dict) and not _FIELD_NAME.fullmatch(key) for key, value in record.items())
        return any(map(is_email, record)) or (self._is_one_row and all(under_ids))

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


def _tables_among(fields: dict[_Path, frozenset[str]]) -> list[list[_Path]]:
    """Lists that start alike are one table, keyed by a value, unless they have names and fields of their own."""
    paths = list(fields)
    is_named = all("*" not in _pattern([path]) for path in paths)
    is_pair = len(paths) == 2 and paths[0][:-1] == paths[1][:-1] and all(path[-1][:1].islower() for path in paths)
    has_own_fields = 2 * len(set(fields.values())) > len(paths) + 1
    return [[path] for path in paths] if is_named and (is_pair or has_own_fields) else [paths]


def _pattern(paths: list[_Path]) -> str:
    """Such as `result.orders`, or `*.orders` where a key differs among the lists or looks like no field's name."""
    levels = zip(*paths, strict=True)
    return ".".join(keys[0] if len(set(keys)) == 1 and _FIELD_NAME.fullmatch(keys[0]) else "*" for keys in levels)


def _listed(cursor: JsonCursor, path: _Path) -> Iterator[tuple[_Path, Any]]:
    """The items of each array in the next value, with the array's path."""
    if cursor.peek() == "[":
        yield from ((path, item) for item in cursor.array_items())
    elif cursor.peek() == "{":
        for key in cursor.object_keys():
            yield from _listed(cursor, (*path, key[: limits.LONGEST_NAME]))
    else:
        cursor.value()
