"""The page that shows what an event is about."""

from django.urls import reverse

from apps.accounts.models import Role, User
from apps.audit.models import Event
from apps.chain.pages.steps.links import step_url
from apps.questions.links import question_url

# By the whole action, or else by its first word, which for a job is its kind.
_TABLE_PAGES = {
    "table.profiled": "profile:overview",
    "table.archived": "housekeeping:table",
    "table.brought_back": "housekeeping:table",
    "table.limited": "housekeeping:table",
    "table.opened": "housekeeping:table",
    "values": "profile:overview",
    "profile": "sources:table",
    "table": "sources:table",
    "snapshot": "sources:table",
    "data": "sources:table",
    "rename": "renames:declare",
    "deliveries": "feeds:deliveries",
    "findings": "feeds:deliveries",
    "judging": "feeds:deliveries",
    "dry_run": "steps:sample",
    "readings": "questions:memo",
    "default": "reuse:start",
    "map": "exports:table",
    "export": "exports:table",
    "repository_check": "exports:table",
    "checkpoint": "builds:overview",
    "test": "builds:overview",
    "tests": "builds:overview",
    "test_proposals": "builds:overview",
    "test_run": "builds:overview",
    "bronze": "builds:overview",
    "drafts": "builds:overview",
    "rehearsal": "builds:overview",
    "reconciliation": "builds:overview",
    "metric": "metrics:list",
    "metric_values": "metrics:list",
    "metric_reconciliation": "metrics:list",
    "purpose": "metrics:list",
    "dashboard": "dashboards:list",
    "change": "changes:overview",
    "source_check": "changes:overview",
    "query_review": "changes:overview",
    "packet": "changes:packets",
}
_TEAM_PAGES = {"connection": "sources:list", "repository": "exports:list", "policy": "exports:list"}


def url_of(event: Event, submission_id: int | None, person: User) -> str:
    """Empty if there is no page that this person may open."""
    kind, _, name = event.subject.partition(":")
    if kind == "table":
        return reverse("review:round", args=[name, submission_id]) if submission_id else _table_url(event, name)
    if kind == "set":
        return reverse("sets:page", args=[name])
    if kind == "person":
        return reverse("accounts:people") if person.holds(Role.ADMIN) else ""
    if event.subject == "team:change-desk":
        return reverse("changes:defaults")
    return reverse(_TEAM_PAGES[kind]) if kind in _TEAM_PAGES else ""


def _table_url(event: Event, table_id: str) -> str:
    topic, details = event.action.partition(".")[0], event.details
    if event.action == "map.revised":
        return f"{reverse('history:revisions', args=[table_id])}#revision-{details['revision']}"
    if event.action == "map.decided":
        return step_url(table_id, int(details["steps"][0]))
    if topic == "question":
        return question_url(table_id, details["question"])
    if topic in ("metric", "segment") and "id" in details:
        return reverse("metrics:definition", args=[table_id, details["id"]])
    return reverse(_TABLE_PAGES.get(event.action) or _TABLE_PAGES.get(topic, "table"), args=[table_id])
