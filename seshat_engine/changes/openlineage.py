"""The lineage as OpenLineage job events. They describe a design, since nothing here runs in a warehouse."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from seshat_engine.changes.lineage import Edge, Lineage, Node
from seshat_engine.readers.connection_url import DatabaseLocation
from seshat_engine.sql.blueprint import Blueprint

_PRODUCER = "urn:seshat-web"
_EVENT = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/JobEvent"
_SUBTYPES = dict.fromkeys(["landed", "copied", "taken", "read", "shown"], "IDENTITY") | {"aggregated": "AGGREGATION"}


class DatasetNames:
    """Names datasets by OpenLineage's conventions, as dbt and Airflow do, since equal names are what joins graphs.

    What has no known place, such as a metric or the tables of an unknown `warehouse`, stays in our own namespace.
    """

    def __init__(self, blueprint: Blueprint, warehouse: DatabaseLocation | None, files: Sequence[str] = ()) -> None:
        self.own_namespace = f"seshat-web://{blueprint.table_id}"
        self.built_elsewhere = {table.label for table in blueprint.gold if table.owner}  # its owner's events tell of it
        self._known: dict[str, list[dict[str, str]]] = {
            table.label: [{"namespace": f"seshat-web://{table.owner}", "name": table.label}]
            for table in blueprint.needed
            if table.owner
        }
        if warehouse:
            namespace = f"postgres://{warehouse.host}:{warehouse.port}"
            for table in (blueprint.bronze, blueprint.silver, *blueprint.looked_up.values(), *blueprint.gold):
                self._known[table.label] = [{"namespace": namespace, "name": f"{warehouse.database}.{table.label}"}]
        if not blueprint.is_upload:
            self._known["source"] = self.of(blueprint.bronze.label)
        elif files:  # an upload comes with no path, and two tables' files may share a name
            paths = dict.fromkeys(f"uploads/{blueprint.table_id}/{name}" for name in files)
            self._known["source"] = [{"namespace": "file", "name": path} for path in paths]

    def of(self, dataset: str) -> list[dict[str, str]]:
        """One name, except for a source of several files."""
        return self._known.get(dataset) or [{"namespace": self.own_namespace, "name": dataset}]


def to_openlineage(lineage: Lineage, names: DatasetNames, at: datetime) -> list[dict[str, Any]]:
    """One event for each dataset that something feeds. A source in a warehouse is its own bronze, so feeds none."""
    feeding: dict[str, list[Edge]] = defaultdict(list)
    for edge in lineage.edges:
        source, target = (_dataset(lineage.by_id[end]) for end in (edge.upstream, edge.downstream))
        if target not in names.built_elsewhere and (source != "source" or names.of(source) != names.of(target)):
            feeding[target].append(edge)
    fields: dict[str, list[Node]] = defaultdict(list)
    for node in lineage.nodes:
        fields[_dataset(node)].append(node)
    return [_event(lineage, names, fields[name], edges, at) for name, edges in feeding.items()]


def _dataset(node: Node) -> str:
    return node.id if node.layer in ("metric", "dashboard", "consumer") else node.dataset or node.id


def _facet(name: str, version: str, **content: object) -> dict[str, object]:
    address = f"https://openlineage.io/spec/facets/{version}/{name}.json#/$defs/{name}"
    return {"_producer": _PRODUCER, "_schemaURL": address, **content}


def _event(lineage: Lineage, names: DatasetNames, nodes: list[Node], edges: list[Edge], at: datetime) -> dict[str, Any]:
    inputs: dict[str, list[dict[str, object]]] = defaultdict(list)
    for edge in edges:
        source, target = lineage.by_id[edge.upstream], lineage.by_id[edge.downstream]
        step = {
            "type": "INDIRECT" if edge.is_match else "DIRECT",
            "subtype": "JOIN" if edge.is_match else _SUBTYPES.get(edge.transform, "TRANSFORMATION"),
            "description": edge.transform,
            "masking": target.is_hashed and not (source.is_hashed or edge.is_match),
            "origin": edge.origin,
            "runKind": edge.run_kind,
            "runId": edge.run_id,
            "checksum": edge.checksum,
            "version": edge.version,
        }
        inputs[target.field] += [
            {**one, "field": source.field, "transformations": [step]} for one in names.of(_dataset(source))
        ]
    name = _dataset(nodes[0])
    facets = {
        "schema": _facet("SchemaDatasetFacet", "1-1-1", fields=[{"name": n.field, "type": n.type} for n in nodes]),
        "ownership": _facet(
            "OwnershipDatasetFacet", "1-0-1", owners=[{"name": one} for one in sorted({n.owner for n in nodes} - {""})]
        ),
        "columnLineage": _facet(
            "ColumnLineageDatasetFacet",
            "1-2-0",
            fields={field: {"inputFields": used} for field, used in inputs.items()},
        ),
    }
    read = sorted({_dataset(lineage.by_id[edge.upstream]) for edge in edges})
    return {
        "eventTime": at.isoformat(),
        "producer": _PRODUCER,
        "schemaURL": _EVENT,
        "job": {"namespace": names.own_namespace, "name": name},
        "inputs": [one for dataset in read for one in names.of(dataset)],
        "outputs": [{**one, "facets": facets} for one in names.of(name)],
    }
