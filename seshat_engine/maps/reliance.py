"""Which tables a map reaches through its lookups, and which of their rules it relies on."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from graphlib import TopologicalSorter

from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps import rules
from seshat_engine.maps.document import SourceMap, bare_name
from seshat_engine.maps.plan import Plan, resolve


@dataclass(frozen=True)
class Reliance:
    """What a map needs of another table. With no columns, that table only has to be built first."""

    columns: tuple[str, ...] = ()  # silver names: those matched and those taken
    dimensions: tuple[str, ...] = ()  # the attributes of shared dimensions, as `dim_product.category`

    def fingerprint(self, their_map: SourceMap) -> str:
        """Covers the rules that decide which rows there are, and what these columns hold. Approvals store it."""
        if not self.columns:
            return fingerprint([])
        plan = _plan_of(their_map)
        columns = {one.name: [repr(one.rule), one.is_hashed] for one in plan.columns if one.name in self.columns}
        return fingerprint(
            {
                "unpivot": their_map.unpivot and their_map.unpivot.what_runs,
                "filters": sorted({repr(row_filter) for _, row_filter in plan.filters}),
                "columns": {name: columns.get(name) for name in self.columns},
                "dimensions": {name: _shape(their_map, name) for name in self.dimensions},
            }
        )


def in_dependency_order(tables: Iterable[str], maps: Mapping[str, SourceMap]) -> list[str]:
    """These tables and all that they reach, each after those that it looks up. A circle raises `CycleError`."""
    needs = {table: maps[table].looks_up if table in maps else [] for table in reached_from(tables, maps)}
    return list(TopologicalSorter(dict(sorted(needs.items()))).static_order())


def reached_from(tables: Iterable[str], maps: Mapping[str, SourceMap]) -> list[str]:
    """These tables, then those that they look up, and so on."""
    found = list(dict.fromkeys(tables))
    for table in found:
        found += [other for other in (maps[table].looks_up if table in maps else ()) if other not in found]
    return found


def reliances(source_map: SourceMap, maps: Mapping[str, SourceMap]) -> dict[str, Reliance]:
    """For every table that the map reaches, in dependency order. A circle raises `CycleError`."""
    order, plan = in_dependency_order(source_map.looks_up, maps), _plan_of(source_map)
    needed = set(_columns_read(plan))
    for table in reversed(order):
        if table in maps and (names := {name for owner, name in needed if owner == table}):
            theirs = _plan_of(maps[table])
            needed.update(_columns_read((theirs.filters, *(one for one in theirs.columns if one.name in names))))
    attributes = [
        (one.owner, f"{one.name}.{column.name}") for one in plan.dimensions for column in one.key + one.others
    ]
    return {
        table: Reliance(
            tuple(sorted(name for owner, name in needed if owner == table)),
            tuple(sorted(name for owner, name in attributes if owner == table)),
        )
        for table in order
    }


def _plan_of(source_map: SourceMap) -> Plan:
    return resolve(source_map, [column.source_name for column in source_map.columns])[0]


def _columns_read(holder: object) -> Iterator[tuple[str, str]]:
    for part in rules.parts_of(holder):
        if isinstance(part, rules.Match):
            yield from ((part.table, name) for name in part.their_key)
        elif isinstance(part, rules.Taken):
            yield part.match.table, part.column


def _shape(their_map: SourceMap, attribute: str) -> object:
    name, _, column = attribute.partition(".")
    found = (one for one in their_map.gold_star.dimensions if bare_name(one.name) == name and column in one.attributes)
    return next(([one.surrogate_key, one.key_names, one.fan_out, one.lookup] for one in found), None)
