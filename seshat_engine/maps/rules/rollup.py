"""`value_map` on a derived column: groups the values of `derived_from` by a table that a person supplied."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from seshat_engine.maps.document import Remap
from seshat_engine.maps.rules.base import PLAIN, PlannedRule, Style
from seshat_engine.maps.rules.cast import Cast
from seshat_engine.maps.rules.cleaning import Cleaned, CleaningRule, Filled, Text
from seshat_engine.maps.rules.derived import DerivedRule
from seshat_engine.maps.rules.reading import text_of
from seshat_engine.maps.rules.scope import Scope
from seshat_engine.maps.rules.value_lists import ValueTable, remap_table
from seshat_engine.maps.types import TEXT, SilverType, parse_missing_policy
from seshat_engine.plurals import counted, join_names
from seshat_engine.record import repr_without_unused
from seshat_engine.values import clean

if TYPE_CHECKING:
    from seshat_engine.maps.rules import Rule


@dataclass(frozen=True)
class Rollup(PlannedRule):
    of: "Rule"  # always text
    table: ValueTable
    unmapped: str | None
    type: SilverType

    def __repr__(self) -> str:
        """Stored checksums know it by another name."""
        return repr_without_unused(self).replace("Rollup", "Lookup", 1)

    @property
    def copied_sources(self) -> set[str]:
        return self.of.copied_sources if self.unmapped is None else set()


class RollupRule(DerivedRule):
    reads_one_column = True

    @property
    def parts(self) -> list[Remap]:
        return self.entry.value_map

    def named_values(self, columns: Collection[str]) -> Iterator[str]:
        """All of its table, which the signed map shows whichever column it groups."""
        yield from (*super().named_values(self.inputs), self.entry.unmapped_default or "")

    def describe(self, style: Style = PLAIN) -> str:
        default = self.entry.unmapped_default
        if style.is_artifact:
            rest = "pass through" if default is None else f"become {style.name(default)}"
            names = ", ".join(map(style.name, self.named or self.derived_from))
            return f"{names} through the value map below; other values {rest}"
        rest = f"become {default}" if default else "pass through"
        return f"maps {counted(len(self.entry.value_map), 'value')} of {join_names(self.inputs)}; others {rest}"

    def resolve(self, scope: Scope) -> Rollup:
        name = self.read_in(scope)
        scope.require_known(name)
        scope.require_unmasked(name)
        column = scope.columns.get(name)
        text: Rule
        if scope.is_derived(name):
            text = text_of(name, scope)
        elif column and column.is_kept:
            scope.readable(name)
            text = replace(scope.cleaned[name], cast=Cast())
            if (policy := parse_missing_policy(column.missing_policy)) and policy.value:
                text = Filled(text, policy.value, policy.kind == "sentinel")
        else:
            text = CleaningRule(column).resolve(scope) if column else Cleaned(Text(name))
        table = remap_table(self.entry.value_map)
        return Rollup(text, table, clean(self.entry.unmapped_default), self.silver_type(TEXT))
