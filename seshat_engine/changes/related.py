"""The approved tables that a change's table looks up, and those that look it up, as the desk follows them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from seshat_engine.changes.authority import NamedPeople
from seshat_engine.changes.classification import ClassifiedField, FieldClass, Handling, classify, inherited
from seshat_engine.changes.contracts import ConsumerContract
from seshat_engine.changes.lineage import DashboardUse, DeclaredEdge, FieldIndex, Lineage, MetricUse
from seshat_engine.changes.lineage_building import build_lineage
from seshat_engine.changes.reach import reach_of
from seshat_engine.record import Record
from seshat_engine.sql.blueprint import Blueprint


@dataclass(frozen=True)
class RelatedTable:
    blueprint: Blueprint
    looked_up: Mapping[str, "RelatedTable"] = field(default_factory=dict)  # what its own lookups read, as pinned
    people: NamedPeople = field(default_factory=NamedPeople)
    classes: Sequence[FieldClass] = ()
    metrics: Sequence[MetricUse] = ()
    dashboards: Sequence[DashboardUse] = ()
    declared: Sequence[DeclaredEdge] = ()
    consumers: Sequence[ConsumerContract] = ()
    is_limited: bool = False  # closed to some who read the packet, so it goes unnamed there

    @cached_property
    def lineage(self) -> Lineage:
        return build_lineage(
            self.blueprint,
            self.people,
            looked_up=lineages_of(self.looked_up),
            metrics=self.metrics,
            dashboards=self.dashboards,
            declared=self.declared,
            consumers=self.consumers,
        )

    @cached_property
    def classified(self) -> list[ClassifiedField]:
        return [*classify(self.blueprint, Handling(), self.classes), *taken_fields(self.lineage, self.looked_up)]


class TableReached(Record):
    table_id: str  # empty for one that is limited to named people
    fields: list[str] = []  # a line for each dataset
    readers: list[str] = []  # its metrics, dashboards and consumers

    @property
    def title(self) -> str:
        return self.table_id or "A table that is limited to named people"


def lineages_of(tables: Mapping[str, RelatedTable]) -> dict[str, Lineage]:
    return {table_id: table.lineage for table_id, table in tables.items()}


def taken_fields(lineage: Lineage, looked_up: Mapping[str, RelatedTable]) -> Iterator[ClassifiedField]:
    """The other tables' fields in a lineage, each classed as its own table has it."""
    for table in looked_up.values():
        label = table.blueprint.silver.label
        nodes = [node for node in lineage.nodes if node.layer == "looked_up" and node.dataset == label]
        yield from (inherited(node, table.lineage, table.classified) for node in nodes)


def followed(hit: Iterable[str], tables: Iterable[RelatedTable]) -> Iterator[tuple[RelatedTable, list[str]]]:
    """What a change to these silver fields reaches in each table. They come in dependency order."""
    moved = set(hit)
    for table in tables:
        starts = [node.id for node in table.lineage.nodes if node.layer == "looked_up" and node.id in moved]
        if starts and (reached := reach_of(starts, table.blueprint, table.lineage)):
            moved.update(reached)
            yield table, reached


def tables_reached(hit: Iterable[str], dependents: Iterable[RelatedTable]) -> list[TableReached]:
    found = []
    for table, ids in followed(hit, dependents):
        nodes = table.lineage.in_order(ids)
        fields = FieldIndex(table.lineage).in_brief(node.id for node in nodes if node.layer in ("silver", "gold"))
        readers = [node.id for node in nodes if node.layer not in ("silver", "gold")]
        named = TableReached(table_id=table.blueprint.table_id, fields=fields, readers=readers)
        found.append(TableReached(table_id="") if table.is_limited else named)
    return found


def all_reached(looked_up: Mapping[str, RelatedTable]) -> dict[str, RelatedTable]:
    """These tables and those that they look up in turn, in dependency order."""
    found: dict[str, RelatedTable] = {}
    for table in looked_up.values():
        found |= all_reached(table.looked_up)
        found[table.blueprint.table_id] = table
    return found | dict(looked_up)
