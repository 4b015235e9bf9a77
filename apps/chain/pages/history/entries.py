"""Each revision with what it changed and what was decided on it."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby, pairwise

from apps.chain.services.destroyed_names import HIDDEN_SUMMARY, hidden_revisions
from apps.mapping.models import Decision, Revision
from apps.workflow.state import TableState
from apps.workflow.taken_masks import hidden_in
from seshat_engine.maps.chain import STEPS
from seshat_engine.maps.differences import MapChange, describe_changes
from seshat_engine.maps.masking import concealed
from seshat_engine.plurals import join_names


@dataclass(frozen=True)
class DecisionGroup:
    """Decisions that one person made together, in one step, in one way and for one reason."""

    first: Decision
    subjects: str
    count: int
    still_valid: int

    @property
    def step_title(self) -> str:
        return STEPS[self.first.step - 1].title


@dataclass(frozen=True)
class HistoryEntry:
    revision: Revision
    summary: str
    changes: list[MapChange]
    decision_groups: list[DecisionGroup]


def entries_for(state: TableState, revisions: list[Revision]) -> list[HistoryEntry]:
    """Builds an entry for each revision. `revisions` must be consecutive, the newest first."""
    with_previous = [*revisions, *state.table.revisions.filter(number=revisions[-1].number - 1)]
    written = [revision.source_map for revision in with_previous]
    maps = concealed(written, hidden_in(state, *written))
    changes = [
        describe_changes(before, after, renamed=revision.renamed)
        for revision, (after, before) in zip(revisions, pairwise(maps), strict=False)
    ]
    groups = _decision_groups(state, revisions)
    hidden = hidden_revisions(state.table, [one.number for one in revisions])
    return [
        HistoryEntry(one, HIDDEN_SUMMARY, [], [])
        if one.number in hidden
        else HistoryEntry(one, one.summary, changed, groups[one.pk])
        for one, changed in zip(revisions, [*changes, []], strict=False)
    ]


def _decision_groups(state: TableState, revisions: list[Revision]) -> defaultdict[int, list[DecisionGroup]]:
    valid = set(state.draft.decisions.values())
    decisions = Decision.objects.filter(revision__in=revisions).select_related("decided_by")
    groups = defaultdict(list)
    for _, group in groupby(decisions, _group_key):
        made = list(group)
        names = join_names(decision.subject for decision in made if decision.subject)
        groups[made[0].revision_id].append(DecisionGroup(made[0], names, len(made), len(valid.intersection(made))))
    return groups


def _group_key(decision: Decision) -> tuple[object, ...]:
    minute = decision.created_at.replace(second=0, microsecond=0)
    return decision.revision_id, decision.decided_by_id, decision.step, decision.method, decision.reason, minute
