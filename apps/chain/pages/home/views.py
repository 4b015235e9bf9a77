from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.chain.pages.home.forms import TableFilter
from apps.chain.services import removal
from apps.chain.set_members import inbox_of, raw_tables
from apps.jobs.models import Job
from apps.workflow.models import InboxItem, TableStatus
from apps.workflow.state import state_of
from apps.workflow.status import status_of
from seshat_engine.profile.issues import top_issues

_PER_PAGE = 50


@require_safe
def home(request: Request) -> HttpResponse:
    statuses = TableStatus.objects.open_to(request.user).select_related("table__owner").order_by("-updated_at")
    statuses = statuses.with_profile_state()
    form = TableFilter(request.GET)
    found = form.apply(statuses)
    if not (form.cleaned_data["search"] or form.shows_archived):
        found = found.exclude(table__in=raw_tables())
    context = {
        "form": form,
        "page": Paginator(found, _PER_PAGE).get_page(request.GET.get("page")),
        "has_tables": statuses.exists(),
        "archived_count": statuses.exclude(table__archived_at=None).count(),
        "may_add": request.user.holds(Role.ANALYST),
    }
    return render(request, "chain/home/home.html", context)


@require_safe
def table(request: Request, table_id: str) -> HttpResponse:
    state = state_of(table_id)
    context = {
        # Read the job first: if it is done by now, its profile is there too.
        "job": Job.objects.filter(table_id=table_id, kind="profile").last(),
        "state": state,
        "status": status_of(state),
        "may_remove": not state.is_profiled and removal.may_remove(state.table, request.user),
        "is_analyst": request.user.holds(Role.ANALYST),
        "issues": top_issues(state.profile)[:5] if state.is_profiled else [],
    }
    return render(request, "chain/home/table.html", context)


@require_safe
def inbox(request: Request) -> HttpResponse:
    items = inbox_of(request.user).order_by("-kind", "table_id", "id")
    page = Paginator(items, 2 * _PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "chain/home/inbox.html", {"page": page})


@require_POST
def mark_read(request: Request) -> HttpResponse:
    """Only the items that were on the page: news that has come since stays unread."""
    news = InboxItem.objects.of(request.user).filter(kind=InboxItem.Kind.NEWS)
    news.filter(key__in=request.POST.getlist("item")).update(is_read=True)
    return HttpResponse(status=204) if request.htmx else redirect("home:inbox")
