"""`row_filters`: drops the rows where all conditions hold, that repeat an earlier row, or that a later one replaces."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from seshat_engine.maps.blockers import FixStep, quoted
from seshat_engine.maps.document import Condition, KeepLatest, RowFilter
from seshat_engine.maps.rules.base import PLAIN, ColumnUse, PlannedRule, Style
from seshat_engine.maps.rules.conditions import COMPARISONS, Test, describe_condition, resolve_conditions
from seshat_engine.maps.rules.reading import checked_list, grouping_by, value_of
from seshat_engine.maps.rules.scope import Scope, Unrunnable, require_known_keys

if TYPE_CHECKING:
    from seshat_engine.maps.rules import Rule


@dataclass(frozen=True)
class Filter(PlannedRule):
    conditions: tuple[Test, ...] = ()
    duplicates: bool = False

    @property
    def compares_rows(self) -> bool:
        """Whether it tells exact copies from other rows, for which it reads every column."""
        return self.duplicates


@dataclass(frozen=True)
class Superseded(Filter):
    """Matches all but the last row of each `per`. A row in which all of `per` is NULL stands alone."""

    per: tuple["Rule", ...] = ()
    by: tuple["Rule", ...] = ()

    @property
    def compares_rows(self) -> bool:
        return True


@dataclass(frozen=True)
class FilterRule(ColumnUse):
    entry: RowFilter

    @property
    def parts(self) -> list[Condition]:
        return self.entry.drop_when

    @property
    def inputs(self) -> list[str]:
        return [*super().inputs, *self._of_latest]

    @property
    def named(self) -> list[str]:
        return self.inputs

    @property
    def values_read(self) -> list[str]:
        return [*(one.column for one in self.parts if one.test != "blank"), *self._of_latest]

    @property
    def needs_kept(self) -> list[str]:
        latest = self.entry.keep_latest
        return [*(one.column for one in self.parts if one.test in COMPARISONS), *(latest.by if latest else ())]

    @property
    def _of_latest(self) -> list[str]:
        latest = self.entry.keep_latest
        return [*latest.per, *latest.by] if latest else []

    @property
    def subject(self) -> str:
        return f"Filter {quoted(self.entry.id)}"

    @property
    def use(self) -> str:
        return f"tested by filter {self.entry.id}"

    def fingerprint(self, columns: Collection[str]) -> object:
        tests = [one.to_plain() for one in self.parts if one.test != "blank" and one.column in columns]
        return [*tests, latest.to_plain()] if (latest := self.entry.keep_latest) else tests

    def rename_inputs(self, names: Mapping[str, str]) -> None:
        super().rename_inputs(names)
        if latest := self.entry.keep_latest:
            latest.per, latest.by = ([names.get(name, name) for name in some] for some in (latest.per, latest.by))

    def describe(self, style: Style = PLAIN) -> str:
        words = ["it repeats an earlier row in every column"] if self.entry.drop_duplicates else []
        if latest := self.entry.keep_latest:
            per, by = ", ".join(map(style.name, latest.per)), ", then ".join(map(style.name, latest.by))
            words.append(f"it is not the latest row of its {per}, by {by}")
        words += [describe_condition(one, style) for one in self.entry.drop_when]
        return " and ".join(words) or "no rule that can run"

    def resolve(self, scope: Scope) -> Filter | None:
        entry, subject = self.entry, self.subject
        with scope.trying(subject, FixStep.FILTERS):
            if entry.keep_latest:
                return self._superseded(entry.keep_latest, scope)
            if not entry.drop_when and not entry.drop_duplicates:
                raise Unrunnable("give it drop_when, drop_duplicates or keep_latest. Prose cannot be tried")
            if (tests := resolve_conditions(entry.drop_when, scope, subject, FixStep.FILTERS)) is not None:
                return Filter(tests, entry.drop_duplicates)
        return None

    def _superseded(self, latest: KeepLatest, scope: Scope) -> Superseded:
        require_known_keys(latest)
        if self.entry.drop_when or self.entry.drop_duplicates:
            raise Unrunnable("keep_latest stands alone. Give the rest a filter of its own")
        if both := set(latest.per) & set(latest.by):
            raise Unrunnable(f"{quoted(min(both))} is in both per and by. Take it out of one")
        per = grouping_by(latest.per, scope)
        return Superseded(per=per, by=tuple(value_of(name, scope) for name in checked_list(latest.by, "by")))
