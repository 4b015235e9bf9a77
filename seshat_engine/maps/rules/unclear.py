"""A derived column that is of no kind, or of several. It blocks the map, but must still be masked and shown."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from seshat_engine.maps.rules.base import PLAIN, Hide, Style
from seshat_engine.maps.rules.derived import DerivedRule
from seshat_engine.maps.rules.row_number import Numbering, RowNumberRule
from seshat_engine.maps.rules.scope import Scope, Unrunnable


@dataclass(frozen=True)
class UnclearRule(DerivedRule):
    kinds: list[DerivedRule]  # the entry, as each kind whose key it has

    @property
    def own_inputs(self) -> list[str]:
        return [name for kind in self.kinds for name in kind.own_inputs]

    def named_values(self, columns: Collection[str]) -> Iterator[str]:
        return (value for kind in self.kinds for value in kind.named_values(columns))

    def hide_own_values(self, columns: Collection[str], hide: Hide) -> None:
        for kind in self.kinds:
            kind.hide_own_values(columns, hide)

    def rename_own_inputs(self, names: Mapping[str, str]) -> None:
        for kind in self.kinds:
            kind.rename_own_inputs(names)

    def describe(self, style: Style = PLAIN) -> str:
        if self.kinds:
            return self.kinds[0].describe(style)
        if style.is_artifact:
            return f"no rule that can run: {style.prose(self.entry.rule or '')}".rstrip(": ")
        return self.entry.rule or "(no rule)"

    def resolve(self, scope: Scope) -> Numbering:
        if not self.kinds and scope.fact and self.entry.name == scope.fact.surrogate_name:
            return RowNumberRule(self.entry).resolve(scope)  # the kit's own way to declare one
        raise Unrunnable("give it exactly one of when, value_map, formula and generate. Prose cannot be tried")
