"""Base classes for rules: `WrittenRule` as the map writes one, and `PlannedRule` as the plan runs it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, is_dataclass

from seshat_engine.maps.document import Condition, Remap, Term

Hide = Callable[[str], str]


@dataclass(frozen=True)
class Style:
    """How a rule's description shows names and values, on a page or in a signed file."""

    name: Callable[[str], str] = str
    value: Callable[[str], str] = "“{}”".format
    prose: Callable[[str], str] = str
    times: str = "*"
    masked: Collection[str] = ()  # columns whose values are left out
    is_artifact: bool = False  # for assumptions.md, which lists each value map and describes every column

    def values(self, values: Iterable[str]) -> str:
        return ", ".join(map(self.value, values))


PLAIN = Style()


class WrittenRule(ABC):
    """A view of one entry of a map. The entry may be wrong, so nothing here assumes that it can run."""

    @property
    @abstractmethod
    def parts(self) -> Sequence[Condition | Term | Remap]:
        """The conditions, terms and value map lines of its entry. Its inputs, values and renaming follow from them."""

    @abstractmethod
    def describe(self, style: Style = PLAIN) -> str:
        """Describes what the rule does, for pages and artifacts."""

    @property
    def inputs(self) -> list[str]:
        """Every column that it reads."""
        return [part.column for part in self.parts if not isinstance(part, Remap) and part.column is not None]

    @property
    def needs_kept(self) -> list[str]:
        """The inputs that cannot be dropped while it stays."""
        return self.inputs

    @property
    def values_read(self) -> list[str]:
        """The inputs that it may use only once governance has ruled on them, if they are personal."""
        return self.inputs

    def reads_any(self, columns: Collection[str]) -> bool:
        return any(name in columns for name in self.inputs)

    def named_values(self, columns: Collection[str]) -> Iterator[str]:
        """The literal values in the rule that these columns may hold."""
        for part in self._parts_with_values_of(columns):
            yield from (part.old, part.new) if isinstance(part, Remap) else (*part.values, part.value or "")

    def hide_values(self, columns: Collection[str], hide: Hide) -> None:
        """Replaces all text in the entry that could reveal a value of these columns."""
        for part in self._parts_with_values_of(columns):
            if isinstance(part, Remap):
                part.old, part.new = hide(part.old), hide(part.new)
            else:
                part.value, part.values = part.value and hide(part.value), list(map(hide, part.values))

    def rename_inputs(self, names: Mapping[str, str]) -> None:
        for part in self.parts:
            if not isinstance(part, Remap) and part.column is not None:
                part.column = names.get(part.column, part.column)

    def _parts_with_values_of(self, columns: Collection[str]) -> list[Condition | Remap]:
        """A term's constants are no column's values."""
        parts = self.parts if self.reads_any(columns) else ()
        return [
            one for one in parts if isinstance(one, Remap) or (isinstance(one, Condition) and one.column in columns)
        ]


class ColumnUse(WrittenRule):
    """A rule that reads other columns, and so needs governance's ruling if one of them is personal."""

    @property
    @abstractmethod
    def use(self) -> str:
        """Finishes the sentence "The column is ..."."""

    @abstractmethod
    def fingerprint(self, columns: Collection[str]) -> object:
        """What it does with these columns, as plain JSON. A ruling on them is valid while this stays the same."""


class PlannedRule:
    """A rule, or a part of one, with its names, types and constants resolved.

    It holds all that its result depends on and nothing else, not even its silver name, so equal rules give equal
    columns and a dry run can reuse them. Lineage checksums hash its `repr`: keep the names of classes and fields.
    """

    @property
    def children(self) -> list["PlannedRule"]:
        """Every rule in its fields, so that none can be forgotten: masks travel along these."""
        held = (one for value in vars(self).values() for one in (value if isinstance(value, tuple) else [value]))
        return [one for one in held if isinstance(one, PlannedRule)]

    @property
    def sources(self) -> set[str]:
        """The source columns whose values show through."""
        return {name for child in self.children for name in child.sources}

    @property
    def copied_sources(self) -> set[str]:
        """The source columns whose own values may reach silver through it."""
        return {name for child in self.children for name in child.copied_sources}

    def walk(self) -> Iterator["PlannedRule"]:
        yield self
        for child in self.children:
            yield from child.walk()


def parts_of(holder: object) -> Iterator[PlannedRule]:
    """Every planned rule in a dataclass or a collection. Unlike `walk`, it has those whose values do not show."""
    if isinstance(holder, PlannedRule):
        yield holder
    if isinstance(holder, tuple | frozenset | list) or is_dataclass(holder):
        for held in holder if isinstance(holder, tuple | frozenset | list) else vars(holder).values():
            yield from parts_of(held)
