"""What a lineage lacks, as findings for the packet."""

from collections.abc import Iterator

from seshat_engine.changes.findings import PacketFinding, Role, gap
from seshat_engine.changes.form_records import is_blank
from seshat_engine.changes.lineage import Layer, Lineage, Node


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
