"""Each revision with what it changed and what was decided on it."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby, pairwise

from apps.mapping.models import Decision, Revision
from apps.workflow.state import TableState
from seshat_engine.maps.chain import STEPS
from seshat_engine.maps.differences import MapChange, describe_changes
from seshat_engine.maps.facts import listed
from seshat_engine.maps.masking import concealed


@dataclass(frozen=True)
class Sitting:
    """Decisions that one person made together, in one step and for one reason."""

    first: Decision
    subjects: str
    count: int
    standing: int

    @property
    def step_title(self) -> str:
        return STEPS[self.first.step - 1].title


@dataclass(frozen=True)
class HistoryEntry:
    revision: Revision
    changes: list[MapChange]
    sittings: list[Sitting]


def entries_for(state: TableState, revisions: list[Revision]) -> list[HistoryEntry]:
    """Builds an entry for each revision. `revisions` must be consecutive, the newest first."""
    with_previous = [*revisions, *state.table.revisions.filter(number=revisions[-1].number - 1)]
    maps = concealed((revision.source_map for revision in with_previous), state.memo.masked)
    changes = [describe_changes(before, after) for after, before in pairwise(maps)]
    sittings = _sittings(state, revisions)
    return [
        HistoryEntry(one, changed, sittings[one.pk]) for one, changed in zip(revisions, [*changes, []], strict=False)
    ]


def _sittings(state: TableState, revisions: list[Revision]) -> defaultdict[int, list[Sitting]]:
    standing = set(state.draft.decisions.values())
    decisions = Decision.objects.filter(revision__in=revisions).select_related("decided_by")
    sittings = defaultdict(list)
    for _, group in groupby(decisions, _occasion):
        made = list(group)
        names = listed(decision.subject for decision in made if decision.subject)
        sittings[made[0].revision_id].append(Sitting(made[0], names, len(made), len(standing.intersection(made))))
    return sittings


def _occasion(decision: Decision) -> tuple[object, ...]:
    minute = decision.created_at.replace(second=0, microsecond=0)
    return decision.revision_id, decision.decided_by_id, decision.step, decision.reason, minute
