"""Each lookup of a map, with what the dry run found, as step 5 and the ledger show it."""

from dataclasses import dataclass
from decimal import Decimal

from apps.chain.pages.steps.links import rows_url
from apps.workflow.state import TableState
from seshat_engine.maps import rules
from seshat_engine.maps.document import TableLookup
from seshat_engine.maps.naming import bare
from seshat_engine.maps.outcome import LookupEffect, Outcome
from seshat_engine.maps.steps import lookups


@dataclass(frozen=True)
class LookupLine:
    state: TableState
    lookup: TableLookup
    effect: LookupEffect | None  # None while it is pending, or cannot run
    measure: str

    @property
    def words(self) -> str:
        return rules.LookupRule(self.lookup).describe()

    @property
    def policy(self) -> str:
        return rules.UNMATCHED[self.lookup.unmatched]

    @property
    def has_table(self) -> bool:
        return self.lookup.table in self.state.looked_up

    @property
    def taken(self) -> list[str]:
        return [one.name for one in self.state.draft.source_map.taken_through(self.lookup.id)]

    @property
    def shared(self) -> list[str]:
        return [bare(one.name) for one in lookups.shared_through(self.state.draft.source_map, self.lookup.id)]

    @property
    def money_matched(self) -> Decimal | None:
        return self.effect.sums_matched.get(self.measure) if self.effect else None

    @property
    def money_unmatched(self) -> Decimal | None:
        return self.effect.sums_unmatched.get(self.measure) if self.effect else None

    @property
    def matched_url(self) -> str:
        return rows_url(self.state.table.pk, "matched", self.lookup.id)

    @property
    def unmatched_url(self) -> str:
        return rows_url(self.state.table.pk, "unmatched", self.lookup.id)


def lookup_lines(state: TableState, outcome: Outcome | None, measure: str) -> list[LookupLine]:
    effects = {one.id: one for one in outcome.lookups if one.was_tried} if outcome else {}
    return [LookupLine(state, one, effects.get(one.id), measure) for one in state.draft.source_map.lookups]
