"""`allocate`: spreads an amount that repeats on an order's lines, so that the lines add up to it once."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from seshat_engine.maps.document import Allocation
from seshat_engine.maps.rules.base import PLAIN, PlannedRule, Style
from seshat_engine.maps.rules.derived import DerivedRule
from seshat_engine.maps.rules.reading import grouping_by, number_of
from seshat_engine.maps.rules.row_filter import Filter
from seshat_engine.maps.rules.scope import Scope, require_known_keys
from seshat_engine.maps.types import SilverType

if TYPE_CHECKING:
    from seshat_engine.maps.rules import Rule


@dataclass(frozen=True)
class Share(PlannedRule):
    """A line's share is what the running total gains with it, once that total is rounded."""

    amount: "Rule"
    per: tuple["Rule", ...]  # a row in which all of these are NULL stands alone
    weight: "Rule | None"
    type: SilverType
    filters: tuple[Filter, ...] = ()
    order: tuple["Rule", ...] = ()  # of the lines. It decides only which of them get the odd cents

    @property
    def children(self) -> list[PlannedRule]:
        """Without the filters and the order, whose values do not show in a share."""
        return [self.amount, *self.per, *([self.weight] if self.weight else [])]


class AllocationRule(DerivedRule):
    parts = ()
    reads_its_origin = False

    @property
    def allocation(self) -> Allocation:
        assert self.entry.allocate is not None, "only an entry with allocate is of this kind"
        return self.entry.allocate

    @property
    def named(self) -> list[str]:
        return [*self.needs_kept, *self.allocation.per]

    @property
    def needs_kept(self) -> list[str]:
        return [self.allocation.amount, *filter(None, [self.allocation.by])]

    def rename_inputs(self, names: Mapping[str, str]) -> None:
        super().rename_inputs(names)
        one = self.allocation
        one.amount, one.by = names.get(one.amount, one.amount), one.by and names.get(one.by, one.by)
        one.per = [names.get(name, name) for name in one.per]

    def describe(self, style: Style = PLAIN) -> str:
        one = self.allocation
        how = f"in proportion to {style.name(one.by)}" if one.by else "in equal shares"
        return f"{style.name(one.amount)} spread over the rows of each {', '.join(map(style.name, one.per))}, {how}"

    def resolve(self, scope: Scope) -> Share:
        one = self.allocation
        require_known_keys(one)
        amount, weight = number_of(one.amount, scope), number_of(one.by, scope) if one.by else None
        silver_type = self.silver_type(amount.type, "smallint", "integer", "bigint", "numeric")
        per = grouping_by(one.per, scope)
        filters = tuple(found for pending in scope.filters if (found := pending.get()))
        order = tuple(rule for rule in dict.fromkeys(self._order(scope)) if rule not in per)
        return Share(amount, per, weight, silver_type, filters, order)

    def _order(self, scope: Scope) -> Iterator["Rule"]:
        """A warehouse's rows have no order of their own, so they are sorted by what tells them apart."""
        source_map = scope.source_map
        for name in source_map.meta.primary_key:
            if (source := scope.source_of.get(name)) in scope.kept:
                yield scope.kept[source].get()
            elif name in scope.derived and (rule := scope.derived[name].get()):
                yield rule
        occurrence = source_map.generated("occurrence")
        if occurrence and occurrence.name in source_map.meta.primary_key:
            yield from (scope.cleaned[one.source_name] for one in source_map.kept if one.source_name in scope.cleaned)
            # Not by this allocation or a later one, nor by what is built on those.
            position = source_map.derived_columns.index(self.entry)
            waiting = scope.built_on([one.name for one in source_map.derived_columns[position:] if one.allocate])
            yield from (rule for name, one in scope.derived.items() if name not in waiting and (rule := one.get()))


def counts_on_every_row(rule: PlannedRule, source: str, per: Collection[str]) -> bool:
    """Whether a source column that repeats within `per` goes whole into the rule's value on each of those rows."""
    if isinstance(rule, Share) and all(part.sources <= set(per) for part in rule.per):
        return False
    if not rule.children:
        return source in rule.sources
    return source in rule.sources and any(counts_on_every_row(child, source, per) for child in rule.children)
