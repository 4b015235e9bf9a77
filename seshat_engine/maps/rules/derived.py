"""What all kinds of derived column share. A kind adds `parts`, `describe` and `resolve`."""

from abc import abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from seshat_engine.maps.blockers import FixStep, quoted
from seshat_engine.maps.document import DerivedColumn
from seshat_engine.maps.rules.base import ColumnUse, Hide
from seshat_engine.maps.rules.scope import Scope, Unrunnable
from seshat_engine.maps.types import TYPE_NAMES, SilverType, parse_type

if TYPE_CHECKING:
    from seshat_engine.maps.rules import Numbering, Rule

# Keys whose texts are no row's.
_NO_VALUES = ("unmapped_default", "otherwise", "reads", "date_part", "lookup", "take")


@dataclass(frozen=True)
class DerivedRule(ColumnUse):
    entry: DerivedColumn
    reads_its_origin: ClassVar[bool] = True  # or else `derived_from` is only there for the kit
    reads_one_column: ClassVar[bool] = False  # which is `read`
    step: ClassVar[FixStep] = FixStep.DERIVE  # where it is written

    @abstractmethod
    def resolve(self, scope: Scope) -> "Rule | Numbering | None":
        """Returns the planned rule. If it cannot run, raises `Unrunnable`, or adds blockers and returns None."""

    @property
    def note(self) -> str:
        """The line that goes into the map's `rule` key and the dbt project. Changing it changes signed files."""
        return self.describe()

    @property
    def subject(self) -> str:
        return f"The derived column {quoted(self.entry.name)}"

    @property
    def use(self) -> str:
        return f"used to derive {self.entry.name}"

    @property
    def derived_from(self) -> list[str]:
        origin = self.entry.derived_from
        return [origin] if isinstance(origin, str) else origin or []

    @property
    def read(self) -> str | None:
        """The column of a rule that reads one."""
        origin = self.entry.derived_from
        return self.entry.reads or (origin if isinstance(origin, str) else None)

    @property
    def named(self) -> list[str]:
        """The columns that the rule's own key names."""
        return [self.read] if self.reads_one_column and self.read else super().inputs

    @property
    def inputs(self) -> list[str]:
        origins = self.derived_from if self.reads_its_origin and not self.entry.reads else []
        return list(dict.fromkeys([*origins, *self.entry.inputs, *self.named]))

    @property
    def needs_kept(self) -> list[str]:
        return self.named

    def hide_values(self, columns: Collection[str], hide: Hide) -> None:
        super().hide_values(columns, hide)
        if self.reads_any(columns):
            # Any text in a kind's own keys may be a value.
            for key in (*(key for key in self.entry.what_runs if key not in _NO_VALUES), "rule"):
                setattr(self.entry, key, _hidden(getattr(self.entry, key), hide))

    def rename_inputs(self, names: Mapping[str, str]) -> None:
        entry, origins = self.entry, [names.get(name, name) for name in self.derived_from]
        if entry.derived_from:
            entry.derived_from = origins[0] if isinstance(entry.derived_from, str) else origins
        entry.inputs = [names.get(name, name) for name in entry.inputs]
        entry.reads = entry.reads and names.get(entry.reads, entry.reads)
        super().rename_inputs(names)

    def fingerprint(self, columns: Collection[str]) -> object:
        return self.entry.what_runs

    def origin(self, scope: Scope) -> str | None:
        """The source name of `derived_from`, which the kit also allows to be a silver name."""
        name = self.entry.derived_from
        if not isinstance(name, str):
            return None
        return name if name in scope.names else scope.source_of.get(name, name)

    def read_in(self, scope: Scope) -> str:
        if (name := self.entry.reads or self.origin(scope)) is None:
            raise Unrunnable("it needs one column in derived_from. Name it")
        return name

    def silver_type(self, default: SilverType | None, *kinds: str) -> SilverType:
        """The entry's type, which must be of one of `kinds` if any are given."""
        found = default if self.entry.type is None else parse_type(self.entry.type)
        if found is None or (kinds and found.kind not in kinds):
            names = [name for name in TYPE_NAMES if not kinds or name.partition("(")[0] in kinds]
            raise Unrunnable(f"its type must be {' or '.join(names)}. Change it", "bad_type")
        return found


def _hidden(value: object, hide: Hide) -> object:
    if isinstance(value, list):
        return [_hidden(one, hide) for one in value]
    return hide(value) if isinstance(value, str) and value else value
