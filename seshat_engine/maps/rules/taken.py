"""`take`: a column of the row that a lookup has found."""

from dataclasses import dataclass

from seshat_engine.maps.blockers import FixStep
from seshat_engine.maps.rules.base import PLAIN, PlannedRule, Style
from seshat_engine.maps.rules.derived import DerivedRule
from seshat_engine.maps.rules.lookup import Match, require_silver_name
from seshat_engine.maps.rules.scope import Scope, Unrunnable
from seshat_engine.maps.types import TEXT, SilverType


@dataclass(frozen=True)
class Taken(PlannedRule):
    """NULL where the row has no match."""

    match: Match
    column: str  # the other table's silver name
    type: SilverType


class TakeRule(DerivedRule):
    parts = ()
    reads_its_origin = False
    step = FixStep.FILTERS

    def describe(self, style: Style = PLAIN) -> str:
        return f"{style.name(self.entry.take or '')}, through the lookup {style.name(self.entry.lookup or '')}"

    def resolve(self, scope: Scope) -> Taken:
        entry = self.entry
        if not entry.lookup or not entry.take:
            raise Unrunnable("it needs both lookup and take. Name the lookup, and the column to take")
        match = scope.match_of(entry.lookup)
        require_silver_name(entry.take, match.table)
        taken = Taken(match, entry.take, self.silver_type(TEXT))
        if theirs := scope.other_column(match.table, entry.take):
            if not holds_all(taken.type, theirs.type):
                reason = f"{match.table}.{entry.take} is {theirs.type}. Give it that type, as saving its lookup does"
                raise Unrunnable(reason, "bad_type")
            scope.taken[taken] = theirs
            if (fact := scope.source_map.gold_star.fact) and entry.name in fact.measures:
                scope.require_no_sentinel(entry.name, taken)
        return taken


def holds_all(wider: SilverType | None, narrower: SilverType) -> bool:
    if wider is None or not (wider.is_number and narrower.is_number):
        return wider == narrower
    more_places = wider.scale - narrower.scale
    return more_places >= 0 and wider.bounds[1] >= narrower.bounds[1] * 10**more_places
