"""The lineage as OpenLineage job events. They describe a design, since nothing here runs in a warehouse."""

from collections import defaultdict
from datetime import datetime
from typing import Any

from seshat_engine.changes.lineage import Edge, Lineage, Node

_PRODUCER = "urn:seshat-web"
_EVENT = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/JobEvent"
_SUBTYPES = dict.fromkeys(["landed", "copied", "read", "shown"], "IDENTITY") | {"aggregated": "AGGREGATION"}


def to_openlineage(lineage: Lineage, table_id: str, at: datetime) -> list[dict[str, Any]]:
    """One event for each dataset that something feeds."""
    feeding: dict[str, list[Edge]] = defaultdict(list)
    for edge in lineage.edges:
        feeding[_dataset(lineage.by_id[edge.downstream])].append(edge)
    return [_event(lineage, f"seshat-web://{table_id}", name, edges, at) for name, edges in feeding.items()]


def _dataset(node: Node) -> str:
    return node.id if node.layer in ("metric", "dashboard", "consumer") else node.dataset or node.id


def _facet(name: str, version: str, **content: object) -> dict[str, object]:
    address = f"https://openlineage.io/spec/facets/{version}/{name}.json#/$defs/{name}"
    return {"_producer": _PRODUCER, "_schemaURL": address, **content}


def _event(lineage: Lineage, namespace: str, name: str, edges: list[Edge], at: datetime) -> dict[str, Any]:
    inputs: dict[str, list[dict[str, object]]] = defaultdict(list)
    for edge in edges:
        source, target = lineage.by_id[edge.upstream], lineage.by_id[edge.downstream]
        step = {
            "type": "DIRECT",
            "subtype": _SUBTYPES.get(edge.transform, "TRANSFORMATION"),
            "description": edge.transform,
            "masking": target.is_hashed and not source.is_hashed,
            "origin": edge.origin,
            "runKind": edge.run_kind,
            "runId": edge.run_id,
            "checksum": edge.checksum,
            "version": edge.version,
        }
        inputs[target.field].append(
            {"namespace": namespace, "name": _dataset(source), "field": source.field, "transformations": [step]}
        )
    nodes = [node for node in lineage.nodes if _dataset(node) == name]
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
        "job": {"namespace": namespace, "name": name},
        "inputs": [{"namespace": namespace, "name": one} for one in read],
        "outputs": [{"namespace": namespace, "name": name, "facets": facets}],
    }
