"""Builds a table's lineage from its approved map, and from what reads its fields."""

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType

from seshat_engine.changes.authority import NamedPeople
from seshat_engine.changes.contracts import ConsumerContract
from seshat_engine.changes.lineage import (
    LAYERS,
    MATCHED_ON,
    DashboardUse,
    DeclaredEdge,
    Edge,
    EdgeRun,
    Layer,
    Lineage,
    MetricUse,
    Node,
    Origin,
)
from seshat_engine.changes.rule_inputs import OtherField, inputs_of
from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps import rules
from seshat_engine.maps.origins import made_from
from seshat_engine.sql.blueprint import Blueprint

_NO_RUN = EdgeRun()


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
