"""What resolving a map keeps track of: the source's columns, the rules resolved so far, and the blockers."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from pydantic import BaseModel

from seshat_engine.maps.blockers import FixStep, blocker, quoted
from seshat_engine.maps.document import Column, Dimension, SourceMap
from seshat_engine.maps.outcome import Blocker
from seshat_engine.maps.types import SilverType

if TYPE_CHECKING:
    from seshat_engine.maps.rules import Cleaned, Filter, Match, Rule

_Planned = TypeVar("_Planned")

# A planned rule holds each rule that it builds on in full, so a long chain could grow without bound.
MAX_CHAIN = 12
_MAX_CHARACTERS = 5_000_000


class Unrunnable(Exception):
    """Its reason finishes the sentence "This rule cannot run: ..."."""

    def __init__(self, reason: str, code: str = "unsupported_rule", column: str | None = None) -> None:
        super().__init__(reason)
        self.code, self.column = code, column


class NeedsAnother(Exception):
    """The rule builds on one that cannot run. That one has the blocker."""


class _ChainTooLong(Exception):
    """Passes through the rules in the middle of a chain, which may be fine, to the one at its end."""


@dataclass(frozen=True)
class OtherColumn:
    type: SilverType
    is_hash: bool
    has_sentinel: bool


class Others(Protocol):
    """The tables that lookups read. Each method raises `Unrunnable` where a lookup must not."""

    def column(self, table: str, name: str) -> OtherColumn: ...

    def dimensions(self, table: str) -> list[Dimension]: ...


class Pending(Generic[_Planned]):
    """A rule that is resolved when it is first asked for, so that the order of a map's entries does not matter."""

    def __init__(self, scope: "Scope", label: str, resolve: Callable[[], _Planned]) -> None:
        self._scope, self._label, self._resolve = scope, label, resolve
        self._found: list[_Planned] = []
        self._chain = 0  # how many rules in a row it builds on

    def get(self) -> _Planned:
        waiting = self._scope.waiting
        if self in waiting:
            circle = ", which needs ".join(one._label for one in (waiting[-1], *waiting[waiting.index(self) :]))
            raise Unrunnable(f"rules need each other: {circle}. Change one of them", "circular_rule")
        if len(waiting) + self._chain > MAX_CHAIN:
            raise _ChainTooLong
        if not self._found:
            waiting.append(self)
            try:
                self._found.append(self._resolve())
            finally:
                waiting.pop()
        if waiting:
            waiting[-1]._chain = max(waiting[-1]._chain, self._chain + 1)
        return self._found[0]

    def require_small(self, planned: object) -> None:
        if self._chain > 1 and len(repr(planned)) > _MAX_CHARACTERS:
            raise Unrunnable("with the rules that it builds on, it is too large. Build it on fewer")


class Scope:
    def __init__(
        self,
        source_map: SourceMap,
        column_names: Collection[str],
        masked: Collection[str],
        built_on: Callable[[Collection[str]], set[str]],
        others: Others | None,
        unruled: Collection[str],
    ) -> None:
        """`built_on` adds to some names the derived columns that are made from them."""
        self.built_on, self.others, self.unruled = built_on, others, unruled
        self.taken: dict[Rule, OtherColumn] = {}  # what each taken column is in its own table, where that is known
        self.source_map, self.names, self.masked = source_map, frozenset(column_names), frozenset(masked)
        self.columns = source_map.by_source()
        self.blockers: list[Blocker] = []
        self.source_of = {column.rename_to: column.source_name for column in source_map.kept}
        self.waiting: list[Pending[Any]] = []  # each is being resolved, and has asked for the next
        # The plan fills these in before any rule that reads another column is resolved.
        self.cleaned: dict[str, Cleaned] = {}
        self.kept: dict[str, Pending[Rule]] = {}  # with missing values filled
        self.derived: dict[str, Pending[Rule | None]] = {}
        self.lookups: dict[str, Pending[Match | None]] = {}
        self.filters: list[Pending[Filter | None]] = []

    @contextmanager
    def trying(self, subject: str, step: FixStep, column: str | None = None) -> Iterator[None]:
        """Turns a rule that cannot run into a blocker, and goes on to the next."""
        try:
            try:
                yield
            except _ChainTooLong:
                if len(self.waiting) > 1:
                    raise
                raise Unrunnable(f"it builds on more than {MAX_CHAIN} rules in a row. Shorten the chain") from None
        except NeedsAnother:
            pass
        except Unrunnable as error:
            step = FixStep.PERSONAL if error.code == "ruling_pending" and error.column else step
            column = error.column or column
            source = None if column is None or self.is_derived(column) else column
            self.blockers.append(blocker(error.code, step, f"{subject} cannot run: {error}.", source))

    def is_derived(self, name: str) -> bool:
        return name not in self.names and name not in self.columns and name in self.derived

    def require_known(self, name: str) -> None:
        if name not in self.names and not self.is_derived(name):
            if (entry := self.source_map.derived_named(name)) and self.source_map.is_row_number(entry):
                raise Unrunnable(f"{quoted(name)} numbers the rows last of all, so no rule can read it")
            raise Unrunnable(f"the source has no column {quoted(name)}. Name one that it has", "unknown_column", name)

    def require_unmasked(self, name: str) -> None:
        if name in self.masked and not self.is_derived(name):
            reason = f"until governance rules on {quoted(name)}, a rule can only test it for blanks. Ask for the ruling"
            raise Unrunnable(reason, "ruling_pending", name)

    def require_ruled(self, name: str) -> None:
        if name in self.unruled:
            self.require_unmasked(name)

    def readable(self, name: str) -> Column:
        """Returns the source column if a rule may use its cast value, and raises `Unrunnable` if not."""
        self.require_known(name)
        self.require_unmasked(name)
        column = self.columns.get(name)
        if column is None or not column.is_kept:
            raise Unrunnable(f"{quoted(name)} is not kept, so it has no type. Keep it, if only in silver", column=name)
        if column.transform:
            raise Unrunnable(f"{quoted(name)} is hashed, so its value is gone. Use another column", column=name)
        return column

    def derived_rule(self, name: str) -> "Rule":
        if (rule := self.derived[name].get()) is None:
            raise NeedsAnother
        return rule

    def derived_value(self, name: str) -> "Rule":
        if self.is_hash(rule := self.derived_rule(name)):
            raise Unrunnable(f"{quoted(name)} is hashed, so its value is gone. Use another column")
        if rule.type.kind != "text":  # a text's sentinel is a label, which a rule may well test for
            self.require_no_sentinel(name, rule)
        return rule

    def is_hash(self, rule: "Rule") -> bool:
        return rule in self.taken and self.taken[rule].is_hash

    def require_no_sentinel(self, name: str, rule: "Rule") -> None:
        """The other table's silver holds its sentinel as a value, so a rule here could not tell that it is missing."""
        if rule in self.taken and self.taken[rule].has_sentinel:
            reason = f"{quoted(name)} has a sentinel in its own table, which would count as a real value here"
            raise Unrunnable(f"{reason}. Leave it NULL in step 4 there", "sentinel_taken")

    def match_of(self, lookup_id: str) -> "Match":
        if lookup_id not in self.lookups:
            raise Unrunnable(f"the map has no lookup {quoted(lookup_id)}. Add it in step 5, or name another")
        if (match := self.lookups[lookup_id].get()) is None:
            raise NeedsAnother
        return match

    def other_column(self, table: str, name: str) -> OtherColumn | None:
        """None where the map is resolved on its own."""
        return self.others.column(table, name) if self.others else None


def require_known_keys(part: BaseModel) -> None:
    """Refuses unknown keys inside a rule, since ignoring one could change what its author meant."""
    if part.model_extra:
        raise Unrunnable(f"{quoted(min(part.model_extra))} is not in the map's vocabulary. Remove or respell it")
