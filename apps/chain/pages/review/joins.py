"""A bundle's lookups with their effect, which a reviewer reads first."""

from dataclasses import dataclass
from decimal import Decimal

from apps.chain.pages.review.bundle_view import BundleView
from apps.chain.pages.steps.links import rows_url
from apps.workflow.state import TableState
from seshat_engine.maps import rules
from seshat_engine.maps.document import DerivedColumn, TableLookup, bare_name
from seshat_engine.maps.outcome import LookupEffect


@dataclass(frozen=True)
class JoinLine:
    table_id: str
    lookup: TableLookup
    effect: LookupEffect
    taken: list[DerivedColumn]
    shared_dimensions: list[str]
    has_rows: bool  # the counts are still those of the table's current rows, so those can be opened

    @property
    def description(self) -> str:
        return rules.LookupRule(self.lookup).describe()

    @property
    def if_unmatched(self) -> str:
        return rules.UNMATCHED[self.lookup.unmatched]

    @property
    def sums(self) -> list[tuple[str, Decimal, Decimal]]:
        """Each measure, on the matched and on the unmatched rows."""
        matched, unmatched = self.effect.sums_matched, self.effect.sums_unmatched
        return [(name, matched.get(name, Decimal(0)), unmatched.get(name, Decimal(0))) for name in matched | unmatched]

    @property
    def matched_url(self) -> str:
        return rows_url(self.table_id, "matched", self.lookup.id) if self.has_rows and self.effect.matched else ""

    @property
    def unmatched_url(self) -> str:
        return rows_url(self.table_id, "unmatched", self.lookup.id) if self.has_rows and self.effect.unmatched else ""


def joins_of(state: TableState, view: BundleView) -> list[JoinLine]:
    source_map, outcome = view.source_map, view.outcome
    if not source_map.lookups or outcome is None:
        return []
    effects = {effect.id: effect for effect in outcome.lookups}
    has_rows = view.bundle.provenance.revision == state.draft.revision.number and outcome == state.outcome
    return [
        JoinLine(
            state.table.pk,
            lookup,
            effects[lookup.id],
            source_map.taken_through(lookup.id),
            [bare_name(one.name) for one in source_map.gold_star.dimensions if one.lookup == lookup.id],
            has_rows,
        )
        for lookup in source_map.lookups
    ]
