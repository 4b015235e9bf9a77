"""Works out which tables must be submitted together, so that each is signed on signed lookups."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from apps.reviews.models import PinnedTable
from apps.reviews.rounds import Round
from apps.workflow.state import TableState, state_of
from seshat_engine.bundle import SealedBundle
from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps.outcome import Blocker

MAX_REVIEWED_TOGETHER = 100


@dataclass(frozen=True)
class JointSubmission:
    """What submitting these tables in one sitting would sign."""

    table_ids: Sequence[str]

    @cached_property
    def reached(self) -> dict[str, TableState]:
        """The tables and all that they look up, in dependency order."""
        found: dict[str, TableState] = {}
        for state in map(state_of, dict.fromkeys(self.table_ids)):
            for one in (*(state.looked_up.values() if state.is_profiled else ()), state):
                found.setdefault(one.table.pk, one)
        return found

    @cached_property
    def states(self) -> list[TableState]:
        """Those that are to be signed, in dependency order."""
        chosen = {table_id for table_id, state in self.reached.items() if self._is_due(state)}
        while more := set(self._needed_beside(chosen)) - chosen:
            chosen |= more
        return [state for table_id, state in self.reached.items() if table_id in chosen]

    @property
    def left_out(self) -> list[TableState]:
        return [state for state in self.reached.values() if state not in self.states]

    @cached_property
    def blockers(self) -> dict[str, list[Blocker]]:
        """By table. Empty when all are ready."""
        return {state.table.pk: found for state in self.states if (found := self._blockers_of(state))}

    @cached_property
    def bundles(self) -> dict[str, SealedBundle]:
        """Each pins the bundles before it. Only tables without blockers have them."""
        sealed: dict[str, SealedBundle] = {}
        for state in self.states:
            sealed[state.table.pk] = state.bundle_beside(sealed)
        return sealed

    @property
    def digest(self) -> str:
        """Covers each bundle, and each waiting round that submitting would withdraw."""
        withdrawn = [state.rounds.pending.submission.pk for state in self.states if state.rounds.pending]
        return fingerprint([[bundle.digest for bundle in self.bundles.values()], withdrawn])

    def _is_due(self, state: TableState) -> bool:
        if not state.is_profiled:
            return True
        if state.rounds.pending or (state.is_cleared and not state.has_lost_pinned_data):
            return False
        # An unfinished edit of a table that is only looked up holds nothing up, unless another relies on it.
        return state.table.pk in self.table_ids or not state.blockers

    def _needed_beside(self, chosen: set[str]) -> Iterator[str]:
        """The tables that the chosen ones rely on without an approval, and those that approving them would reopen."""
        for table_id, state in self.reached.items():
            if not state.is_profiled:
                continue
            if table_id in chosen:
                yield from state.lookup_blockers
            elif any(self._would_move(pin, chosen) for pin in _pins_of(state.rounds.pending or state.rounds.in_force)):
                yield table_id

    def _would_move(self, pin: PinnedTable, chosen: set[str]) -> bool:
        other = self.reached[pin.other.table_id] if pin.other.table_id in chosen else None
        if other is None:
            return False
        is_sent_again = other.rounds.pending is not None and other.rounds.pending.submission == pin.other
        return is_sent_again or not pin.holds_for(other.draft.revision)

    def _blockers_of(self, state: TableState) -> list[Blocker]:
        if not state.is_profiled:
            return [Blocker(code="not_profiled", message="The table has not been profiled yet.")]
        if (pending := state.rounds.pending) and not self._can_send_again(pending):
            message = f"It is waiting for {' and '.join(map(str, pending.awaited))}. Wait for that, or withdraw it."
            return [Blocker(code="awaiting_review", message=message)]
        return state.blockers

    def _can_send_again(self, pending: Round) -> bool:
        """Whether withdrawing it loses nothing: nobody has signed it, and no other table's review relies on it."""
        relying = PinnedTable.objects.filter(other=pending.submission, submission__ending=None)
        others = relying.exclude(submission__table__in=[state.table for state in self.states])
        return not (pending.approvals or others.exists())


def _pins_of(signed: Round | None) -> list[PinnedTable]:
    return signed.submission.pinned if signed else []
