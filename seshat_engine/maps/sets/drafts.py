"""The maps of a question while they are being written, and how each of them starts."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from seshat_engine.maps.chain import recommend_map
from seshat_engine.maps.document import DEGENERATE, DROPPED, Column, Fact, SourceMap, Star
from seshat_engine.maps.editing import get_column
from seshat_engine.maps.naming import entity_of, gold_name
from seshat_engine.maps.sets.question import MemberTable
from seshat_engine.maps.star import edits, layout
from seshat_engine.maps.steps import grain, keep
from seshat_engine.profile.model import Profile

NOT_NEEDED = "No question of the set needs it."


@dataclass
class TableDraft:
    """A fresh one is written anew. People have worked on any other, so only what it lacked may be shaped."""

    profile: Profile
    map: SourceMap
    is_fresh: bool
    restored: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, table: MemberTable, *, is_fresh: bool) -> "TableDraft":
        current = table.source_map
        if is_fresh:
            current = recommend_map(table.profile, current.meta.table_id, unpivot=current.unpivot)
            for name in current.silver_names:
                layout.take_out(current, name)
            current.gold_star = Star()
        return cls(table.profile, current.model_copy(deep=True), is_fresh)

    @property
    def id(self) -> str:
        return self.map.meta.table_id

    def column(self, name: str) -> Column:
        return get_column(self.map, name)

    def may_change(self, name: str) -> bool:
        return self.is_fresh or name in self.restored

    def move(self, silver_name: str, place: str, *, is_money: bool = False, taken: Collection[str] = ()) -> None:
        layout.take_out(self.map, silver_name)
        layout.put(self.map, silver_name, place, is_money=is_money, taken=taken)

    def keep(self, names: Iterable[str], reason: str) -> None:
        """Restores those that are dropped, to silver only."""
        for column in (one for one in map(self.column, names) if not one.is_kept):
            keep.keep.on_draft(self.profile, self.map, [column.source_name], reason)
            self.move(column.silver_name, DROPPED)
            self.restored.add(column.source_name)

    def keep_only(self, names: Collection[str], key: list[str]) -> None:
        """For a table that is only looked up. Its key is the one that others refer to."""
        grain.set_key.on_draft(self.profile, self.map, key)
        unneeded = [one.source_name for one in self.map.kept if one.source_name not in names]
        keep.drop.on_draft(self.profile, self.map, unneeded, NOT_NEEDED)
        for column in self.map.kept:
            self.move(column.silver_name, DROPPED)

    def become_a_dimension(self, taken: Collection[str]) -> None:
        key = self.map.meta.primary_key
        is_named = len(key) == 1 and entity_of(key[0]) != key[0]
        wanted = f"dim_{entity_of(key[0]) if is_named else self.id}"
        for name in key:
            self.move(name, f"dim:{wanted}", taken=taken)
        edits.set_dimension_key.on_draft(self.profile, self.map, self.map.gold_star.dimensions[0].name, key)

    def become_a_fact(self, needed: Collection[str], references: Collection[str], taken: Collection[str]) -> None:
        """`references` are its columns that refer to other tables. Those tables build the dimensions for them."""
        star = self.map.gold_star
        if self.is_fresh:
            # Each id of a person that stays would need a ruling.
            ids = [one for one in self.map.kept if one.is_flagged and one not in self.map.key_columns]
            unneeded = [one.source_name for one in ids if one.source_name not in needed]
            keep.drop.on_draft(self.profile, self.map, unneeded)
            edits.propose_star.on_draft(self.profile, self.map, taken_names=taken)
            referring = {self.column(name).silver_name for name in references if self.map.column(name)}
            self._dissolve([one.attributes for one in star.dimensions if one.attributes[0] in referring])
        elif star.fact is None:
            name = gold_name(f"fct_{self.id}", self.id, taken)
            star.fact = Fact(name=f"gold.{name}", grain=self.map.meta.grain, business_key=[*self.map.meta.primary_key])
            self._dissolve([one.attributes for one in star.dimensions if one.attributes == self.map.meta.primary_key])

    def _dissolve(self, dimensions: list[list[str]]) -> None:
        for name in [name for attributes in dimensions for name in attributes]:
            self.move(name, DEGENERATE)


def gold_names_besides(table: TableDraft, drafts: Mapping[str, TableDraft], outside: Collection[str]) -> set[str]:
    return {*outside, *(name for one in drafts.values() if one is not table for name in layout.gold_names(one.map))}
