"""What the pages about several tables show of each one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from apps.accounts.models import User
from apps.chain.pages.review import choices
from apps.chain.pages.review.bundle_view import BundleView
from apps.chain.pages.review.comparison import RoundComparison, comparisons
from apps.chain.pages.review.joins import JoinLine, joins_of
from apps.reviews.rounds import Round
from apps.workflow.state import TableState
from apps.workflow.table_warnings import review_obstacles
from seshat_engine.bundle import SealedBundle


@dataclass(frozen=True)
class TableCard:
    """One table on the page: as it was submitted in `round` or, without one, as it would be."""

    state: TableState
    bundle: SealedBundle
    round: Round | None = None

    @cached_property
    def view(self) -> BundleView:
        if self.round:
            return BundleView.of(self.round.submission, self.state.masked)
        return BundleView.to_submit(self.bundle, self.state)

    @property
    def joins(self) -> list[JoinLine]:
        return joins_of(self.state, self.view)

    @cached_property
    def _earlier(self) -> list[Round]:
        return self.state.rounds.before(self.round.submission) if self.round else self.state.rounds.all

    @property
    def comparisons(self) -> list[RoundComparison]:
        return comparisons(self._earlier, self.view)

    @property
    def last_refusal(self) -> Round | None:
        """The last rejection or revocation, unless an approval has followed it."""
        decided = next((one for one in self._earlier if one.was_refused or one.was_approved), None)
        return decided if decided and decided.was_refused else None

    @cached_property
    def obstacles(self) -> list[str]:
        return review_obstacles(self.state) if self.round and self.round.is_pending else []


def overview(cards: Sequence[TableCard], to_approve: Iterable[TableCard], person: User) -> dict[str, object]:
    revisions = [card.round.submission.revision if card.round else card.state.draft.revision for card in to_approve]
    facts_first = list(reversed(cards))
    return {
        "cards": facts_first,
        "joins": [line for card in facts_first for line in card.joins],
        "reopened": choices.reopened(revisions, person),
    }
