"""A derived column that is of no kind, or of several. It blocks the map, but must still be masked and shown."""

from dataclasses import dataclass
from typing import NoReturn

from seshat_engine.maps.document import Condition, Remap, Term
from seshat_engine.maps.rules.base import PLAIN, Style
from seshat_engine.maps.rules.derived import DerivedRule
from seshat_engine.maps.rules.scope import Scope, Unrunnable
from seshat_engine.plurals import join_names


@dataclass(frozen=True)
class UnclearRule(DerivedRule):
    kinds: list[DerivedRule]  # the entry, as each kind whose key it has
    keys: list[str]  # of every kind that there is

    @property
    def parts(self) -> list[Condition | Term | Remap]:
        return [part for kind in self.kinds for part in kind.parts]

    @property
    def named(self) -> list[str]:
        return [name for kind in self.kinds for name in kind.named]

    def describe(self, style: Style = PLAIN) -> str:
        if self.kinds:
            return self.kinds[0].describe(style)
        if style.is_artifact:
            return f"no rule that can run: {style.prose(self.entry.rule or '')}".rstrip(": ")
        return self.entry.rule or "(no rule)"

    def resolve(self, scope: Scope) -> NoReturn:
        raise Unrunnable(f"give it exactly one of {join_names(self.keys, len(self.keys))}. Prose cannot be tried")
