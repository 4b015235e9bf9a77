"""The audit log: whole, by table, and as a file."""

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from apps.accounts.http import Request
from apps.accounts.models import User
from apps.audit.models import Event
from apps.audit.services import exported_lines
from apps.chain.pages.home.events import all_events, line_of, with_context
from apps.chain.pages.home.forms import EventFilter
from apps.chain.set_members import hidden_set_subjects
from apps.core.downloads import download_headers
from apps.workflow.access import hidden_audit_subjects
from apps.workflow.state import state_of


@require_safe
def audit(request: Request) -> HttpResponse:
    events = all_events().exclude(about__in=_hidden_from(request.user))
    context = {"latest": Event.objects.last(), **_page_of(request, events)}
    return render(request, "chain/home/audit.html", context)


@require_safe
def timeline(request: Request, table_id: str) -> HttpResponse:
    state = state_of(table_id)
    events = all_events().filter(subject=state.table.audit_name, about=state.table.audit_name)
    return render(request, "chain/home/timeline.html", {"state": state, **_page_of(request, events)})


@require_safe
def export(request: Request) -> StreamingHttpResponse:
    headers = download_headers("audit-log.jsonl")
    lines = exported_lines(all_events(), withheld=_hidden_from(request.user))
    return StreamingHttpResponse(lines, content_type="application/jsonl", headers=headers)


def _hidden_from(person: User) -> set[str]:
    return hidden_audit_subjects(person) | hidden_set_subjects(person)


def _page_of(request: Request, events: QuerySet[Event]) -> dict[str, object]:
    form = EventFilter(request.GET)
    page = Paginator(form.apply(with_context(events)).reverse(), 100).get_page(request.GET.get("page"))
    return {"form": form, "page": page, "lines": [line_of(event, request.user) for event in page]}
