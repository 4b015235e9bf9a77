"""What people say of a set's relationships."""

from collections.abc import Collection, Mapping

from django.utils import timezone

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.core.errors import Conflict, Invalid
from apps.sets.masks import MaskGuard
from apps.sets.models import RelationshipVerdict, SetRelationship, TableSet, ends_of
from apps.sets.services.editing import edit_set
from apps.sets.services.proving import rows_of_member
from apps.sets.services.searching import queue_search
from apps.sources.models import Table
from apps.workflow.state import TableState
from seshat_engine.profile.model import ColumnProfile
from seshat_engine.relationships.model import Relationship, RelationshipEnd

_ACTIONS = {
    RelationshipVerdict.CONFIRMED: "confirmed",
    RelationshipVerdict.REJECTED: "rejected",
    RelationshipVerdict.PROPOSED: "reopened",
}
_KINDS_OF_TYPE = {
    "numbers": ("smallint", "integer", "bigint", "numeric", "double", "real"),
    "dates": ("date", "timestamp"),
    "times of day": ("time",),
}


def relationships_of(table_set: TableSet) -> list[Relationship]:
    """Those that have counts and that nobody has rejected, the confirmed ones first."""
    standing = table_set.relationships.exclude(verdict=RelationshipVerdict.REJECTED)
    ordered = sorted(standing, key=lambda one: one.verdict != RelationshipVerdict.CONFIRMED)
    return [one.measured for one in ordered if one.measured]


def confirm(set_id: int, relationship_ids: Collection[int], *, actor: User) -> None:
    decide(set_id, relationship_ids, RelationshipVerdict.CONFIRMED, actor=actor)


def decide(set_id: int, relationship_ids: Collection[int], verdict: RelationshipVerdict, *, actor: User) -> None:
    """`PROPOSED` undoes a verdict. One that a person added is then confirmed again, as nothing else proposes it."""
    actor.require(Role.ANALYST, to="decide on a relationship")
    with edit_set(set_id) as table_set:
        chosen = list(table_set.relationships.filter(pk__in=relationship_ids))
        if len(chosen) != len(set(relationship_ids)):
            raise Conflict("That relationship is not in the set any more. Look at the list again.")
        for one in chosen:
            wanted = (
                RelationshipVerdict.CONFIRMED
                if verdict == RelationshipVerdict.PROPOSED and one.added_by_id
                else verdict
            )
            if one.verdict != wanted:
                _record(one, wanted, _ACTIONS[verdict], actor)


def add(set_id: int, child: RelationshipEnd, parent: RelationshipEnd, *, actor: User) -> SetRelationship:
    """Stores it as confirmed, and has a job prove it on all rows."""
    actor.require(Role.ANALYST, to="add a relationship")
    with edit_set(set_id) as table_set:
        _check(table_set, child, parent)
        known = next((one for one in table_set.relationships.all() if one.ends == ends_of(child, parent)), None)
        if known and known.verdict == RelationshipVerdict.CONFIRMED:
            raise Conflict(f"The set has {known} already.")
        added = known or SetRelationship.between(table_set, child, parent)
        added.added_by = None if known and not known.added_by_id else actor
        _record(added, RelationshipVerdict.CONFIRMED, "confirmed" if known else "added", actor)
        queue_search(table_set, actor=actor)
        return added


def follow_rename(table: Table, names: Mapping[str, str]) -> None:
    """Verdicts stay with their columns. The counts name those too, so the search after the profile takes them anew."""
    for side in ("child", "parent"):
        field, on_this_side = f"{side}_columns", SetRelationship.objects.filter(**{side: table})
        on_this_side.filter(**{f"{field}__overlap": list(names.values())}).delete()  # found before it was declared
        for one in on_this_side.filter(**{f"{field}__overlap": list(names)}):
            renamed = [names.get(name, name) for name in getattr(one, field)]
            on_this_side.filter(pk=one.pk).update(measured_json="", problem="", **{field: renamed})


def _record(one: SetRelationship, verdict: RelationshipVerdict, action: str, actor: User) -> None:
    one.verdict = verdict
    one.decided_by, one.decided_at = (
        (None, None) if verdict == RelationshipVerdict.PROPOSED else (actor, timezone.now())
    )
    one.save()
    counts = {"matched": one.measured.matched, "orphans": one.measured.orphans} if one.measured else {}
    details: dict[str, str | int] = {"set": one.table_set.name, "relationship": str(one), **counts}
    audit.record(f"relationship.{action}", actor=actor, subject=one.table_set, **details)


def _check(table_set: TableSet, child: RelationshipEnd, parent: RelationshipEnd) -> None:
    if not child.columns or len(child.columns) != len(parent.columns):
        raise Invalid("Choose at least one pair of columns, with a column from each table.")
    if any(len(set(end.columns)) < len(end.columns) for end in (child, parent)):
        raise Invalid("A column is named twice. Choose each column once.")
    if child == parent:
        raise Invalid("Every row would match itself. Choose another column, or another table.")
    ours, theirs = _member(table_set, child), _member(table_set, parent)
    for pair in zip(_profiles(ours, child), _profiles(theirs, parent), strict=True):
        kinds = [_kind_of(column) for column in pair]
        if all(kinds) and kinds[0] != kinds[1]:
            raise Invalid(
                f"{child.table}.{pair[0].name} holds {kinds[0]} ({pair[0].proposed_type}) and "
                f"{parent.table}.{pair[1].name} holds {kinds[1]} ({pair[1].proposed_type}), so they cannot match. "
                "Choose columns that hold the same kind of value."
            )
    if objection := MaskGuard(ours, child, theirs, parent).objection_to_comparing:
        raise Invalid(objection)


def _member(table_set: TableSet, end: RelationshipEnd) -> TableState:
    table = table_set.tables.filter(pk=end.table).first()
    if table is None:
        raise Invalid(f"{end.table} is not in this set. Add it first.")
    return TableState(table)


def _profiles(state: TableState, end: RelationshipEnd) -> list[ColumnProfile]:
    columns = rows_of_member(state).profile.by_name
    if missing := [name for name in end.columns if name not in columns]:
        raise Invalid(f"{end.table} has no column {missing[0]}. Choose one of its columns.")
    return [columns[name] for name in end.columns]


def _kind_of(column: ColumnProfile) -> str:
    """Empty for text, which may spell anything."""
    return next((kind for kind, types in _KINDS_OF_TYPE.items() if column.proposed_type.startswith(types)), "")
