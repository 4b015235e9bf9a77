"""Template tags for a table's status and its sidebar."""

from django import template
from django.urls import reverse

from apps.accounts.models import User
from apps.core.column_window import WIDEST_WHOLE_TABLE
from apps.jobs.models import Job
from apps.sources.models import Table
from apps.workflow.links import Link
from apps.workflow.state import TableState
from apps.workflow.table_warnings import review_obstacles
from seshat_engine.maps.chain import STEPS
from seshat_engine.maps.steps.step import Step

register = template.Library()

_BEFORE_THE_GATE = {"Profile": "profile:overview", "Questions": "questions:memo"}
_AFTER_THE_GATE = {
    "Export": "exports:table",
    "Build": "builds:overview",
    "Metrics": "metrics:list",
    "Changes": "changes:overview",
}
_RECORDS = {
    "About this table": "about:table",
    "Deliveries": "feeds:deliveries",
    "Source": "sources:table",
    "History": "history:revisions",
    "Timeline": "home:timeline",
    "Import and reuse": "reuse:start",
    "Housekeeping": "housekeeping:table",
}


@register.inclusion_tag("workflow/_sidebar.html", takes_context=True)
def sidebar(context: template.RequestContext, state: TableState, out_of_band: bool = False) -> dict[str, object]:
    if not state.is_profiled:
        return {"state": state}
    # A fragment that redraws the sidebar is fetched from another address than the page that it sits on.
    request = context.request
    here = (out_of_band and getattr(request, "htmx").current_url_abs_path) or request.path  # noqa: B009

    def link(title: str, name: str, *arguments: str, note: str = "", mark: str = "", count: int = 0) -> Link:
        url = reverse(name, args=[state.table.pk, *arguments])
        return Link(title, url, here.startswith(url), count, note, mark)

    # A wide table's marks take a while to work out, so its page comes first. A step's page has them at hand.
    is_wide = state.draft.counts.column_count > WIDEST_WHOLE_TABLE
    marks_follow = is_wide and not out_of_band and not any(link("", "steps:step", one.slug).is_current for one in STEPS)
    steps = []
    for step in STEPS:
        mark, note = ("", "") if marks_follow else _step_mark_and_note(step, state)
        steps.append(link(step.title, "steps:step", step.slug, note=note, mark=mark))
    mark, note = ("", "") if marks_follow else _review_mark_and_note(state)
    steps.append(link("Review", "review:page", note=note, mark=mark))
    counts = {} if marks_follow else {"Questions": len(state.questions.open_items)}
    more = [
        [link(title, name, count=counts.get(title, 0)) for title, name in group.items()]
        for group in (_BEFORE_THE_GATE, _AFTER_THE_GATE, _RECORDS)
    ]
    return {"state": state, "steps": steps, "more": more, "out_of_band": out_of_band, "marks_follow": marks_follow}


def _step_mark_and_note(step: Step, state: TableState) -> tuple[str, str]:
    draft = state.draft
    subjects = sum(subject.step == step.number for subject in draft.subjects)
    undecided = sum(subject.step == step.number for subject in draft.undecided)
    if undecided:
        return "", f"{subjects - undecided} of {subjects} decided" if undecided < subjects else ""
    if blockers := sum(blocker.step == step.number for blocker in state.blockers):
        return "blocked", f"{blockers} to mend"
    if waiting := [item for item in state.questions.open_items if item.raised and item.raised.step == step.number]:
        return "asks", f"Waiting for {waiting[0].awaited_role.label}"
    return "done", step.summary(draft.counts, draft.source_map, state.outcome)


def _review_mark_and_note(state: TableState) -> tuple[str, str]:
    if state.is_cleared and not state.rounds.pending:
        return "done", "Approved"
    if pending := state.rounds.pending:
        if review_obstacles(state):
            return "blocked", "Stalled"
        return "asks", f"With {' and '.join(map(str, pending.awaited))}"
    if ending := state.rounds.refusal_of(state.content_hash):
        return "blocked", ending.kind.capitalize()
    if state.rounds.reopened_by:
        return "blocked", "Reopened"
    return "", "" if state.blockers else "Ready to submit"


@register.filter
def open_to(jobs: list[Job], person: User) -> list[Job]:
    closed = set(Table.objects.closed_to(person).values_list("pk", flat=True))
    return [job for job in jobs if job.table_id not in closed]
