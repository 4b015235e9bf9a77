"""The tables that a table's map reaches through its lookups, as they are now, and what a submission would pin."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from graphlib import CycleError
from typing import TYPE_CHECKING

from apps.mapping.models import Revision
from apps.mapping.renames import rows_named_for
from apps.reviews.models import Submission
from apps.reviews.summary import lookup_blocker
from apps.sources.models import Snapshot, Table
from seshat_engine.bundle import Pin, SealedBundle
from seshat_engine.dryrun.joined import OtherTable
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.other_maps import Unavailable
from seshat_engine.maps.outcome import Blocker
from seshat_engine.maps.reliance import Reliance, in_dependency_order, reliances

if TYPE_CHECKING:
    from apps.workflow.state import TableState


@dataclass(frozen=True)
class ReachedTables:
    state: "TableState"
    source_map: SourceMap  # the table's current map, or one that is only being tried

    @cached_property
    def states(self) -> dict[str, "TableState"]:
        """Those that exist, each after the ones that it looks up."""
        known, found = self.state.known_states, dict[str, "TableState"]()
        wanted = set(self.source_map.looks_up)
        while wanted:
            for table in Table.objects.filter(pk__in=wanted - known.keys()):
                known[table.pk] = replace(self.state, table=table)
            reached = {pk: known[pk] for pk in sorted(wanted & known.keys())}
            found |= reached
            wanted = {pk for other in _maps_of(reached).values() for pk in other.looks_up} - found.keys()
        try:
            return {pk: found[pk] for pk in in_dependency_order(found, _maps_of(found)) if pk in found}
        except CycleError:  # the dry run has a blocker for it
            return found

    @property
    def for_the_engine(self) -> dict[str, OtherTable | Unavailable]:
        return {pk: _as_drafted(other) for pk, other in self.states.items()}

    @property
    def key(self) -> dict[str, object]:
        """All of them that a dry run depends on."""
        return {pk: _key_of(other) for pk, other in self.states.items()}

    @cached_property
    def blockers(self) -> dict[str, Blocker]:
        """By table: why the map cannot be submitted unless that table is submitted with it."""
        found = {
            table_id: lookup_blocker(self.state.table.pk, other.rounds, other.draft.revision, need)
            for table_id, need in self._reliances.items()
            for other in [self.states[table_id]]
        }
        return {table_id: blocker for table_id, blocker in found.items() if blocker}

    def pins_beside(self, bundles: Mapping[str, SealedBundle]) -> list[Pin]:
        """What a submission would pin now, if these bundles went with it."""
        return [self._pin(table_id, need, bundles.get(table_id)) for table_id, need in self._reliances.items()]

    def have_rules_pinned_by(self, submission: Submission) -> bool:
        """If their drafts do not, the dry run says nothing about what was signed."""
        others = ((pin, self.states.get(pin.other.table_id)) for pin in submission.pinned)
        return all(other and pin.holds_for(other.draft.revision) for pin, other in others)

    def have_rows_pinned_by(self, submission: Submission) -> bool:
        others = ((pin, self.states.get(pin.other.table_id)) for pin in submission.pinned)
        return all(other is None or other.draft.run.snapshot_id == pin.snapshot_id for pin, other in others)

    @cached_property
    def _reliances(self) -> dict[str, Reliance]:
        """Empty while a lookup cannot run for want of a table."""
        maps = _maps_of(self.states)
        try:
            needs = reliances(self.source_map, maps) if maps else {}
        except CycleError:
            return {}
        return needs if needs.keys() <= maps.keys() else {}

    def _pin(self, table_id: str, need: Reliance, submitted: SealedBundle | None) -> Pin:
        other = self.states[table_id]
        snapshot, in_force = other.draft.run.snapshot, None if table_id in self.blockers else other.rounds.in_force
        # The approved map may have a source column under the name that it had before a rename.
        named = in_force.submission.revision if in_force and not submitted else other.draft.revision
        return Pin(
            table=table_id,
            digest=(submitted or (in_force.submission if in_force else other)).digest,
            snapshot_fingerprint=snapshot.fingerprint if snapshot else None,
            columns=list(need.columns),
            dimensions=list(need.dimensions),
            relied_on=need.fingerprint(named.source_map),
        )


def other_table(
    state: "TableState", snapshot: Snapshot | None, revision: Revision, unruled: frozenset[str] = frozenset()
) -> OtherTable | Unavailable:
    """These rows and this map of a table, as a lookup may read them under today's masks."""
    if snapshot is None:
        return _without_rows(state)
    if snapshot.is_gone:
        return Unavailable(f"the data of {state.table} has been destroyed. Give that table new data")
    return OtherTable(rows_named_for(revision, snapshot.open()), revision.source_map, state.masked, unruled)


def _as_drafted(state: "TableState") -> OtherTable | Unavailable:
    if not state.is_profiled:
        return _without_rows(state)
    return other_table(state, state.draft.run.snapshot, state.draft.revision, state.questions.unruled)


def _without_rows(state: "TableState") -> Unavailable:
    return Unavailable(f"{state.table} has no rows yet. Wait for its profile, or give it data")


def _key_of(state: "TableState") -> object:
    snapshot = state.draft.run.snapshot if state.is_profiled else None
    if snapshot is None or snapshot.is_gone:
        return bool(snapshot)
    masks = sorted(state.masked), sorted(state.questions.unruled)
    return [state.draft.revision.fingerprint, snapshot.fingerprint, *masks]


def _maps_of(states: Mapping[str, "TableState"]) -> dict[str, SourceMap]:
    return {pk: state.draft.source_map for pk, state in states.items() if state.is_profiled}
