"""The kit's list of dimension names that several maps use (its rule HR1)."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from seshat_engine.markup.yaml_text import list_at, mapping_at


class _DimensionShape(NamedTuple):
    is_calendar: bool
    surrogate_key: object
    attributes: list[Any]
    types: dict[str, object]
    owner: str  # the table that builds it, if it is shared through a lookup

    def agrees_with(self, other: "_DimensionShape") -> bool:
        """As the kit judges it, which knows no type of an attribute that is derived or taken."""
        is_alike = (self.is_calendar, self.surrogate_key) == (other.is_calendar, other.surrogate_key)
        return is_alike and all(other.types.get(name, kind) == kind for name, kind in self.types.items())


def bare_name(name: object) -> str:
    return str(name).rpartition(".")[2].strip().lower()


def declare(declared: dict[str, Any], maps: Mapping[str, dict[str, Any]], exported: Sequence[str]) -> dict[str, Any]:
    """Adds an entry to `declared` for each dimension that an exported table shares. A person's status is kept."""
    users: dict[str, dict[str, _DimensionShape]] = defaultdict(dict)
    for table in (*sorted(maps.keys() - set(exported)), *filter(maps.__contains__, exported)):  # the earlier owns it
        for name, shape in _dimensions(maps[table]).items():
            users[name][table] = shape

    entries = dict(mapping_at(declared, "dimensions"))
    keys_by_name = {bare_name(key): key for key in entries}
    for name, shapes in users.items():
        if shapes.keys() & exported and (len(shapes) > 1 or any(shape.owner for shape in shapes.values())):
            key = keys_by_name.get(name, name)
            entries[key] = _entry(mapping_at(entries, key), shapes)
    return declared | {"dimensions": entries} if entries else declared


def _entry(entry: dict[str, Any], shapes: dict[str, _DimensionShape]) -> dict[str, Any]:
    listed = list_at(entry, "stars")
    stars = listed + [table for table in shapes if table not in listed]
    if entry.get("status") != entry.get("proposed_status"):
        return entry | {"stars": stars}
    agree = all(one.agrees_with(other) for one, other in combinations(shapes.values(), 2))
    builders = {shape.owner or table for table, shape in shapes.items()}
    if agree and len(builders) == 1:
        return entry | _built_once(builders.pop(), shapes)
    first = next(iter(shapes.values()))
    is_one = agree and all(shape.attributes == first.attributes for shape in shapes.values())
    status = "conformed" if is_one else "distinct"
    rest = {key: value for key, value in entry.items() if key not in ("built_by", "other_stars")}
    return rest | {"status": status, "proposed_status": status, "stars": stars}


def _built_once(builder: str, shapes: dict[str, _DimensionShape]) -> dict[str, Any]:
    """The kit's `dbt scaffold` wants the first star to have a fact, and every attribute of the stars after it."""
    widest = max(sorted(shapes), key=lambda table: (table == builder, len(shapes[table].attributes)))
    covered = [table for table, one in shapes.items() if all(a in shapes[widest].attributes for a in one.attributes)]
    return {
        "status": "conformed",
        "proposed_status": "conformed",
        "built_by": builder,
        "stars": sorted(covered, key=lambda table: (table != widest, table)),
        "other_stars": sorted(shapes.keys() - set(covered)),
    }


def _dimensions(document: dict[str, Any]) -> dict[str, _DimensionShape]:
    star = mapping_at(document, "gold_star")
    if not star.get("fact"):  # the kit compares only whole stars
        return {}
    calendar = mapping_at(star, "date_dimension")
    columns = [mapping_at(column) for column in list_at(document, "columns")]
    lookups = {str(one.get("id")): str(one.get("table")) for one in map(mapping_at, list_at(document, "lookups"))}
    shapes = {}
    for dimension in map(mapping_at, [*list_at(star, "dimensions"), calendar]):
        if "name" in dimension:
            name = bare_name(dimension["name"])
            types = {
                placement: column.get("silver_type")
                for column in columns
                if (placement := str(column.get("gold_placement"))).startswith(f"dim:{name}.")
            }
            key, attributes = dimension.get("surrogate_key"), list_at(dimension, "attributes")
            owner = lookups.get(str(dimension.get("lookup")), "")
            shapes[name] = _DimensionShape(dimension is calendar, key, attributes, types, owner)
    return shapes
