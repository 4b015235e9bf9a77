"""Makes the two sides of a relationship read their columns alike, so that a lookup finds what was proven."""

from collections.abc import Iterator

from seshat_engine.maps.naming import unique_name
from seshat_engine.maps.sets.drafts import TableDraft
from seshat_engine.maps.star import layout
from seshat_engine.maps.steps import columns, personal
from seshat_engine.maps.types import is_number_type
from seshat_engine.relationships.model import Relationship
from seshat_engine.values import NumberFormat

_Side = tuple[TableDraft, str]


def make_alike(relationship: Relationship, child: TableDraft, parent: TableDraft) -> Iterator[str]:
    """Yields what a person has to change, where that would overrule somebody's work."""
    remedies = {one.from_column: one for one in relationship.near_miss.remedies} if relationship.near_miss else {}
    for ours, theirs in zip(relationship.child.columns, relationship.parent.columns, strict=True):
        sides = [(child, ours), (parent, theirs)]
        if remedy := remedies.get(ours):
            wanted, advice = [remedy.from_keys, remedy.to_keys], remedy.advice
        else:
            common = _common_type(sides)
            wanted, advice = [{"silver_type": common} if common else {}] * 2, f"Read both as {common}."
        for (table, name), keys in zip(sides, wanted, strict=True):
            if table.may_change(name):
                _apply(table, name, keys)
            elif any(getattr(table.column(name), key) != value for key, value in keys.items()):
                pair = f"{child.id}.{ours} matches {parent.id}.{theirs}"
                yield f"{pair} only once the map of {table.id} is changed. {advice}"
        _hash_alike(sides)


def avoid_name(table: TableDraft, name: str, fact: TableDraft, prefix: str) -> None:
    """A shared dimension's columns have one name in both maps, so they must not have that of another of the fact's."""
    old = table.column(name).silver_name
    if table.may_change(name) and old in fact.map.taken_silver_names:
        layout.rename(table.map, old, unique_name(f"{prefix}_{old}", table.map.taken_silver_names))


def _common_type(sides: list[_Side]) -> str | None:
    """None if they can match as they are. They were proven as text, unless one side is settled as something else."""
    types = [table.column(name).silver_type or "text" for table, name in sides]
    if types[0] == types[1] or all(map(is_number_type, types)):
        return None
    settled = [kind for kind, (table, name) in zip(types, sides, strict=True) if not table.may_change(name)]
    return settled[0] if len(settled) == 1 else "text"


def _apply(table: TableDraft, name: str, keys: dict[str, str]) -> None:
    column = table.column(name)
    if "silver_type" in keys and not column.transform:
        is_padded = table.profile.by_name[name].leading_zero_rows > 0
        spelling = NumberFormat(zero_padded=True) if is_padded else None
        columns.set_type.on_draft(
            table.profile, table.map, [name], keys["silver_type"], date_format="", number_format=spelling
        )
    for key in keys.keys() - {"silver_type"}:
        setattr(column, key, keys[key])


def _hash_alike(sides: list[_Side]) -> None:
    """A hash matches only a hash. And what identifies a person, such as an email, is proposed as one."""
    entries = [table.column(name) for table, name in sides]
    is_open = all(table.may_change(name) for table, name in sides)
    if any(one.transform or (is_open and personal.class_of(one) == "personal") for one in entries):
        for table, name in (side for side in sides if side[0].may_change(side[1])):
            personal.handle.on_draft(table.profile, table.map, [name], "hash")
