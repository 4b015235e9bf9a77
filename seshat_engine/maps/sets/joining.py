"""Adds the lookups along a path and takes columns through them. What a map has already is used again."""

from collections.abc import Collection, Mapping, Sequence

from seshat_engine.maps import rules
from seshat_engine.maps.document import DROPPED, AsOf, Column, DerivedColumn, SourceMap, TableLookup
from seshat_engine.maps.naming import entity_of, unique_name
from seshat_engine.maps.sets.drafts import TableDraft
from seshat_engine.maps.star import layout
from seshat_engine.maps.steps import lookups
from seshat_engine.maps.types import RESERVED_WORDS
from seshat_engine.relationships.model import Relationship

SilverEntry = Column | DerivedColumn


class PathJoiner:
    def __init__(self, drafts: Mapping[str, TableDraft]) -> None:
        self.drafts = drafts
        self.as_of = ""  # the fact's date, as rules name it

    def reach(
        self, table: TableDraft, path: Sequence[Relationship], name: str, *, avoided: Collection[str] = ()
    ) -> SilverEntry:
        """The table's own column, or the one that it takes from the end of the path."""
        if not path:
            return table.column(name)
        theirs = self.drafts[path[-1].parent.table].column(name)
        return self.take(table, self.lookup(table, path), theirs.silver_name, avoided=avoided)

    def lookup(self, table: TableDraft, path: Sequence[Relationship]) -> TableLookup:
        """The last of the path's lookups. Each matches on what the one before it takes."""
        hop, parent = path[-1], self.drafts[path[-1].parent.table]
        ours = [self.reach(table, path[:-1], name) for name in hop.child.columns]
        theirs = [parent.column(name).silver_name for name in hop.parent.columns]
        match = {one.name_in_rules: name for one, name in zip(ours, theirs, strict=True)}
        if known := next((one for one in table.map.lookups if (one.table, one.match) == (parent.id, match)), None):
            return known
        role = entity_of(ours[0].silver_name.removesuffix("_hash")) if len(ours) == 1 else parent.id
        as_of = AsOf(column=self.as_of, valid_from=parent.column(hop.as_of).silver_name) if hop.as_of else None
        added = TableLookup(
            id=lookups.free_id(table.map, parent.id if role in RESERVED_WORDS else role),
            table=parent.id,
            match=match,
            as_of=as_of,
        )
        lookups.add_lookup.on_draft(table.profile, table.map, added)
        return lookups.get_lookup(table.map, added.id)

    def take(
        self, table: TableDraft, lookup: TableLookup, name: str, *, avoided: Collection[str] = ()
    ) -> DerivedColumn:
        """`name` is a silver name there, which it keeps if that is free. It starts out in silver only."""
        if known := next((one for one in table.map.taken_through(lookup.id) if one.take == name), None):
            return known
        ours = unique_name(f"{lookup.id}_{name}", table.map.taken_silver_names) if name in avoided else ""
        lookups.take_columns.on_draft(table.profile, table.map, lookup.id, self.drafts[lookup.table].map, {name: ours})
        taken = table.map.derived_columns[-1]
        table.move(taken.name, DROPPED)
        return taken


def follow_hashes(draft: SourceMap, others: Mapping[str, SourceMap]) -> None:
    """Hashing a column renames it. Lookups that still name it as it was get its new name."""
    for lookup in (one for one in draft.lookups if one.table in others):
        theirs = others[lookup.table]
        hashed = (one.silver_name for one in theirs.kept if one.transform)
        renamed = {old: new for new in hashed if (old := new.removesuffix("_hash")) not in theirs.silver_names}
        lookup.match = {ours: renamed.get(name, name) for ours, name in lookup.match.items()}
        for derived in (one for one in draft.taken_through(lookup.id) if one.take in renamed):
            old = derived.take or ""
            derived.take, derived.type = renamed[old], "text"
            derived.rule = rules.derived_rule(derived).note
            if derived.name == old and renamed[old] not in draft.taken_silver_names:
                layout.rename(draft, old, renamed[old])
