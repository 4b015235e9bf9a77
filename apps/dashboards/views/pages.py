"""Reading dashboards, and the forms that share a page with one."""

from datetime import date
from io import BytesIO
from uuid import UUID

from django.http import FileResponse, Http404, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import slugify
from django.views.decorators.http import require_http_methods, require_safe

from apps.accounts.http import Request
from apps.core.errors import Conflict, Invalid
from apps.core.forms import refusals_on
from apps.dashboards.board import Board, board_of
from apps.dashboards.csv_file import as_csv
from apps.dashboards.forms import CardForm, DashboardDetailsForm, DatesForm, NameForm
from apps.dashboards.layout import Layout
from apps.dashboards.models import Dashboard
from apps.dashboards.services import dashboards
from apps.dashboards.services.editing import edit_dashboard
from apps.dashboards.services.overview import offers_for_overview
from apps.dashboards.suggestion import dated_metrics
from apps.metrics.services.editing import edit_metrics
from apps.metrics.table_metrics import TableMetrics
from apps.metrics.views.lookup import state_and_metrics

_DOWNLOAD_WAIT_SECONDS = 5
_RECENT_MONTHS = {"Last complete month": 1, "Last 3 complete months": 3, "Last 12 complete months": 12}

_page_with_a_form = require_http_methods(["GET", "HEAD", "POST"])


@_page_with_a_form
def overview(request: Request, table_id: str) -> HttpResponse:
    state, metrics = state_and_metrics(table_id)
    form = NameForm(_posted(request))
    if form.is_valid():
        with refusals_on(form), edit_metrics(table_id) as now:
            return redirect(dashboards.create(now, Layout(**form.cleaned_data), actor=request.user))
    context = {"state": state, "metrics": metrics, "form": form, "dashboards": metrics.table.dashboards.all()}
    if metrics.approved and request.user.holds(*dashboards.EDITING_ROLES):
        offers = offers_for_overview(state, metrics, request.user)
        context |= {"offers": offers, "may_make": bool(offers or dated_metrics(metrics))}
    return render(request, "dashboards/list.html", context)


@require_safe
def published(request: Request, table_id: str, dashboard_id: UUID) -> HttpResponse:
    state, metrics = state_and_metrics(table_id)
    dashboard = _dashboard_or_404(metrics, dashboard_id)
    if dashboard.published is None:
        return redirect(dashboard)
    context = {"state": state, **_shown(request, metrics, dashboard, dashboard.published)}
    return render(request, "dashboards/published.html", context)


@_page_with_a_form
def draft(request: Request, table_id: str, dashboard_id: UUID) -> HttpResponse:
    state, metrics = state_and_metrics(table_id)
    dashboard, is_details_form = _dashboard_or_404(metrics, dashboard_id), "reword" in request.POST
    posted = _posted(request)
    details = DashboardDetailsForm(posted if is_details_form else None, initial=dashboard.draft.to_plain())
    new_card = CardForm(None if is_details_form else posted, metrics) if metrics.approved else None
    if details.is_valid():
        with refusals_on(details), edit_dashboard(table_id, dashboard_id) as (_, locked):
            dashboards.change_details(locked, **details.cleaned_data, actor=request.user)
            return redirect(request.get_full_path())
    if new_card and new_card.is_valid():
        with refusals_on(new_card), edit_dashboard(table_id, dashboard_id) as (now, locked):
            dashboards.add_card(now, locked, new_card.card(), actor=request.user)
            return redirect(request.get_full_path())
    context = {"state": state, "is_draft": True, "details": details, "new_card": new_card}
    return render(request, "dashboards/draft.html", context | _shown(request, metrics, dashboard, dashboard.draft))


@require_safe
def download(request: Request, table_id: str, dashboard_id: UUID, of_draft: bool) -> FileResponse:
    _, metrics = state_and_metrics(table_id)
    dashboard = _dashboard_or_404(metrics, dashboard_id)
    if (layout := dashboard.draft if of_draft else dashboard.published) is None:
        raise Http404
    form = DatesForm(request.GET.dict(), layout)
    if not form.is_valid():
        raise Invalid("These dates cannot be used. Choose them on the dashboard, then download again.")
    board = board_of(metrics, layout, form.dates(), wait_seconds=_DOWNLOAD_WAIT_SECONDS)
    if board.unfinished:
        raise Conflict("The numbers are not all worked out yet. Open the dashboard to see why, then download again.")
    content = as_csv(board.tiles, metrics)
    return FileResponse(BytesIO(content), as_attachment=True, filename=f"{table_id}-{slugify(layout.name)}.csv")


def _posted(request: Request) -> QueryDict | None:
    if request.method != "POST":
        return None
    request.user.require(*dashboards.EDITING_ROLES, to="change a dashboard")
    return request.POST


def _dashboard_or_404(metrics: TableMetrics, dashboard_id: UUID) -> Dashboard:
    return get_object_or_404(metrics.table.dashboards.select_related("published_by"), pk=dashboard_id)


def _shown(request: Request, metrics: TableMetrics, dashboard: Dashboard, layout: Layout) -> dict[str, object]:
    form = DatesForm(request.GET.dict(), layout)
    board = board_of(metrics, layout, form.dates()) if metrics.approved and form.is_valid() else None
    return {
        "metrics": metrics,
        "dashboard": dashboard,
        "layout": layout,
        "dates": form,
        "board": board,
        "recent": _recent(board) if board else [],
        "may_edit": request.user.holds(*dashboards.EDITING_ROLES),
    }


def _recent(board: Board) -> list[tuple[str, date, date]]:
    """Shortcuts to recent months. They count back from the data's end, not from today: an extract may be old."""
    months = board.all_dates.complete_periods if board.all_dates else []
    return [(name, months[-n].start, months[-1].end) for name, n in _RECENT_MONTHS.items() if len(months) >= n]
