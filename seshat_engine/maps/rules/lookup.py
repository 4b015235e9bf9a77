"""`lookups`: finds, for each row, at most one of another table's silver rows."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from seshat_engine.maps.blockers import FixStep, quoted
from seshat_engine.maps.document import TableLookup
from seshat_engine.maps.rules.base import PLAIN, ColumnUse, PlannedRule, Style
from seshat_engine.maps.rules.reading import MAX_COLUMNS, grouping_by, value_of
from seshat_engine.maps.rules.row_filter import Filter
from seshat_engine.maps.rules.scope import OtherColumn, Scope, Unrunnable, require_known_keys
from seshat_engine.maps.types import TEXT, SilverType, is_snake_case, is_valid_name

if TYPE_CHECKING:
    from seshat_engine.maps.rules import Rule

UNMATCHED = {
    "block": "a row with no match stops the build",
    "keep": "a row with no match stays, with NULL in what is taken",
    "drop": "a row with no match is dropped",
}


@dataclass(frozen=True)
class Hashed(PlannedRule):
    """A hashed column as silver holds it, which is how it meets the other table's."""

    of: "Rule"
    type: SilverType = TEXT

    @property
    def sources(self) -> set[str]:
        return set()

    @property
    def copied_sources(self) -> set[str]:
        return set()


@dataclass(frozen=True)
class Match(PlannedRule):
    """A NULL matches nothing. With `as_of`, the row is the one with the latest `valid_from` that is not after it."""

    table: str
    ours: tuple["Rule", ...]
    theirs: tuple[str, ...]  # silver names, as is `valid_from`
    as_of: "Rule | None" = None
    valid_from: str | None = None

    @property
    def their_key(self) -> tuple[str, ...]:
        """The columns that must single out a row of the other table."""
        return (*self.theirs, *([self.valid_from] if self.valid_from else []))

    @property
    def copied_sources(self) -> set[str]:
        return set()


@dataclass(frozen=True, kw_only=True)
class Unmatched(Filter):
    """What `unmatched: drop` becomes."""

    match: Match


@dataclass(frozen=True)
class LookupRule(ColumnUse):
    entry: TableLookup
    parts = ()

    @property
    def inputs(self) -> list[str]:
        return [*self.entry.match, *self.needs_kept]

    @property
    def needs_kept(self) -> list[str]:
        return [self.entry.as_of.column] if self.entry.as_of else []

    @property
    def subject(self) -> str:
        return f"The lookup {quoted(self.entry.id)}"

    @property
    def use(self) -> str:
        return f"matched against {self.entry.table}"

    def fingerprint(self, columns: Collection[str]) -> object:
        return self.entry.model_dump(mode="json", by_alias=True, include={"table", "match", "as_of"})

    def rename_inputs(self, names: Mapping[str, str]) -> None:
        entry = self.entry
        entry.match = {names.get(ours, ours): theirs for ours, theirs in entry.match.items()}
        if entry.as_of:
            entry.as_of.column = names.get(entry.as_of.column, entry.as_of.column)

    def describe(self, style: Style = PLAIN) -> str:
        entry, name = self.entry, style.name
        tests = [f"{name(theirs)} is this row's {name(ours)}" for ours, theirs in entry.match.items()]
        if as_of := entry.as_of:
            tests.append(f"{name(as_of.valid_from)} is the latest that is not after this row's {name(as_of.column)}")
        return f"the row of {name(entry.table)} whose {', and whose '.join(tests) or 'columns are not named yet'}"

    def resolve(self, scope: Scope) -> Match | None:
        with scope.trying(self.subject, FixStep.FILTERS):
            self._check_form()
            if self.entry.table == scope.source_map.meta.table_id:
                reason = "a table cannot look itself up. Add its source again as a second table, and look that up"
                raise Unrunnable(reason, "circular_rule")
            entry, as_of = self.entry, self.entry.as_of
            pairs = sorted(entry.match.items(), key=lambda pair: pair[::-1])  # storage may reorder a mapping's keys
            return Match(
                table=entry.table,
                ours=tuple(self._matched(ours, theirs, scope) for ours, theirs in pairs),
                theirs=tuple(theirs for _, theirs in pairs),
                as_of=self._moment(as_of.column, as_of.valid_from, scope) if as_of else None,
                valid_from=as_of.valid_from if as_of else None,
            )
        return None

    def _check_form(self) -> None:
        entry = self.entry
        for part in filter(None, (entry, entry.as_of)):
            require_known_keys(part)
        if not is_snake_case(entry.id):
            raise Unrunnable("its id is not snake_case. Give it one such as product", "bad_name")
        if not is_snake_case(entry.table):
            raise Unrunnable(f"{quoted(entry.table)} is no table's id. Name a table by its id", "bad_name")
        if not (entry.match or entry.as_of) or len(entry.match) > MAX_COLUMNS:
            raise Unrunnable(f"its match takes 1 to {MAX_COLUMNS} pairs of columns")
        for name in (*entry.match.values(), *([entry.as_of.valid_from] if entry.as_of else [])):
            require_silver_name(name, entry.table)

    def _matched(self, name: str, their_name: str, scope: Scope) -> "Rule":
        [rule] = grouping_by([name], scope)
        if name in scope.kept and scope.columns[name].transform:
            scope.require_ruled(name)  # or else a guessed value could be tested against the other table's hashes
            rule = Hashed(rule)
        if theirs := scope.other_column(self.entry.table, their_name):
            other = f"{self.entry.table}.{their_name}"
            if (isinstance(rule, Hashed) or scope.is_hash(rule)) != theirs.is_hash:
                reason = (
                    f"only one of {quoted(name)} and {other} is hashed, so none can match. Treat both alike in step 3"
                )
                raise Unrunnable(reason, "bad_type", name)
            if not (rule.type == theirs.type or (rule.type.is_number and theirs.type.is_number)):
                raise _unlike(name, rule.type, other, theirs)
        return rule

    def _moment(self, name: str, their_name: str, scope: Scope) -> "Rule":
        rule = value_of(name, scope)
        if not (rule.type.has_day or rule.type.is_number):
            reason = f"as_of needs a date, a timestamp or a number, and {quoted(name)} is {rule.type}. Change its type"
            raise Unrunnable(reason, "bad_type", name)
        if theirs := scope.other_column(self.entry.table, their_name):
            if theirs.has_sentinel:
                reason = f"{self.entry.table}.{their_name} has a sentinel, which would count as a real start"
                raise Unrunnable(f"{reason}. Leave it NULL, or fill a real one, in step 4 there", "sentinel_taken")
            has_zone = [one.kind == "timestamptz" for one in (rule.type, theirs.type)]
            if rule.type.family != theirs.type.family or has_zone[0] != has_zone[1]:
                raise _unlike(name, rule.type, f"{self.entry.table}.{their_name}", theirs)
        return rule


def require_silver_name(name: str, table: str) -> None:
    if not is_valid_name(name):
        reason = f"{quoted(name)} is no silver name. Name the column as the map of {table} renames it"
        raise Unrunnable(reason, "unknown_column")


def _unlike(name: str, our_type: SilverType, other: str, theirs: OtherColumn) -> Unrunnable:
    reason = f"{quoted(name)} is {our_type} and {other} is {theirs.type}. Give both one type, in step 4 of either table"
    return Unrunnable(reason, "bad_type", name)
