"""A table's stage, what blocks it and its one next action."""

from django.urls import reverse

from apps.jobs.models import Job
from apps.reviews.summary import review_summary, why_reopened
from apps.workflow import table_warnings
from apps.workflow.links import review_together_url
from apps.workflow.models import Stage, TableStatus
from apps.workflow.registry import all_hooks
from apps.workflow.state import TableState
from seshat_engine.maps.chain import STEPS
from seshat_engine.plurals import join_names


def status_of(state: TableState) -> TableStatus:
    if not state.is_profiled:
        status = _status(state, Stage.PROFILING, "", "See the profile", "table")
        jobs = Job.objects.filter(table_id=state.table.pk, kind="profile")
        status.profile_state = jobs.values_list("state", flat=True).last()
        return status
    status = _review_status(state) or _steps_status(state) or _submission_status(state)
    status.row_count = state.draft.run.counts.row_count
    status.warnings = _warnings(state)
    if state.is_destroyed and not status.blocker:
        status.blocker = "Data destroyed."
    if not state.rounds.pending and (reopened := why_reopened(state.rounds)):
        status.blocker = f"{reopened} {status.blocker}".strip()
    return status


def _warnings(state: TableState) -> list[str]:
    found = [warning for app in all_hooks() for warning in app.warnings(state)]
    return [*found, *table_warnings.lookup_warnings(state), *table_warnings.locked_out_warnings(state)]


def _review_status(state: TableState) -> TableStatus | None:
    if state.is_cleared and not state.rounds.pending:
        [git] = [app.git_status(state) for app in all_hooks() if app.git_status]
        stage = Stage.EXPORTED if git.has_approval else Stage.APPROVED
        return _status(state, stage, git.note, git.next_action, "exports:table")
    if state.rounds.pending:
        if obstacles := table_warnings.review_obstacles(state):
            return _status(state, Stage.STALLED, " ".join(obstacles), "Mend the review", "review:page")
        waiting = review_summary(state.rounds, state.content_hash)
        status = _status(state, Stage.REVIEW, waiting, "Open the review", "review:page")
        status.next_url = state.rounds.pending.submission.review_url
        return status
    if ending := state.rounds.refusal_of(state.content_hash):
        blocker = f"{ending.kind.capitalize()} by {ending.signed_as}."
        return _status(state, Stage(ending.kind), blocker, "Read the reason", "review:page")
    return None


def _steps_status(state: TableState) -> TableStatus | None:
    undecided = {subject.step for subject in state.draft.undecided}
    for step in STEPS:
        if step.number in undecided:
            blocker = f"{len(undecided)} of {len(STEPS)} steps are undecided."
            return _status(state, Stage.MAPPING, blocker, f"Step {step.number}: {step.title}", "steps:step", step.slug)
    for step in STEPS:
        if found := next((blocker for blocker in state.blockers if blocker.step == step.number), None):
            return _status(state, Stage.MAPPING, found.message, f"Mend step {step.number}", "steps:step", step.slug)
    return None


def _submission_status(state: TableState) -> TableStatus:
    if not state.draft.run.counts.is_measured:
        return _status(state, Stage.MAPPING, "The table has no data yet.", "Connect the data", "sources:table")
    if state.is_destroyed:
        return _status(state, Stage.MAPPING, "Data destroyed.", "Give it new data", "sources:table")
    if waiting := state.questions.open_items:
        blocker = ", ".join(f"{item.id} ({item.awaited_role.label})" for item in waiting[:3])
        if len(waiting) > 3:
            blocker += f" and {len(waiting) - 3} more"
        return _status(state, Stage.QUESTIONS, f"Waiting for {blocker}.", "Open the questions", "questions:memo")
    if state.blockers:
        return _status(state, Stage.MAPPING, state.blockers[0].message, "See what blocks it", "review:page")
    status = _status(state, Stage.READY, "", "Submit for review", "review:page")
    if unapproved := state.lookup_blockers:
        status.blocker = f"It goes to review with {join_names(unapproved)}, which it looks up."
        status.next_url = review_together_url([state.table.pk])
    return status


def _status(state: TableState, stage: Stage, blocker: str, action: str, page: str, *arguments: str) -> TableStatus:
    url = reverse(page, args=[state.table.pk, *arguments])
    return TableStatus(table=state.table, stage=stage, blocker=blocker, next_action=action, next_url=url)
