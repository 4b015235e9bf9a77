"""A map in plain words, for someone who will use the table and has never seen its map."""

from dataclasses import dataclass
from functools import cached_property

from seshat_engine.maps.document import DEGENERATE, MEASURE, Column, DerivedColumn, SourceMap, bare_name
from seshat_engine.maps.outcome import Outcome
from seshat_engine.maps.rules import LookupRule, built_on, derived_rule
from seshat_engine.maps.types import parse_missing_policy, parse_type

_KINDS = {
    "text": "text",
    **dict.fromkeys(("smallint", "integer", "bigint"), "a whole number"),
    "numeric": "a decimal number",
    "boolean": "yes or no",
    "date": "a day",
    "time": "a time of day",
    "timestamp": "a day and time",
    "timestamptz": "a day and time, with its zone",
}
_GENERATED = {"surrogate": "A row number, made here.", "occurrence": "Numbers rows that are otherwise alike."}


@dataclass(frozen=True)
class ColumnDescription:
    name: str
    holds: str
    role: str
    origin: str
    missing: str
    is_personal: bool = False


@dataclass(frozen=True)
class TableDescription:
    source_map: SourceMap
    outcome: Outcome | None
    masked: frozenset[str]

    @property
    def columns(self) -> list[ColumnDescription]:
        return [*map(self._kept, self.source_map.kept), *map(self._derived, self.source_map.derived_columns)]

    @property
    def dropped(self) -> list[Column]:
        return [column for column in self.source_map.columns if not column.is_kept]

    @property
    def filters(self) -> list[tuple[str, int | None]]:
        """Why rows are left out, and how many each reason covers."""
        matched = {one.id: one.matched for one in self.outcome.filters if one.was_tried} if self.outcome else {}
        reasons = {one.id: f"No match in {one.table}" for one in self.source_map.lookups if one.unmatched == "drop"}
        reasons |= {one.id: one.reason or f"Filter {one.id}" for one in self.source_map.row_filters}
        return [(reason, matched.get(name)) for name, reason in reasons.items()]

    @property
    def tables(self) -> list[tuple[str, str]]:
        """The gold tables that the map builds, each with its grain."""
        star, found = self.source_map.gold_star, []
        if star.fact:
            found.append((star.fact.name, star.fact.grain or self.source_map.meta.grain or "one row for each row here"))
        for one in star.dimensions:
            key, lookup = " and ".join(one.key_names), self.source_map.lookup_named(one.lookup)
            shared = f"; built by {lookup.table}" if lookup else ""
            found.append((one.name, f"one row for each {key}, and one for the unknown{shared}"))
        if star.date_dimension:
            found.append((star.date_dimension.name, "one row for each day"))
        return found

    @cached_property
    def _date_columns(self) -> list[Column | DerivedColumn]:
        return self.source_map.date_columns

    @cached_property
    def _places(self) -> dict[str, list[str]]:
        return self.source_map.gold_star.placements()

    def _kept(self, column: Column) -> ColumnDescription:
        name, units = column.rename_to or column.source_name, column.currency or column.unit
        holds = _holds(column.silver_type) + (f", in {units}" if units else "")
        origin = f"From “{column.source_name}”" + (", scrambled with a secret key." if column.transform else ".")
        role = "Dates the row" if column in self._date_columns else self._role(name)
        is_personal = column.pii or column.source_name in self.masked
        return ColumnDescription(name, holds, role, origin, self._missing(name, column), is_personal)

    def _derived(self, column: DerivedColumn) -> ColumnDescription:
        sources = derived_rule(column).inputs
        origin = f"Worked out from {' and '.join(f'“{source}”' for source in sources) or 'other columns'}."
        if lookup := self.source_map.lookup_named(column.lookup):
            origin = f"The “{column.take}” of {LookupRule(lookup).describe()}."
        return ColumnDescription(
            column.name,
            _holds(column.type),
            "Dates the row" if column in self._date_columns else self._role(column.name),
            _GENERATED[column.generate] if column.generate else origin,
            self._missing(column.name),
            not built_on(self.source_map, self.masked).isdisjoint(sources),
        )

    def _role(self, name: str) -> str:
        fact = self.source_map.gold_star.fact
        place = self._places.get(name, [""])[0]
        if name in self.source_map.meta.primary_key or (fact and name in fact.key_names):
            return "Identifies the row"
        if place == MEASURE:
            return "Money that adds up" if fact and name in fact.additive_money_measures else "An amount"
        if place.startswith("dim:"):
            dimension = bare_name(place.removeprefix("dim:")).partition(".")[0]
            return f"Describes the {dimension.removeprefix('dim_').replace('_', ' ')}"
        return "A detail of the row" if place == DEGENERATE else "Kept in silver only"

    def _missing(self, name: str, column: Column | None = None) -> str:
        if self.outcome is None or self.outcome.blockers:
            return "pending"
        effect = self.outcome.columns.get(name)
        policy = parse_missing_policy(column.missing_policy) if column else None
        filling = "marked as unknown" if policy and policy.kind == "sentinel" else "filled in"
        counts = {"empty": effect.nulls, filling: effect.filled} if effect else {}
        return ", ".join(f"{rows:,} {what}" for what, rows in counts.items() if rows) or "none"


def _holds(silver_type: str | None) -> str:
    parsed = parse_type(silver_type)
    return _KINDS[parsed.kind] if parsed else "not decided"
