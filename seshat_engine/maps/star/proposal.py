"""Proposes each column's place in gold from its role and the measured dependencies."""

import re
from collections.abc import Collection, Iterable

from seshat_engine.maps.document import DEGENERATE, DROPPED, MEASURE, Column, Dimension, SourceMap
from seshat_engine.maps.naming import bare, entity_of, snake_case
from seshat_engine.maps.profile_facts import business_date, proves_key, unknown_rows
from seshat_engine.maps.star import layout
from seshat_engine.maps.types import MAX_NAME_BYTES, is_day_type, is_number_type
from seshat_engine.profile.model import ColumnProfile, Profile

_TRANSACTION = re.compile(
    "(.+_)?(order|invoice|receipt|transaction|txn|trans|ticket|bill|basket|sale|document|doc|line|row|shipment)"
)
_GEOGRAPHY = re.compile("(.+_)?(city|town|county|state|province|region|country|postal_code|postcode|zip|zip_code)")
_FEW_VALUES = 50


def is_transaction_id(stats: ColumnProfile) -> bool:
    return stats.role != "label" and bool(_TRANSACTION.fullmatch(entity_of(snake_case(stats.name))))


def is_only_a_dimension(profile: Profile, key: list[str]) -> bool:
    """Whether the table is a plain list of entities: one id per row, and nothing to add up."""
    if len(key) != 1 or is_transaction_id(profile.by_name[key[0]]):
        return False
    if profile.row_counters and not proves_key(profile, key):
        return False  # no filter drops copies that a counter tells apart, and only a fact's rows can be numbered
    return not any(column.role in ("money", "quantity") for column in profile.columns)


class StarPlanner:
    """Places columns one at a time, so the same rules serve a first map and a column restored later."""

    def __init__(self, profile: Profile, draft: SourceMap, taken: Collection[str] = ()) -> None:
        self.profile, self.draft, self.taken = profile, draft, taken
        self.sources = {column.rename_to: column.source_name for column in draft.kept}
        self.exact = {(d.determinant, d.dependent) for d in profile.dependencies if not d.violating_values}
        self.codes = {pair.label: pair.code for pair in profile.code_labels}
        self.date = business_date(profile)

    def place(self, columns: Iterable[Column], *, may_add_tables: bool = True) -> None:
        # Ids first, then the finer before the coarser, so that a dimension exists before its attributes come.
        def rank(column: Column) -> tuple[bool, bool, int]:
            stats = self.profile.by_name[column.source_name]
            is_key = column.rename_to in self.draft.meta.primary_key
            label_values = (stats.distinct_values or 0) if stats.role == "label" else 0
            return not is_key, stats.role != "identifier", -label_values

        earlier = len(self.draft.gold_star.dimensions)
        for column in sorted(columns, key=rank):
            name, stats = column.rename_to or "", self.profile.by_name[column.source_name]
            place = self.propose(column, may_add_tables=may_add_tables)
            former = self._keyed_by(stats) if place.startswith("dim:") else None
            layout.put(self.draft, name, place, is_money=stats.role == "money", taken=self.taken)
            if former and former.attributes[-1] == name:
                former.attributes.insert(0, former.attributes.pop())
        self._merge_geography(self.draft.gold_star.dimensions[earlier:])

    def _merge_geography(self, added: list[Dimension]) -> None:
        """Towns in different states share a name, so the parts of an address are one dimension, keyed by them all."""
        addresses: dict[str, list[Dimension]] = {}
        for dimension in added:
            if part := _GEOGRAPHY.fullmatch(dimension.attributes[0]):
                addresses.setdefault(f"dim_{part[1] or ''}geography"[:MAX_NAME_BYTES], []).append(dimension)
        for wanted, parts in addresses.items():
            found = {name: self.profile.by_name[self.sources[name]] for one in parts for name in one.attributes}
            names = sorted(found, key=lambda n: (unknown_rows(found[n]) > 0, -(found[n].distinct_values or 0)))
            # A row with no first part maps to member -1, which would lose its other parts.
            if len(parts) > 1 and not unknown_rows(found[names[0]]) and self._is_name_free(wanted):
                for name in names:
                    layout.take_out(self.draft, name)
                    layout.put(self.draft, name, f"dim:{wanted}", taken=self.taken)
                self.draft.gold_star.dimensions[-1].natural_key = names

    def propose(self, column: Column, *, may_add_tables: bool = True) -> str:
        stats, star = self.profile.by_name[column.source_name], self.draft.gold_star
        is_business_key = star.fact is not None and column.rename_to in star.fact.key_names
        if stats.role == "loader" and column.rename_to not in self.draft.meta.primary_key:
            return DROPPED
        if star.fact is None:
            return f"dim:{bare(star.dimensions[0].name) if star.dimensions else _dimension_for(column)}"
        if is_day_type(column.silver_type):
            is_free = may_add_tables and star.date_dimension is None
            return layout.CALENDAR if is_free and stats.name == self.date else DEGENERATE
        if self.profile.repeated_amount(stats.name) and stats.role in ("money", "quantity"):
            return DEGENERATE
        if stats.role in ("money", "quantity") and is_number_type(column.silver_type):
            return DEGENERATE if is_business_key and stats.role == "money" else MEASURE
        if stats.name in self.profile.row_counters or not self._is_descriptive(column, stats):
            is_replaced = column.rename_to in self.draft.meta.primary_key and self.draft.generated("surrogate")
            return DROPPED if is_replaced else DEGENERATE
        return self._propose_dimension(column, stats, may_add_tables)

    def _propose_dimension(self, column: Column, stats: ColumnProfile, may_add_tables: bool) -> str:
        homes = [one for one in self.draft.gold_star.dimensions if self._determines(self._key_of(one), stats.name)]
        if home := next(iter(homes), None) or self._keyed_by(stats):
            return f"dim:{bare(home.name)}"
        # A label that varies for one id is safe on the fact. Other remedies are for a person to choose.
        disagrees = any(self.codes.get(stats.name) == self._key_of(one) for one in self.draft.gold_star.dimensions)
        values = stats.distinct_values or 0
        repeats = values * 2 <= (self.profile.row_count or 0) or values <= _FEW_VALUES
        wanted = _dimension_for(column)
        if disagrees or not repeats or not may_add_tables or stats.role not in ("identifier", "label"):
            return DEGENERATE
        return f"dim:{wanted}" if self._is_name_free(wanted) else self._under_full_name(column)

    def _under_full_name(self, column: Column) -> str:
        wanted = f"dim_{column.rename_to}"[:MAX_NAME_BYTES]
        return f"dim:{wanted}" if self._is_name_free(wanted) else DEGENERATE

    def _is_name_free(self, wanted: str) -> bool:
        names = (wanted, f"{wanted}_{self.draft.meta.table_id}")
        return not wanted.startswith("dim_date") and not any(layout.dimension_named(self.draft, n) for n in names)

    def _is_descriptive(self, column: Column, stats: ColumnProfile) -> bool:
        """Whether the column describes an entity that rows share, such as a product, rather than the row itself."""
        if stats.role not in ("identifier", "label", "flag") or stats.ambiguous or is_transaction_id(stats):
            return False
        return [column.rename_to] != self.draft.meta.primary_key

    def _key_of(self, dimension: Dimension) -> str:
        return self.sources.get(next(iter(dimension.attributes), ""), "")

    def _determines(self, key: str, attribute: str) -> bool:
        """Whether the key determines the attribute and neither has gaps. A row with no key would lose it to -1."""
        if (key, attribute) not in self.exact:
            return False
        return unknown_rows(self.profile.by_name[key]) == unknown_rows(self.profile.by_name[attribute]) == 0

    def _keyed_by(self, stats: ColumnProfile) -> Dimension | None:
        """Finds the dimension that had this id column as its key before the column was dropped."""
        if stats.role != "identifier" or self.draft.gold_star.fact is None:
            return None
        wanted = f"dim_{entity_of(snake_case(stats.name))}"
        named = (layout.dimension_named(self.draft, name) for name in (wanted, f"{wanted}_{self.draft.meta.table_id}"))
        dimension = next(filter(None, named), None)
        return dimension if dimension and self._determines(stats.name, self._key_of(dimension)) else None


def _dimension_for(column: Column) -> str:
    return f"dim_{entity_of(column.rename_to or '')}"[:MAX_NAME_BYTES].rstrip("_")
