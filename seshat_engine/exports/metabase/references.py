"""Finds broken references between the files. Metabase's validator misses them, since it reads each file alone."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from seshat_engine.exports.metabase.entities import JsonObject

_Reference = tuple[str, ...]  # an object's kind, then its id or path

_ID_FIELDS = {"collection_id": "Collection", "dashboard_id": "Dashboard", "card_id": "Card", "tag_id": "TransformTag"}
_CLAUSES = {"segment": "Segment", "measure": "Measure", "metric": "metric"}


def broken_references(
    documents: Sequence[JsonObject], columns: Mapping[tuple[str, str, str], Collection[str]]
) -> list[str]:
    """Lists the problems. `columns` maps each transform's (database, schema, table) to its columns."""
    targets = Counter(name for document in documents for name in _targets(document, columns))
    problems = [f"There are {count} of {' '.join(name)}." for name, count in targets.items() if count > 1]
    for document in documents:
        own = {("parameter", one["id"]) for one in document.get("parameters", ())}
        own |= {
            ("aggregation", part["lib/uuid"])
            for part in _walk(document)
            if isinstance(part, dict) and "lib/uuid" in part
        }
        references = dict.fromkeys(name for part in _walk(document) for name in _references(part))
        missing = (name for name in references if name not in targets and name not in own)
        problems += [f"{document['name']} refers to {' '.join(name)}, which is not there." for name in missing]
    return problems


def _targets(document: JsonObject, columns: Mapping[tuple[str, str, str], Collection[str]]) -> Iterator[_Reference]:
    model = document["serdes/meta"][-1]["model"]
    yield model, document["entity_id"]
    if document.get("type") == "metric":
        yield "metric", document["entity_id"]
    if model == "Transform":
        target = document["target"]
        table = target["database"], target["schema"], target["name"]
        yield "table", *table
        yield from (("column", *table, column) for column in columns.get(table, ()))


def _references(part: object) -> Iterator[_Reference]:
    match part:
        case dict():
            yield from ((model, part[key]) for key, model in _ID_FIELDS.items() if part.get(key))
            if "parameter_id" in part:
                yield "parameter", part["parameter_id"]
            if "source-table" in part:
                yield "table", *part["source-table"]
        case ["field", dict(), list(column)] | ["field", list(column), dict() | None]:
            yield "column", *column
        case ["aggregation", dict(), str(key)]:
            yield "aggregation", key
        case [str(kind), dict(), str(key)] if kind in _CLAUSES:
            yield _CLAUSES[kind], key


def _walk(part: object) -> Iterator[Any]:
    yield part
    if isinstance(part, dict | list):
        for inner in part.values() if isinstance(part, dict) else part:
            yield from _walk(inner)
