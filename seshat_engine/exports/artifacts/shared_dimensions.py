"""The kit's list of dimension names that several maps use (its rule HR1)."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from seshat_engine.markup.yaml_text import list_at, mapping_at


class _DimensionShape(NamedTuple):
    is_calendar: bool
    surrogate_key: object
    attributes: list[Any]
    types: dict[str, object]


def bare_name(name: object) -> str:
    return str(name).rpartition(".")[2].strip().lower()


def declare(declared: dict[str, Any], maps: Mapping[str, dict[str, Any]], table_id: str) -> dict[str, Any]:
    """Adds an entry to `declared` for each dimension that `table_id` shares. A status that a person set is kept."""
    users: dict[str, dict[str, _DimensionShape]] = defaultdict(dict)
    for table in sorted(maps, key=lambda table: (table == table_id, table)):  # the earlier table owns it
        for name, shape in _dimensions(maps[table]).items():
            users[name][table] = shape

    entries = dict(mapping_at(declared, "dimensions"))
    keys_by_name = {bare_name(key): key for key in entries}
    for name, shapes in users.items():
        if table_id in shapes and len(shapes) > 1:
            key = keys_by_name.get(name, name)
            entries[key] = _entry(mapping_at(entries, key), shapes)
    return declared | {"dimensions": entries} if entries else declared


def _entry(entry: dict[str, Any], shapes: dict[str, _DimensionShape]) -> dict[str, Any]:
    listed = list_at(entry, "stars")
    stars = listed + [table for table in shapes if table not in listed]
    if entry.get("status") != entry.get("proposed_status"):
        return entry | {"stars": stars}
    first, *others = shapes.values()
    status = "conformed" if all(shape == first for shape in others) else "distinct"
    return entry | {"status": status, "proposed_status": status, "stars": stars}


def _dimensions(document: dict[str, Any]) -> dict[str, _DimensionShape]:
    star = mapping_at(document, "gold_star")
    if not star.get("fact"):  # the kit compares only whole stars
        return {}
    calendar = mapping_at(star, "date_dimension")
    columns = [mapping_at(column) for column in list_at(document, "columns")]
    shapes = {}
    for dimension in map(mapping_at, [*list_at(star, "dimensions"), calendar]):
        if "name" in dimension:
            name = bare_name(dimension["name"])
            types = {
                placement: column.get("silver_type")
                for column in columns
                if (placement := str(column.get("gold_placement"))).startswith(f"dim:{name}.")
            }
            attributes = list_at(dimension, "attributes")
            shapes[name] = _DimensionShape(dimension is calendar, dimension.get("surrogate_key"), attributes, types)
    return shapes
