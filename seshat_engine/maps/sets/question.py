"""What is asked of a set of tables: an amount, its date and its breakdowns. It holds no value from a row."""

from dataclasses import dataclass
from typing import Self

from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps.document import SourceMap, Term
from seshat_engine.maps.steps.columns import recommended_reading
from seshat_engine.maps.types import TEXT, SilverType, parse_type
from seshat_engine.plurals import join_names
from seshat_engine.profile.model import Profile
from seshat_engine.record import Record
from seshat_engine.relationships.model import Relationship


@dataclass(frozen=True)
class MemberTable:
    profile: Profile
    source_map: SourceMap
    masked: frozenset[str] = frozenset()
    refused: frozenset[str] = frozenset()  # the columns that governance has ruled to be dropped

    def type_of(self, name: str) -> SilverType:
        """The type that the map gives the source column, or would give it if it were kept."""
        column = self.source_map.column(name)
        if column and column.is_kept:
            return parse_type(column.silver_type) or TEXT
        return parse_type(recommended_reading(self.profile.by_name[name]).proposed_type) or TEXT


class ReachedColumn(Record):
    """A source column, and the relationships that lead to it many to one from the table `start`."""

    start: str
    path: tuple[Relationship, ...] = ()
    column: str

    @property
    def table(self) -> str:
        return self.path[-1].parent.table if self.path else self.start

    @property
    def label(self) -> str:
        return f"{self.table}.{self.column}"

    @property
    def token(self) -> str:
        """Names it in a form. New counts do not change it."""
        return fingerprint([self.start, [hop.label for hop in self.path], self.column])[:16]

    def after(self, path: tuple[Relationship, ...]) -> Self:
        """The same column, reached from where `path` starts."""
        return type(self)(start=path[0].child.table, path=path + self.path, column=self.column) if path else self


class AskedAmount(Record):
    table: str
    formula: str  # as it was typed
    term: Term  # its columns are the keys of `inputs`
    inputs: dict[str, ReachedColumn]


class AskedQuestion(Record):
    name: str
    amount: AskedAmount
    # Where a header's amount is broken down by its lines: the way from the lines to the header.
    spread_path: tuple[Relationship, ...] = ()
    date: ReachedColumn | None = None  # this and the breakdowns start at the fact
    breakdowns: tuple[ReachedColumn, ...] = ()

    @property
    def fact(self) -> str:
        return self.spread_path[0].child.table if self.spread_path else self.amount.table

    @property
    def title(self) -> str:
        by = [*(["month"] if self.date else []), *(one.column for one in self.breakdowns)]
        return f"{self.name} by {join_names(by)}" if by else self.name

    @property
    def choices(self) -> object:
        """What was chosen, without the name and the relationships' counts."""
        return self.amount.term, [one.token for one in self.columns]

    @property
    def inputs(self) -> dict[str, ReachedColumn]:
        """The amount's columns, reached from the fact."""
        return {name: column.after(self.spread_path) for name, column in self.amount.inputs.items()}

    @property
    def columns(self) -> list[ReachedColumn]:
        return [*self.inputs.values(), *filter(None, [self.date]), *self.breakdowns]

    @property
    def relationships(self) -> list[Relationship]:
        return list({hop.label: hop for column in self.columns for hop in column.path}.values())

    @property
    def tables(self) -> list[str]:
        """The farthest from the fact first, so that a table comes after those that it looks up."""
        distances = {self.fact: 0}
        for column in self.columns:
            for distance, hop in enumerate(column.path, 1):
                distances[hop.parent.table] = max(distance, distances.get(hop.parent.table, 0))
        return sorted(distances, key=lambda table: (-distances[table], table))
