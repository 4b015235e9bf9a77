"""Finds the fields of a column of JSON objects. A sample finds them, and a map's dry run tries them on all rows."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from seshat_engine import json_text
from seshat_engine.profile import personal
from seshat_engine.profile.coded import CodedColumn
from seshat_engine.profile.model import JsonKey
from seshat_engine.profile.names import ColumnName
from seshat_engine.values import ISO_PATTERNS

_SAMPLE, _MOST_FIELDS, _DEEPEST, _LONGEST_KEY = 500, 40, 4, 60
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,17})(?:[.]([0-9]{1,10}))?")
_Path = tuple[str, ...]


def json_fields(column: CodedColumn) -> list[JsonKey]:
    if not column.is_text or not column.real_count or not _may_hold_objects(column):
        return []
    real = np.flatnonzero(column.is_real)
    sample = column.values.take(real[:: -(-len(real) // _SAMPLE)]).to_pylist()
    documents = []
    for text in sample:
        with suppress(ValueError):
            documents.append(json_text.parse(text))
    if 2 * len(documents) < len(sample):
        return []
    found: dict[_Path, list[object]] = defaultdict(list)
    for path, value in (leaf for document in documents for leaf in _leaves(document, ())):
        found[path].append(value)
    # A key that few rows have may be a value itself, such as a customer's number.
    usual = [(path, values) for path, values in found.items() if 10 * len(values) >= len(documents)]
    return [JsonKey(path=list(path), proposed_type=_type_of(path, values)) for path, values in usual[:_MOST_FIELDS]]


def has_personal_field(fields: list[JsonKey]) -> bool:
    return any(personal.from_name(ColumnName(" ".join(one.path[-2:])))[0] == "personal" for one in fields)


def _may_hold_objects(column: CodedColumn) -> bool:
    return any(text and text.startswith("{") for text in column.values[:6].to_pylist())


def _leaves(value: object, path: _Path) -> Iterator[tuple[_Path, object]]:
    if isinstance(value, dict) and len(path) < _DEEPEST:
        for key in (key for key in value if 0 < len(key) <= _LONGEST_KEY):
            yield from _leaves(value[key], (*path, key))
    elif path and isinstance(value, str | bool) and value != "":
        yield path, value


def _type_of(path: _Path, values: list[object]) -> str:
    if all(isinstance(value, bool) for value in values):
        return "boolean"
    texts, name = list(map(str, values)), ColumnName(path[-1])
    for kind in ("date", "timestamp", "timestamptz"):
        if all(re.fullmatch(ISO_PATTERNS[kind], text) for text in texts):
            return kind
    numbers = [found for text in texts if (found := _NUMBER.fullmatch(text))]
    is_amount = name.role in ("money", "quantity", "rate")
    is_written_as_number = any(isinstance(value, json_text.JsonNumber) for value in values)
    if len(numbers) < len(texts) or name.is_code or not (is_amount or is_written_as_number):
        return "text"
    places = max(len(found[2] or "") for found in numbers)
    return f"numeric({18 + max(places, 2)},{max(places, 2)})" if places else "bigint"
