"""`generate`: numbers the surviving rows, either across the table or within each value of the key."""

from dataclasses import dataclass
from typing import Literal

from seshat_engine.maps.rules.base import PLAIN, Style
from seshat_engine.maps.rules.derived import DerivedRule
from seshat_engine.maps.rules.scope import Scope
from seshat_engine.maps.types import BIGINT, SilverType


@dataclass(frozen=True)
class Numbering:
    """A column that depends on which rows survive, so it is made last."""

    name: str
    kind: Literal["surrogate", "occurrence"]
    type: SilverType


class RowNumberRule(DerivedRule):
    parts = ()

    def describe(self, style: Style = PLAIN) -> str:
        warning = "" if style.is_artifact else " The key then cannot detect a double load"
        return {
            "surrogate": "numbers the surviving rows",
            "occurrence": f"numbers the rows that are otherwise alike: 1, 2, 3...{warning}",
        }[self.entry.generate or "surrogate"]

    @property
    def note(self) -> str:
        return {
            "surrogate": "numbers the surviving rows in key order",
            "occurrence": "numbers the rows that share a key, so it cannot detect a double load",
        }[self.entry.generate or "surrogate"]

    def resolve(self, scope: Scope) -> Numbering:
        silver_type = self.silver_type(BIGINT, "smallint", "integer", "bigint")
        return Numbering(self.entry.name, self.entry.generate or "surrogate", silver_type)
