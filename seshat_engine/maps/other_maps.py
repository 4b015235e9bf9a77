"""The maps that a map looks up, and what each of them offers to a lookup."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from graphlib import CycleError

from seshat_engine.maps.blockers import quoted
from seshat_engine.maps.document import Dimension, SourceMap
from seshat_engine.maps.outcome import Blocker
from seshat_engine.maps.plan import Plan, resolve
from seshat_engine.maps.reliance import in_dependency_order
from seshat_engine.maps.rules import Filled
from seshat_engine.maps.rules.scope import OtherColumn, Unrunnable
from seshat_engine.maps.unpivot.checks import mapped_names


@dataclass(frozen=True, kw_only=True)
class OtherMap:
    source_map: SourceMap
    landed: Collection[str]  # the source's columns
    masked: frozenset[str] = frozenset()
    unruled: frozenset[str] = frozenset()  # the masked columns on which governance has still to rule


@dataclass(frozen=True)
class Unavailable:
    reason: str  # with its remedy; it finishes the sentence "The lookup cannot run: ..."


class OtherMaps:
    """Answers a plan's questions about other tables. Each method raises `Unrunnable` where a lookup must not run."""

    def __init__(self, tables: Mapping[str, OtherMap | Unavailable]) -> None:
        self._tables = tables
        self._maps = {table: one.source_map for table, one in tables.items() if isinstance(one, OtherMap)}
        self._plans: dict[str, tuple[Plan, list[Blocker]]] = {}

    def plan(self, table: str) -> Plan:
        if table not in self._plans:
            other = self._available(table)
            names = mapped_names(other.source_map.unpivot, other.landed)
            self._plans[table] = resolve(
                other.source_map, names, masked=other.masked, others=self, unruled=other.unruled
            )
        plan, blockers = self._plans[table]
        if untried := [name for name, row_filter in plan.filters if row_filter is None]:
            reason = (
                f"the rows of {table} depend on its rule {quoted(untried[0])}, which cannot run. Mend that map first"
            )
            raise Unrunnable(reason, _code_for(blockers))
        return plan

    def column(self, table: str, name: str) -> OtherColumn:
        plan, other = self.plan(table), self._available(table)
        column = next((one for one in plan.columns if one.name == name), None)
        if column is None:
            raise self._lacking(table, name)
        hidden = other.unruled if column.is_hashed else other.masked
        if not hidden.isdisjoint(column.rule.sources):
            reason = f"{table}.{name} is masked until governance rules on it. Ask for the ruling in {table}"
            raise Unrunnable(reason, "ruling_pending")
        rule = column.rule
        if further := plan.taken.get(rule):
            return replace(further, type=rule.type)
        return OtherColumn(rule.type, column.is_hashed, isinstance(rule, Filled) and rule.is_sentinel)

    def dimensions(self, table: str) -> list[Dimension]:
        return self._available(table).source_map.gold_star.dimensions

    def _available(self, table: str) -> OtherMap:
        other = self._tables.get(table, Unavailable(f"there is no table {quoted(table)}. Add it, or name another"))
        if isinstance(other, Unavailable):
            raise Unrunnable(other.reason, "lookup_unavailable")
        try:
            in_dependency_order([table], self._maps)
        except CycleError as error:
            circle = " looks up ".join(reversed(error.args[1]))
            reason = f"tables need each other: {circle}. Remove one of those lookups in step 5"
            raise Unrunnable(reason, "circular_rule") from None
        return other

    def _lacking(self, table: str, name: str) -> Unrunnable:
        plan, blockers = self._plans[table]
        if any(one.name == name for one in plan.numberings):
            return Unrunnable(f"{table}.{name} only numbers rows, anew at each build. Use another column")
        if any(one.silver_name == name for one in self._maps[table].derived_columns):
            return Unrunnable(f"the rule for {table}.{name} cannot run. Mend that map first", _code_for(blockers))
        reason = f"the silver of {table} has no column {quoted(name)}. Keep it in step 1 of {table}, or name another"
        return Unrunnable(reason, "unknown_column")


def _code_for(their_blockers: list[Blocker]) -> str:
    return "circular_rule" if any(one.code == "circular_rule" for one in their_blockers) else "lookup_blocked"
