"""Classifies each field's sensitivity, passes that on downstream, and checks the roles that can read it."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import ClassVar, Literal, get_args

from seshat_engine.changes.findings import PacketFinding, gap, unfilled
from seshat_engine.changes.form_records import FormRecord, form_field, required_text
from seshat_engine.changes.lineage import Lineage, Node, source_id
from seshat_engine.maps.steps.personal import class_of
from seshat_engine.record import Record
from seshat_engine.sql.blueprint import Blueprint

DataClass = Literal["public", "internal", "confidential", "restricted"]
_RANKS: tuple[DataClass, ...] = get_args(DataClass)
_EXPORTS = ("allowed", "masked_only", "never")
_FLOORS: dict[str, DataClass] = {"personal": "restricted", "pseudonymous": "confidential", "staff": "confidential"}


class Handling(FormRecord):
    purpose: str = form_field("Purpose", "Why the data is kept.")
    basis: str = form_field("Basis", "The legal or contractual ground for keeping it.")
    residency: str = form_field("Residency", "Where it may be stored.")
    retention: str = form_field("Retention", "How long it is kept.")


class FieldClass(Handling):
    """Needed only where a field differs from its table."""

    field: str  # a source name
    data_class: Literal["", "public", "internal", "confidential", "restricted"] = form_field(
        "Class", "It can be raised above what the map says of personal data, never lowered."
    )
    export: Literal["", "allowed", "masked_only", "never"] = form_field("Export", "May it reach a consumer?")


class AccessRole(FormRecord):
    optional: ClassVar = ("expires_on",)

    name: str = required_text("Role")
    purpose: str = form_field("What it may do")
    evidence: str = form_field("Evidence of access", "A ticket or an access review that shows who holds it.")
    is_break_glass: bool = form_field("For emergencies only", None, False)
    expires_on: date | None = form_field("Expires on", "An emergency role must have an end.", None)


class ClassifiedField(Record):
    field: str
    data_class: DataClass
    masking: Literal["dropped", "hashed", "none"]  # what the map does
    export: str
    handling: Handling
    is_taken: bool = False  # from a looked-up table; `field` is then its name in the lineage

    @property
    def node_id(self) -> str:
        return self.field if self.is_taken else source_id(self.field)

    @property
    def is_sensitive(self) -> bool:
        return self.data_class in ("confidential", "restricted")


def classify(blueprint: Blueprint, handling: Handling, entries: Sequence[FieldClass] = ()) -> list[ClassifiedField]:
    written = {entry.field: entry for entry in entries}
    columns, fields = blueprint.source_map.by_landed(), []
    unwritten, usual = FieldClass(field=""), Handling().filled_from(handling)
    for name, found in blueprint.profile.by_name.items():
        entry, column = written.get(name, unwritten), columns.get(name)
        floor = _FLOORS.get(class_of(column) if column else found.pii)
        data_class = max(entry.data_class or "internal", floor or "public", key=_RANKS.index)
        is_kept = column is not None and column.is_kept
        fields.append(
            ClassifiedField(
                field=name,
                data_class=data_class,
                masking="hashed" if is_kept and column and column.transform else "none" if is_kept else "dropped",
                export=entry.export or ("allowed" if data_class in ("public", "internal") else "never"),
                handling=Handling().filled_from(entry).filled_from(handling) if name in written else usual,
            )
        )
    return fields


def inherited(node: Node, theirs: Lineage, classified: Sequence[ClassifiedField]) -> ClassifiedField:
    """A looked-up field has the highest class, and the strictest export, of those that feed it in its own table."""
    own = [one.id for one in theirs.nodes if one.layer == "silver" and one.field == node.field]
    fed_by = {one.id for one in theirs.carried_into(own)}
    feeding = [one for one in classified if one.node_id in fed_by]
    return ClassifiedField(
        field=node.id,
        data_class=max((one.data_class for one in feeding), key=_RANKS.index, default="internal"),
        masking="hashed" if node.is_hashed else "none",
        export=max((one.export for one in feeding), key=_EXPORTS.index, default="allowed"),
        handling=Handling(),
        is_taken=True,
    )


def propagate_classes(lineage: Lineage, fields: Sequence[ClassifiedField]) -> dict[str, DataClass]:
    """Each node takes the highest class that feeds it. A hash still singles a person out, so it lowers nothing."""
    classes: dict[str, DataClass] = {}
    for data_class in _RANKS:
        starts = [one.node_id for one in fields if one.data_class == data_class]
        classes |= dict.fromkeys([*starts, *(node.id for node in lineage.carrying(starts))], data_class)
    return classes


def privacy_gaps(lineage: Lineage, fields: Sequence[ClassifiedField]) -> Iterator[PacketFinding]:
    own = [one for one in fields if not one.is_taken]
    if unhandled := [one for one in own if one.handling.blanks()]:
        what = f"The classification of {len(unhandled):,} of {len(own):,} fields"
        yield from unfilled(unhandled[0].handling, what, "data_steward", "classification_missing")
    for one in fields:
        if one.export == "allowed" or (one.export, one.masking) == ("masked_only", "hashed"):
            continue
        reached = lineage.carrying([one.node_id])
        if outside := [node.id for node in reached if node.layer in ("dashboard", "external", "consumer")]:
            rule = "may not be exported" if one.export == "never" else "may be exported only masked"
            message = f"{one.field} is {one.data_class} and {rule}, yet it reaches {', '.join(outside)}."
            message += " It is hashed, but a hash is not anonymous." if one.masking == "hashed" else ""
            message += " Its export is set on the desk of its own table." if one.is_taken else ""
            yield gap("privacy_gap", "privacy_reviewer", message, one.node_id)


def access_gaps(roles: Sequence[AccessRole], today: date) -> Iterator[PacketFinding]:
    if not roles:
        yield gap("evidence_missing", "platform_owner", "The roles in use are not listed.")
    for role in roles:
        yield from unfilled(role, f"The role {role.name}", "platform_owner")
        if role.is_break_glass and role.expires_on is None:
            yield gap("access_gap", "platform_owner", f"The emergency role {role.name} has no expiry.", role.name)
        elif role.expires_on and role.expires_on < today:
            message = f"The role {role.name} expired on {role.expires_on}, and is still listed as in use."
            yield gap("access_gap", "platform_owner", message, role.name)
