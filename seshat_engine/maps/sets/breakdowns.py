"""Puts a breakdown into the star: in a dimension that the looked-up table builds, or else in one of the fact's own."""

from collections.abc import Collection, Sequence

from seshat_engine.maps.document import DEGENERATE, DROPPED, Dimension, TableLookup
from seshat_engine.maps.naming import bare, entity_of
from seshat_engine.maps.sets.drafts import TableDraft
from seshat_engine.maps.sets.joining import PathJoiner, SilverEntry
from seshat_engine.maps.sets.question import ReachedColumn
from seshat_engine.maps.star import layout
from seshat_engine.maps.star.proposal import is_transaction_id
from seshat_engine.maps.steps import lookups
from seshat_engine.relationships.model import Relationship


def add_breakdown(joiner: PathJoiner, fact: TableDraft, breakdown: ReachedColumn, taken: Collection[str]) -> str:
    """Returns its silver name in the fact."""
    path, hops = breakdown.path, _hops_to_owner(joiner, breakdown)
    if hops is None:
        ours = joiner.reach(fact, path, breakdown.column)
    else:
        owner, lookup = joiner.drafts[path[hops - 1].parent.table], joiner.lookup(fact, path[:hops])
        theirs = joiner.reach(owner, path[hops:], breakdown.column, avoided=fact.map.taken_silver_names)
        ours = joiner.take(fact, lookup, theirs.silver_name)
        if _is_unplaced(fact, ours) and ours.silver_name == theirs.silver_name:
            _share(fact, lookup, owner, theirs)
        _describe_member(joiner.drafts[breakdown.table], breakdown)
    if _is_unplaced(fact, ours):
        fact.move(ours.silver_name, _own_place(fact, ours.silver_name), taken=taken)
    return ours.silver_name


def _hops_to_owner(joiner: PathJoiner, breakdown: ReachedColumn) -> int | None:
    """The owner is the first table on the way that lists things, such as products, and not documents, such as orders.

    It looks up the rest of the way itself, so that its dimension is flat. What changes over time has no such owner.
    """
    path = breakdown.path
    for hops, hop in enumerate(path, 1):
        is_dated = any(one.as_of for one in path[hops - 1 :])
        if not (is_dated or _is_document(joiner, hop) or _would_disturb(joiner.drafts[hop.parent.table], path[hops:])):
            return hops
    return None


def _is_document(joiner: PathJoiner, hop: Relationship) -> bool:
    ends = (hop.child, hop.parent)
    return any(
        is_transaction_id(joiner.drafts[end.table].profile.by_name[name]) for end in ends for name in end.columns
    )


def _would_disturb(owner: TableDraft, rest: Sequence[Relationship]) -> bool:
    """Whether the fact could follow the rest of the way itself, and so leave alone a map that people worked on."""
    if not rest or rest[0].parent.table in owner.map.looks_up:
        return False
    return not any(map(owner.may_change, rest[0].child.columns))


def _is_unplaced(table: TableDraft, column: SilverEntry) -> bool:
    return layout.places(table.map)[column.silver_name] == DROPPED


def _describe_member(table: TableDraft, breakdown: ReachedColumn) -> None:
    """The table at the end of a longer way shows the column in its own dimension too."""
    column, dimension = table.column(breakdown.column), _built_on(table, table.map.meta.primary_key)
    if dimension and table.may_change(breakdown.column) and _is_unplaced(table, column):
        table.move(column.silver_name, f"dim:{bare(dimension.name)}")


def _built_on(table: TableDraft, key: Collection[str]) -> Dimension | None:
    own = (one for one in table.map.gold_star.dimensions if not (one.lookup or one.fan_out))
    return next((one for one in own if set(one.key_names) == set(key)), None)


def _share(fact: TableDraft, lookup: TableLookup, owner: TableDraft, theirs: SilverEntry) -> None:
    """Does nothing where the two maps cannot agree on the dimension, as for a second role of one table."""
    built, name = _built_on(owner, lookup.match.values()), theirs.silver_name
    if built and (name in built.attributes or _is_unplaced(owner, theirs)) and _can_join(fact, lookup, owner, built):
        if name not in built.attributes:
            owner.move(name, f"dim:{bare(built.name)}")
        lookups.share_dimension.on_draft(fact.profile, fact.map, lookup.id, owner.map, built.name)


def _can_join(fact: TableDraft, lookup: TableLookup, owner: TableDraft, built: Dimension) -> bool:
    """Whether the fact has room for the dimension's keys, without taking one of its own dimensions apart."""
    if joined := layout.dimension_named(fact.map, built.name):
        return joined.lookup == lookup.id
    places, types = layout.places(fact.map), lookups.silver_types(owner.map)
    in_use = {*fact.map.taken_silver_names, *fact.map.source_names}
    in_use.update(one.surrogate_key for one in fact.map.gold_star.dimensions)
    for ours, theirs in lookup.match.items():
        column = fact.map.named(ours)
        is_same = column and (column.silver_name, column.silver_type) == (theirs, str(types[theirs]))
        if theirs in in_use and not (is_same and places[theirs] in (DROPPED, DEGENERATE)):
            return False
    return built.surrogate_key not in in_use


def _own_place(fact: TableDraft, name: str) -> str:
    """A dimension of its own, unless that name means something else."""
    for wanted in (f"dim_{entity_of(name)}"[:48], f"dim_{name}"[:48]):
        names = (wanted, f"{wanted}_{fact.id}")
        if not wanted.startswith("dim_date") and not any(layout.dimension_named(fact.map, one) for one in names):
            return f"dim:{wanted}"
    return DEGENERATE
