"""Where each field comes from and what it feeds, from the source to its consumers."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Literal, NamedTuple, get_args

from pydantic import Field

from seshat_engine.changes.form_records import FormRecord, form_field, required_text
from seshat_engine.errors import InputError
from seshat_engine.metrics.definitions import MetricFormula
from seshat_engine.record import Record

Layer = Literal["source", "bronze", "looked_up", "silver", "gold", "metric", "dashboard", "external", "consumer"]
LAYERS: tuple[Layer, ...] = get_args(Layer)
Origin = Literal["derived", "declared"]
MATCHED_ON = "matched on"  # such an edge chooses a row, and carries no value


class EdgeRun(NamedTuple):
    kind: Literal["", "snapshot", "rehearsal", "evaluation", "receipt", "outside job"] = ""
    id: str = ""  # empty where nothing ran


class MetricUse(Record):
    name: str
    formula: MetricFormula
    owner: str = ""  # the business owner, if blank
    standing: Literal["not_reconciled", "reconciled", "fails_its_checks"] = "not_reconciled"
    receipt: str = ""  # the number of the reconciliation that its total rests on
    # The key of its stored value. Merely viewing a metric creates one, so it must not make a packet stale.
    evaluation: str = Field(default="", exclude=True)

    @property
    def run(self) -> EdgeRun:
        return EdgeRun("receipt", self.receipt) if self.receipt else EdgeRun("evaluation", self.evaluation)


class DashboardUse(Record):
    name: str
    metrics: list[str]
    # The columns that it breaks metrics down by. `version` covers them, so they are no input of a packet.
    breakdowns: list[str] = Field(default=[], exclude=True)
    version: str = ""  # the hash of its published layout
    owner: str = ""  # the business owner, if blank


class DeclaredEdge(FormRecord):
    """A step that happens outside this product."""

    optional: ClassVar = ("run_id",)

    upstream: str = required_text("From", "A field, as the lineage names it.")
    downstream: str = required_text("To", "The field that it feeds, such as mart.finance.net_sales.")
    transform: str = form_field("What happens on the way")
    owner: str = form_field("Owner of the dataset that it feeds")
    run_id: str = form_field("Run", "The run of the outside job that last did this.")
    checksum: str = ""  # of `upstream` when this was declared


class Node(NamedTuple):
    """Nodes and edges are never stored, and are plain tuples because a wide table has thousands."""

    dataset: str
    field: str
    layer: Layer
    owner: str = ""
    type: str = ""
    checksum: str = ""  # of its definition, and of those of the fields that it is made from
    is_hashed: bool = False

    @property
    def id(self) -> str:
        return f"{self.dataset}.{self.field}" if self.dataset else self.field

    @property
    def table_id(self) -> str:
        """The table that a looked-up field belongs to."""
        return self.dataset.partition(".")[2] if self.layer == "looked_up" else ""


class Edge(NamedTuple):
    upstream: str
    downstream: str
    origin: Origin
    transform: str
    run_kind: str = ""
    run_id: str = ""
    checksum: str = ""  # of the upstream field, as the edge knows it
    version: str = ""  # the hash of the dashboard or the consumer's contract that draws it

    @property
    def is_match(self) -> bool:
        return self.origin == "derived" and self.transform == MATCHED_ON


@dataclass(frozen=True)
class Lineage:
    nodes: list[Node]  # by layer
    edges: list[Edge]

    @cached_property
    def by_id(self) -> dict[str, Node]:
        return {node.id: node for node in self.nodes}

    def downstream(self, ids: Iterable[str]) -> list[Node]:
        return self._reachable(ids, self._links[0])

    def upstream(self, ids: Iterable[str]) -> list[Node]:
        return self._reachable(ids, self._links[1])

    def carrying(self, ids: Iterable[str]) -> list[Node]:
        """The fields downstream that the values reach. A lookup's key only finds a row."""
        return self._by_value.downstream(ids)

    def carried_into(self, ids: Iterable[str]) -> list[Node]:
        return self._by_value.upstream(ids)

    def looked_up_id(self, table_id: str, name: str) -> str:
        """The id of another table's silver column, in whichever schema that table is built."""
        nodes = (node for node in self.nodes if node.layer == "looked_up" and node.field == name)
        return next((node.id for node in nodes if node.table_id == table_id), "")

    def in_order(self, ids: Iterable[str]) -> list[Node]:
        return [self.nodes[place] for place in sorted({self._places[name] for name in ids if name in self._places})]

    def is_ours(self, dataset: str) -> bool:
        """Whether this product defines the dataset's fields."""
        derived = {node.dataset for node in self.nodes if node.layer != "external"}
        return dataset in derived | {"metric", "dashboard", "consumer"}

    def stamped(self, edge: DeclaredEdge) -> DeclaredEdge:
        """Validates the edge and records its upstream field's checksum, so that it goes stale if that changes."""
        if edge.upstream not in self.by_id:
            raise InputError(f"The lineage has no field {edge.upstream!r}. Choose one that it shows.")
        if self.is_ours(edge.downstream.rpartition(".")[0]) or self._is_derived(edge.downstream):
            raise InputError("What feeds that dataset is derived already. Name a field outside this product.")
        if edge.upstream in (edge.downstream, *(node.id for node in self.downstream([edge.downstream]))):
            raise InputError("A field cannot feed itself. Check the direction.")
        return edge.model_copy(update={"checksum": self.by_id[edge.upstream].checksum})

    def _is_derived(self, name: str) -> bool:
        return name in self.by_id and self.by_id[name].layer != "external"

    @cached_property
    def _by_value(self) -> "Lineage":
        return Lineage(self.nodes, [edge for edge in self.edges if not edge.is_match])

    @cached_property
    def _links(self) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        down, up = defaultdict(list), defaultdict(list)
        for edge in self.edges:
            down[edge.upstream].append(edge.downstream)
            up[edge.downstream].append(edge.upstream)
        return down, up

    def _reachable(self, ids: Iterable[str], links: dict[str, list[str]]) -> list[Node]:
        seen: set[str] = set()
        stack = list(ids)
        while stack:
            unseen = set(links.get(stack.pop(), ())) - seen
            seen |= unseen
            stack += unseen
        return self.in_order(seen)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {node.id: place for place, node in enumerate(self.nodes)}


def source_id(name: str) -> str:
    return f"source.{name}"


class FieldIndex:
    """Fields by dataset, consumers first. Pass earlier lineages too, to cover removed fields."""

    def __init__(self, *lineages: Lineage) -> None:
        nodes = {node.id: node for lineage in reversed(lineages) for node in lineage.nodes}
        self._datasets: dict[str, list[Node]] = defaultdict(list)
        for node in sorted(nodes.values(), key=lambda node: -LAYERS.index(node.layer)):
            self._datasets[node.dataset if node.type else node.id].append(node)
        self._listed = [(dataset, node) for dataset, fields in self._datasets.items() for node in fields]
        self._places = {node.id: place for place, (_, node) in enumerate(self._listed)}

    def in_brief(self, ids: Iterable[str]) -> list[str]:
        """Summarizes fields as a line per dataset."""
        hits: dict[str, list[Node]] = defaultdict(list)
        for place in sorted({self._places[name] for name in ids if name in self._places}):
            dataset, node = self._listed[place]
            hits[dataset].append(node)
        lines = []
        for dataset, hit in hits.items():
            fields = "every field" if hit == self._datasets[dataset] else ", ".join(node.field for node in hit)
            lines.append(f"{dataset} ({fields})" if len(hit) > 1 else hit[0].id)
        return lines
