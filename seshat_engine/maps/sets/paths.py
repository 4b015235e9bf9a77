"""Which columns of a set can date or break down an amount, by which way, and why the others cannot."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from seshat_engine.errors import InputError
from seshat_engine.maps.profile_facts import business_date
from seshat_engine.maps.sets.question import AskedAmount, AskedQuestion, MemberTable, ReachedColumn
from seshat_engine.plurals import counted, join_names
from seshat_engine.profile.model import MEASURES
from seshat_engine.relationships.model import Relationship

Hops = tuple[Relationship, ...]

MOST_HOPS = 4
_MOST_PATHS = 100  # from one table. A densely related schema has millions


def paths_from(start: str, relationships: Sequence[Relationship]) -> list[Hops]:
    """Every way on which no row multiplies and no table comes twice, the shortest first. The first is empty."""
    usable = [one for one in relationships if one.is_many_to_one or one.as_of]

    def walk() -> Iterator[Hops]:
        paths: list[Hops] = [()]
        for path in paths:
            yield path
            visited = [start, *(hop.parent.table for hop in path)]
            onward = (one for one in usable if one.child.table == visited[-1] and one.parent.table not in visited)
            paths += [(*path, hop) for hop in onward if len(path) < MOST_HOPS]

    return list(islice(walk(), _MOST_PATHS))


def refused_in(relationship: Relationship, tables: Mapping[str, MemberTable]) -> str | None:
    """A column of it that governance has ruled to be dropped, as `table.column`."""
    ends = (end for end in (relationship.parent, relationship.child) if end.table in tables)
    return next(
        (f"{end.table}.{name}" for end in ends for name in end.columns if name in tables[end.table].refused), None
    )


@dataclass(frozen=True)
class Reach:
    """What can be reached from the table of an amount."""

    start: str
    tables: Mapping[str, MemberTable]
    relationships: Sequence[Relationship]

    @cached_property
    def columns(self) -> list[ReachedColumn]:
        """Those that have one value for each row of the table, the nearest first."""
        return self._columns_from(self.start)

    @cached_property
    def dates(self) -> list[ReachedColumn]:
        """The likeliest first. One that is itself found as of a date cannot be that date."""
        found = [
            one
            for one in self.columns
            if self._type_is_day(one) and not self._is_masked(one) and not any(hop.as_of for hop in one.path)
        ]
        return sorted(found, key=lambda one: one.column != business_date(self.tables[one.table].profile))

    @cached_property
    def breakdowns(self) -> list[ReachedColumn]:
        """Those of `columns`, and then those that only the table's lines reach, over which the amount is spread."""
        of_lines = [one for lines in self._ways_from_lines for one in self._columns_from(lines)]
        return [one for one in (*self.columns, *of_lines) if self._can_break_down(one) and not self._is_masked(one)]

    @cached_property
    def obstacles(self) -> list[str]:
        """Why each of the other tables and columns is not on offer."""
        reached = {one.table for one in (*self.columns, *self.breakdowns)}
        found = [self._why_unreached(table, reached) for table in self.tables if table not in reached]
        for name in dict.fromkeys(one.table for one in self.columns):
            table = self.tables[name]
            if masked := join_names((one.name for one in table.profile.columns if one.name in table.masked), limit=12):
                found.append(f"Masked in {name} until governance rules that they may be shown: {masked}.")
            for stats in table.profile.columns:
                if stats.role == "date" and stats.ambiguous and not table.type_of(stats.name).has_day:
                    found.append(f"{name}.{stats.name} can be read in two ways. Choose one in step 4 of {name}.")
        for own in (one for one in self._present if one.child.table == one.parent.table and one.child.table in reached):
            found.append(f"{own.child.label} refers to its own table, and a table cannot look itself up.")
        return list(dict.fromkeys(found))

    def ask(
        self, name: str, amount: AskedAmount, date: ReachedColumn | None, breakdowns: Sequence[ReachedColumn]
    ) -> AskedQuestion:
        """Puts choices from `dates` and `breakdowns` together. One of the lines makes those lines the fact."""
        if len({one.token for one in breakdowns}) < len(breakdowns):
            raise InputError("Choose two different breakdowns, or only one.")
        lines = sorted({one.start for one in breakdowns} - {self.start})
        if len(lines) > 1:
            raise InputError(
                f"The amount would have to be spread over both {lines[0]} and {lines[1]}. Ask a question for each."
            )
        spread = self._ways_from_lines[lines[0]] if lines else ()
        question = AskedQuestion(
            name=name,
            amount=amount,
            spread_path=spread,
            date=date and date.after(spread),
            breakdowns=tuple(one.after(spread) if one.start == self.start else one for one in breakdowns),
        )
        if date is None and (dated := next((one for one in question.relationships if one.as_of), None)):
            raise InputError(f"{dated.parent.table} changes over time, by its {dated.as_of}. Choose a date.")
        return question

    @cached_property
    def _present(self) -> list[Relationship]:
        """Without those whose table has left the set, or whose column is not in the rows or may not be kept."""
        usable = {name: table.profile.by_name.keys() - table.refused for name, table in self.tables.items()}
        return [
            one
            for one in self.relationships
            if all(usable.get(end.table, set()) >= set(end.columns) for end in (one.child, one.parent))
        ]

    @cached_property
    def _ways_from_lines(self) -> dict[str, Hops]:
        """The shortest way here from each table whose rows belong to this one's."""
        ways: dict[str, Hops] = {}
        for table in self.tables.keys() - {one.table for one in self.columns}:
            for path in paths_from(table, [one for one in self._present if one.is_many_to_one]):
                if path and path[-1].parent.table == self.start:
                    ways.setdefault(table, path)
        return dict(sorted(ways.items(), key=lambda way: (len(way[1]), way[0])))

    def _columns_from(self, table: str) -> list[ReachedColumn]:
        onward = [one for one in self._present if table == self.start or one.parent.table != self.start]
        return [
            ReachedColumn(start=table, path=path, column=stats.name)
            for path in paths_from(table, onward)
            for stats in self.tables[path[-1].parent.table if path else table].profile.columns
            if stats.readable
        ]

    def _type_is_day(self, reached: ReachedColumn) -> bool:
        return self.tables[reached.table].type_of(reached.column).has_day

    def _is_masked(self, reached: ReachedColumn) -> bool:
        return reached.column in self.tables[reached.table].masked

    def _can_break_down(self, reached: ReachedColumn) -> bool:
        table = self.tables[reached.table]
        is_amount = table.profile.by_name[reached.column].role in MEASURES and table.type_of(reached.column).is_number
        is_the_key_followed = bool(reached.path) and reached.column in reached.path[-1].parent.columns
        return not (is_amount or is_the_key_followed or self._type_is_day(reached))

    def _why_unreached(self, table: str, reached: set[str]) -> str:
        for one in self.relationships:
            if one.parent.table == table and one.child.table in reached and (name := refused_in(one, self.tables)):
                return f"{table} cannot be reached: governance has ruled that {name} is dropped."
        for one in self._present:
            if one.parent.table == table and one.child.table in reached and not (one.is_many_to_one or one.as_of):
                return (
                    f"{table} cannot be reached: {one.parent.label} repeats in {counted(one.parent_rows_repeated)}, "
                    f"so amounts would be counted twice. Make it the key in step 2 of {table} and drop the repeats "
                    "in step 5, or give that table a mended file. If its key has more columns, add that relationship."
                )
        if any(table in ends and reached & ends for ends in ({r.child.table, r.parent.table} for r in self._present)):
            return (
                f"{table} cannot be reached: no way of up to {MOST_HOPS} lookups gives a row of {self.start} "
                "just one of its rows."
            )
        return f"{table} cannot be reached: no relationship leads there. If one should, add it on the set's page."
