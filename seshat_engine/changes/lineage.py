"""Where each field comes from and what it feeds, from the source to its consumers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import ClassVar, Literal, NamedTuple, get_args

from pydantic import Field

from seshat_engine.changes.authority import NamedPeople
from seshat_engine.changes.contracts import ConsumerContract
from seshat_engine.changes.findings import PacketFinding, Role, gap
from seshat_engine.changes.form_records import FormRecord, form_field, is_blank, required_text
from seshat_engine.changes.rule_inputs import OtherField, inputs_of
from seshat_engine.errors import InputError
from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps import rules
from seshat_engine.maps.origins import made_from
from seshat_engine.metrics.definitions import MetricFormula
from seshat_engine.record import Record
from seshat_engine.sql.blueprint import Blueprint

Layer = Literal["source", "bronze", "looked_up", "silver", "gold", "metric", "dashboard", "external", "consumer"]
LAYERS: tuple[Layer, ...] = get_args(Layer)
Origin = Literal["derived", "declared"]
MATCHED_ON = "matched on"  # such an edge chooses a row, and carries no value


class EdgeRun(NamedTuple):
    kind: Literal["", "snapshot", "rehearsal", "evaluation", "receipt", "outside job"] = ""
    id: str = ""  # empty where nothing ran


_NO_RUN = EdgeRun()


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


def build_lineage(
    blueprint: Blueprint,
    people: NamedPeople,
    *,
    looked_up: Mapping[str, Lineage] = MappingProxyType({}),
    metrics: Sequence[MetricUse] = (),
    dashboards: Sequence[DashboardUse] = (),
    declared: Sequence[DeclaredEdge] = (),
    consumers: Sequence[ConsumerContract] = (),
    build_run: str = "",
) -> Lineage:
    """`looked_up` has the lineage of each table that the map's lookups read.

    `build_run` is the evidence hash of the rehearsal that built silver and gold.
    """
    graph = _LineageBuilder(blueprint, people)
    graph.add_bronze()
    graph.add_looked_up(looked_up)
    graph.add_silver(EdgeRun("rehearsal", build_run))
    graph.add_gold(EdgeRun("rehearsal", build_run))
    for metric in metrics:
        graph.add_metric(metric)
    for dashboard in dashboards:
        graph.add_dashboard(dashboard)
    for edge in declared:
        graph.add_external(edge.downstream, edge.owner)
    for edge in declared:
        graph.add_external(edge.upstream)
        kind = "outside job" if edge.run_id else ""
        graph.edges.append(Edge(origin="declared", run_kind=kind, **edge.model_dump(exclude={"owner"})))
    for one in consumers:
        node = Node(dataset="consumer", field=one.name, layer="consumer", owner=one.owner)
        graph.add_reader(node, one.reads, "read", "declared", one.hash)
    return Lineage(nodes=sorted(graph.nodes.values(), key=lambda node: LAYERS.index(node.layer)), edges=graph.edges)


def lineage_gaps(lineage: Lineage) -> Iterator[PacketFinding]:
    fed, feeding = {edge.downstream for edge in lineage.edges}, {edge.upstream for edge in lineage.edges}
    for node in lineage.nodes:
        if _is_gone(lineage, node):
            yield from _broken_readers(lineage, node)
        elif node.layer not in ("source", "looked_up") and node.id not in fed:
            message = f"Nothing feeds {node.id}. Declare the missing edge, or correct what names it."
            yield gap("lineage_gap", "data_steward", message, node.id)
        elif node.layer == "external" and node.id not in feeding:
            yield gap("orphan_field", "data_steward", f"No consumer reads {node.id}. Declare who does.", node.id)
    unowned = (node for node in lineage.nodes if is_blank(node.owner) and (node.id in fed or node.layer == "source"))
    for name in dict.fromkeys(node.dataset if node.type else node.id for node in unowned):
        yield gap("unowned_dataset", "data_steward", f"{name} has no owner.", name)
    for edge in lineage.edges:
        step = f"The edge from {edge.upstream} to {edge.downstream}"
        if (now := lineage.by_id[edge.upstream]).checksum != edge.checksum and not _is_gone(lineage, now):
            message = f"{step} was declared for another version of that field. Confirm it or remove it."
            yield gap("stale_edge", "data_steward", message, edge.downstream)
        if is_blank(edge.transform):
            message = f"{step} does not say what happens on the way."
            yield gap("undocumented_transform", "data_steward", message, edge.downstream)


def _is_gone(lineage: Lineage, node: Node) -> bool:
    return node.layer == "external" and lineage.is_ours(node.dataset)


def _broken_readers(lineage: Lineage, gone: Node) -> Iterator[PacketFinding]:
    """Reports each reader of a dropped or renamed field. Declaring an edge cannot fix that; the reader must change."""
    roles: dict[Layer, Role] = {"consumer": "consumer", "metric": "business_owner", "dashboard": "business_owner"}
    for reader in (lineage.by_id[edge.downstream] for edge in lineage.edges if edge.upstream == gone.id):
        yield PacketFinding(
            kind="reads_removed_field",
            role=roles.get(reader.layer, "data_steward"),
            message=f"{reader.id} reads {gone.id}, which no longer exists.",
            subject=gone.id,
            person=reader.owner if reader.layer in roles else "",
        )


class _LineageBuilder:
    def __init__(self, blueprint: Blueprint, people: NamedPeople) -> None:
        self._blueprint, self._people = blueprint, people
        self.nodes: dict[str, Node] = {}
        self.edges: list[Edge] = []
        self._gold: dict[str, str] = {}  # where a metric finds each silver name
        self._runs: dict[str, EdgeRun] = {}  # of each metric

    def add_external(self, name: str, owner: str = "") -> Node:
        if name not in self.nodes:
            dataset, _, field = name.rpartition(".")
            self.nodes[name] = Node(
                dataset=dataset if field else "", field=field or name, layer="external", owner=owner
            )
        return self.nodes[name]

    def add_derived(
        self,
        node: Node,
        inputs: Iterable[str],
        transform: str,
        run: EdgeRun = _NO_RUN,
        rule: object = None,
        matched_on: Iterable[str] = (),
    ) -> None:
        values = set(inputs)
        for name in self._add(node, values.union(matched_on), rule):
            self._link(name, node, "derived", transform if name in values else MATCHED_ON, run)

    def add_reader(self, node: Node, inputs: Iterable[str], transform: str, origin: Origin, version: str) -> None:
        """Adds a dashboard or a consumer. We run no job for those, so only an edge from a metric cites a run."""
        for name in self._add(node, inputs):
            self._link(name, node, origin, transform, self._runs.get(name, _NO_RUN), version)

    def _add(self, node: Node, inputs: Iterable[str], rule: object = None) -> list[str]:
        sums = {name: self.add_external(name).checksum for name in sorted(set(inputs))}
        checksum = fingerprint([node.type, node.is_hashed, repr(rule), list(sums.values())])
        self.nodes[node.id] = node._replace(checksum=checksum)
        return list(sums)

    def _link(self, name: str, node: Node, origin: Origin, transform: str, run: EdgeRun, version: str = "") -> None:
        edge = Edge(
            upstream=name,
            downstream=node.id,
            origin=origin,
            transform=transform,
            run_kind=run.kind if run.id else "",
            run_id=run.id,
            checksum=self.nodes[name].checksum,
            version=version,
        )
        self.edges.append(edge)

    def add_bronze(self) -> None:
        blueprint, people = self._blueprint, self._people
        for name, landed in blueprint.landed.items():
            kind = blueprint.profile.by_name[name].landed_type
            source = Node(dataset="source", field=name, layer="source", owner=people.source_owner, type=kind)
            self.add_derived(source, [], "", rule=name)
            node = Node(
                dataset=blueprint.bronze.label, field=landed, layer="bronze", owner=people.platform_owner, type=kind
            )
            self.add_derived(
                node, [source.id], "landed", EdgeRun("snapshot", blueprint.bundle.provenance.snapshot_fingerprint or "")
            )

    def add_looked_up(self, lineages: Mapping[str, Lineage]) -> None:
        """Each field is as its own table's lineage has it, so its checksum moves with that table's rule."""
        for table_id, table in self._blueprint.looked_up.items():
            theirs = {node.field: node for node in lineages[table_id].nodes if node.layer == "silver"}
            for node in (theirs[name]._replace(dataset=table.label, layer="looked_up") for name in table.columns):
                self.nodes[node.id] = node

    def add_silver(self, run: EdgeRun) -> None:
        blueprint = self._blueprint
        for column in blueprint.plan.columns:
            derived = blueprint.source_map.derived_named(column.name) if column.is_derived else None
            named = made_from(blueprint.source_map, rules.derived_rule(derived).inputs) if derived else ()
            read = inputs_of(column.rule)
            sources = read.sources | {name for name in set(named) - read.matched if blueprint.source_map.column(name)}
            how = "hashed" if column.is_hashed else "derived" if column.is_derived else "cleaned and cast"
            how = how if read.sources <= blueprint.landed.keys() else f"unpivoted, {how}"
            taken, is_hashed = self._looked_up_ids(read.taken), column.is_hashed
            if isinstance(column.rule, rules.Taken):
                how, is_hashed = "taken", self.nodes[taken[0]].is_hashed
            node = self._built_node("silver", blueprint.silver.label, column.name, is_hashed)
            matched_on = [*self._bronze_ids(read.matched), *self._looked_up_ids(read.matched_with)]
            self.add_derived(node, [*self._bronze_ids(sources), *taken], how, run, column.rule, matched_on)
        key = [source for column in blueprint.plan.key or () for source in column.rule.sources]
        for number in blueprint.plan.numberings:
            node = self._built_node("silver", blueprint.silver.label, number.name)
            self.add_derived(node, self._bronze_ids(key), f"numbered ({number.kind})", run)

    def add_gold(self, run: EdgeRun) -> None:
        blueprint = self._blueprint
        day = [blueprint.plan.fact_date.name] if blueprint.plan.fact_date else []
        made_from = {table.key[0]: [one.name for one in rule.key] for table, rule in blueprint.dimensions.items()}
        made_from |= {blueprint.calendar.key[0]: day} if blueprint.calendar else {}
        for table in blueprint.gold:
            for name, kind in table.columns.items():
                is_copy = table.role != "calendar" and name not in made_from
                inputs = [name] if is_copy else made_from.get(name, day)
                how = "copied" if is_copy else "key" if name in made_from else "calendar"
                # A shared dimension's members are its owner's rows, whether or not any of ours match them.
                silver = blueprint.looked_up[table.owner] if is_copy and table.owner else blueprint.silver
                ids = [f"{silver.label}.{one}" for one in inputs]
                is_hashed = is_copy and self.add_external(ids[0]).is_hashed
                node = self._built_node("gold", table.label, name, is_hashed, str(kind))
                self.add_derived(node, ids, how, run)
                if is_copy or name == "full_date":
                    self._gold |= dict.fromkeys(inputs, node.id)

    def add_metric(self, metric: MetricUse) -> None:
        formula = metric.formula
        # A count of rows depends on the key.
        names = [
            name for term in formula.terms for name in ([term.column] if term.column else self._blueprint.silver.key)
        ]
        names += [clause.column for clause in formula.clauses] + ([formula.time_column] if formula.time_column else [])
        node = Node(
            dataset="metric", field=metric.name, layer="metric", owner=metric.owner or self._people.business_owner
        )
        self.add_derived(node, map(self._in_star, names), "aggregated", metric.run, formula.fingerprint)
        self._runs[node.id] = metric.run

    def add_dashboard(self, dashboard: DashboardUse) -> None:
        owner = dashboard.owner or self._people.business_owner
        node = Node(dataset="dashboard", field=dashboard.name, layer="dashboard", owner=owner)
        self.add_reader(node, [f"metric.{name}" for name in dashboard.metrics], "shown", "derived", dashboard.version)
        # These stay out of its checksum, which the edges declared from it have stored.
        for name in sorted(set(map(self._in_star, dashboard.breakdowns))):
            self._link(self.add_external(name).id, node, "derived", "broken down by", _NO_RUN, dashboard.version)

    def _in_star(self, name: str) -> str:
        return self._gold.get(name, f"{self._blueprint.silver.label}.{name}")

    def _built_node(self, layer: Layer, dataset: str, name: str, is_hashed: bool = False, kind: str = "") -> Node:
        kind = kind or str(self._blueprint.silver.columns[name])
        owner = self._people.transformation_owner
        return Node(dataset=dataset, field=name, layer=layer, owner=owner, type=kind, is_hashed=is_hashed)

    def _looked_up_ids(self, fields: Iterable[OtherField]) -> list[str]:
        return [f"{self._blueprint.looked_up[table_id].label}.{name}" for table_id, name in fields]

    def _bronze_ids(self, sources: Iterable[str]) -> list[str]:
        blueprint = self._blueprint
        return [
            f"{blueprint.bronze.label}.{blueprint.landed[name]}"
            for name in blueprint.origins(sources)
            if name in blueprint.landed
        ]
