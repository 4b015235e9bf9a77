"""What every rule must say about itself, as the map writes it and as the plan runs it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal

Hide = Callable[[str], str]


@dataclass(frozen=True)
class Style:
    """How a rule's description shows names and values. The words are the same on pages and in the signed files."""

    name: Callable[[str], str] = str
    value: Callable[[str], str] = "“{}”".format
    prose: Callable[[str], str] = str
    times: str = "*"
    masked: Collection[str] = ()  # columns whose values are left out
    is_artifact: bool = False  # which lists each value map, and has a line for every column

    def values(self, values: Iterable[str]) -> str:
        return ", ".join(map(self.value, values))


PLAIN = Style()


class WrittenRule(ABC):
    """A view of one entry of a map. The entry may be wrong, so nothing here assumes that it can run."""

    @property
    @abstractmethod
    def inputs(self) -> list[str]:
        """Every column that it reads."""

    @property
    def values_read(self) -> list[str]:
        """The inputs that it may use only once governance has ruled on them, if they are personal."""
        return self.inputs

    @abstractmethod
    def named_values(self, columns: Collection[str]) -> Iterator[str]:
        """The values that it spells out, and that these columns may hold."""

    @abstractmethod
    def hide_values(self, columns: Collection[str], hide: Hide) -> None:
        """Replaces, in the entry, all text that could tell a value of these columns."""

    @abstractmethod
    def rename_inputs(self, names: Mapping[str, str]) -> None:
        """Points the entry at other columns."""

    @abstractmethod
    def describe(self, style: Style = PLAIN) -> str:
        """What runs, in words."""


class ColumnUse(WrittenRule):
    """A rule that reads other columns than its own, and so is put to governance where one of them is personal."""

    @property
    @abstractmethod
    def use(self) -> str:
        """Finishes the sentence "The column is ..."."""

    @abstractmethod
    def fingerprint(self, columns: Collection[str]) -> object:
        """What it does with these columns, as plain JSON. A ruling on them stands while this stays the same."""


class PlannedRule(ABC):
    """A rule, or a part of one, with its names, types and constants resolved.

    It holds all that its result depends on and nothing else, not even its silver name, so equal rules give equal
    columns and a dry run can reuse them. Lineage checksums hash its `repr`: keep the names of classes and fields.
    """

    @property
    @abstractmethod
    def parts(self) -> Iterable["PlannedRule | Decimal"]:
        """All that it reads. Masks travel along these."""

    @property
    def sources(self) -> set[str]:
        """The source columns whose values show through."""
        return {name for part in self.parts if isinstance(part, PlannedRule) for name in part.sources}

    def walk(self) -> Iterator["PlannedRule"]:
        yield self
        for part in self.parts:
            if isinstance(part, PlannedRule):
                yield from part.walk()
