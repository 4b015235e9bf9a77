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
from apps.dashboards.download import as_csv
from apps.dashboards.forms import CardForm, DatesForm, NameForm, WordingForm
from apps.dashboards.layout import Layout
from apps.dashboards.models import Dashboard
from apps.dashboards.services import dashboards
from apps.dashboards.services.editing import edit_dashboard
from apps.dashboards.services.overview import offers_for_overview
from apps.dashboards.suggestion import dated_metrics
from apps.metrics.services.editing import edit_metrics
from apps.metrics.table_metrics import TableMetrics
from apps.metrics.views.lookup import open_book

_DOWNLOAD_PATIENCE_SECONDS = 5
_RECENT_MONTHS = {"Last complete month": 1, "Last 3 complete months": 3, "Last 12 complete months": 12}

_page_with_a_form = require_http_methods(["GET", "HEAD", "POST"])


@_page_with_a_form
def overview(request: Request, table_id: str) -> HttpResponse:
    state, book = open_book(table_id)
    form = NameForm(_posted(request))
    if form.is_valid():
        with refusals_on(form), edit_metrics(table_id) as now:
            return redirect(dashboards.create(now, Layout(**form.cleaned_data), actor=request.user))
    context = {"state": state, "book": book, "form": form, "dashboards": book.table.dashboards.all()}
    if book.approved and request.user.holds(*dashboards.EDITING_ROLES):
        offers = offers_for_overview(state, book, request.user)
        context |= {"offers": offers, "may_make": bool(offers or dated_metrics(book))}
    return render(request, "dashboards/list.html", context)


@require_safe
def published(request: Request, table_id: str, dashboard_id: UUID) -> HttpResponse:
    state, book = open_book(table_id)
    dashboard = _dashboard_or_404(book, dashboard_id)
    if dashboard.published is None:
        return redirect(dashboard)
    context = {"state": state, **_shown(request, book, dashboard, dashboard.published)}
    return render(request, "dashboards/published.html", context)


@_page_with_a_form
def draft(request: Request, table_id: str, dashboard_id: UUID) -> HttpResponse:
    state, book = open_book(table_id)
    dashboard, is_rewording = _dashboard_or_404(book, dashboard_id), "reword" in request.POST
    posted = _posted(request)
    wording = WordingForm(posted if is_rewording else None, initial=dashboard.draft.to_plain())
    new_card = CardForm(None if is_rewording else posted, book) if book.approved else None
    if wording.is_valid():
        with refusals_on(wording), edit_dashboard(table_id, dashboard_id) as (_, locked):
            dashboards.reword(locked, **wording.cleaned_data, actor=request.user)
            return redirect(request.get_full_path())
    if new_card and new_card.is_valid():
        with refusals_on(new_card), edit_dashboard(table_id, dashboard_id) as (now, locked):
            dashboards.add_card(now, locked, new_card.card(), actor=request.user)
            return redirect(request.get_full_path())
    context = {"state": state, "is_draft": True, "wording": wording, "new_card": new_card}
    return render(request, "dashboards/draft.html", context | _shown(request, book, dashboard, dashboard.draft))


@require_safe
def download(request: Request, table_id: str, dashboard_id: UUID, of_draft: bool) -> FileResponse:
    _, book = open_book(table_id)
    dashboard = _dashboard_or_404(book, dashboard_id)
    if (layout := dashboard.draft if of_draft else dashboard.published) is None:
        raise Http404
    form = DatesForm(request.GET.dict(), layout)
    if not form.is_valid():
        raise Invalid("These dates cannot be used. Choose them on the dashboard, then download again.")
    board = board_of(book, layout, form.dates(), patience=_DOWNLOAD_PATIENCE_SECONDS)
    if board.unfinished:
        raise Conflict("The numbers are not all worked out yet. Open the dashboard to see why, then download again.")
    content = as_csv(board.tiles, book.basis)
    return FileResponse(BytesIO(content), as_attachment=True, filename=f"{table_id}-{slugify(layout.name)}.csv")


def _posted(request: Request) -> QueryDict | None:
    if request.method != "POST":
        return None
    request.user.require(*dashboards.EDITING_ROLES, to="change a dashboard")
    return request.POST


def _dashboard_or_404(book: TableMetrics, dashboard_id: UUID) -> Dashboard:
    return get_object_or_404(book.table.dashboards.select_related("published_by"), pk=dashboard_id)


def _shown(request: Request, book: TableMetrics, dashboard: Dashboard, layout: Layout) -> dict[str, object]:
    form = DatesForm(request.GET.dict(), layout)
    board = board_of(book, layout, form.dates()) if book.approved and form.is_valid() else None
    return {
        "book": book,
        "dashboard": dashboard,
        "layout": layout,
        "dates": form,
        "board": board,
        "recent": _recent(board) if board else [],
        "may_edit": request.user.holds(*dashboards.EDITING_ROLES),
    }


def _recent(board: Board) -> list[tuple[str, date, date]]:
    """Shortcuts to recent months. They count back from the data's end, not from today: an extract may be old."""
    months = board.whole.complete_periods if board.whole else []
    return [(name, months[-n].start, months[-1].end) for name, n in _RECENT_MONTHS.items() if len(months) >= n]
