from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.core.column_window import ColumnWindow
from apps.core.errors import Invalid
from apps.core.forms import refusals_on
from apps.feeds import counted_rows, services
from apps.feeds.actions import ways_to_mend
from apps.feeds.chart import chart_of
from apps.feeds.feed import Feed
from apps.feeds.forms import AcceptFindingsForm, CountedRowsForm, ExpectationForm
from apps.feeds.history import DeliveryHistory
from apps.feeds.lateness import Lateness
from apps.feeds.missing_data import MissingData
from apps.jobs.models import Job
from apps.workflow.row_grid import grid
from apps.workflow.state import TableState, state_of, table_or_404
from seshat_engine.dryrun.joined import plan_for
from seshat_engine.dryrun.rows import column_pairs, rows_at
from seshat_engine.dryrun.unpivoted import mapped_rows

_PER_PAGE = 25
_USUAL_GRACE_DAYS = 3


@require_safe
def deliveries(request: Request, table_id: str) -> HttpResponse:
    return _page(request, table_id)


@require_POST
def accept(request: Request, table_id: str) -> HttpResponse:
    request.user.require(*services.ACCEPTING_ROLES, to="accept unusual data")
    form = AcceptFindingsForm(request.POST)
    if form.is_valid():
        with refusals_on(form):
            services.accept(table_or_404(table_id).pk, **form.cleaned_data, actor=request.user)
            messages.success(request, "Accepted. Later data is judged against this.")
            return redirect("feeds:deliveries", table_id)
    return _page(request, table_id, accepting=form)


@require_POST
def expect(request: Request, table_id: str) -> HttpResponse:
    request.user.require(*services.EXPECTING_ROLES, to="say how often data is expected")
    form = ExpectationForm(request.POST)
    if form.is_valid():
        services.expect(table_or_404(table_id).pk, **form.cleaned_data, actor=request.user)
        return redirect("feeds:deliveries", table_id)
    return _page(request, table_id, expecting=form)


@require_POST
def judge_again(request: Request, table_id: str) -> HttpResponse:
    services.judge_again(table_or_404(table_id).pk, actor=request.user)
    return redirect("feeds:deliveries", table_id)


def _page(
    request: Request,
    table_id: str,
    accepting: AcceptFindingsForm | None = None,
    expecting: ExpectationForm | None = None,
) -> HttpResponse:
    # Read the job first: if it is done by now, its profile is there too.
    profiling = Job.objects.filter(table_id=table_id, kind="profile").last()
    state, person = state_of(table_id), request.user
    feed, lateness, is_live = Feed(state), Lateness(state.table), state.table.archived_at is None
    history = DeliveryHistory(feed, lateness)
    page = Paginator(range(len(history)), _PER_PAGE).get_page(request.GET.get("page"))
    lines = history[(page.number - 1) * _PER_PAGE : page.number * _PER_PAGE]
    is_analyst, objection = is_live and person.holds(Role.ANALYST), services.why_cannot_accept(feed, person)
    shown = lateness.expectation or lateness.recommended
    expected = {"frequency": shown.frequency, "grace_days": shown.grace_days} if shown else {}
    context = {
        "state": state,
        "table": state.table,
        "feed": feed,
        "lateness": lateness,
        "missing": MissingData(state.table),
        "page": page,
        "lines": lines,
        "pages_url": reverse("feeds:deliveries", args=[table_id]),
        "chart": chart_of(feed, lines),
        "headline": feed.latest.verdict.after.headline if feed.latest and feed.latest.verdict else "",
        "profiling": profiling,
        "is_analyst": is_analyst,
        "mends": ways_to_mend(feed) if is_analyst else [],
        "objection": objection,
        "may_accept": is_live and bool(feed.acceptable) and not objection,
        "may_judge": is_live and person.holds(Role.ANALYST, *services.ACCEPTING_ROLES),
        "may_expect": is_live and person.holds(*services.EXPECTING_ROLES),
        "seen": services.seen_mark(feed.acceptable),
        "accepting": accepting or AcceptFindingsForm(),
        "expecting": expecting or ExpectationForm(initial={"grace_days": _USUAL_GRACE_DAYS} | expected),
    }
    return render(request, "feeds/deliveries.html", context)


@require_safe
def rows(request: Request, table_id: str) -> HttpResponse:
    state = state_of(table_id)
    found = _counted_rows(state, CountedRowsForm(request.GET))
    source_map, masked = found.by.source_map, found.masked
    plan, _ = plan_for(found.rows, source_map, masked=masked)
    pairs = column_pairs(plan, mapped_rows(found.rows, source_map.unpivot).positions)
    window, involved = ColumnWindow(pairs, request.GET), [pair for pair in pairs if pair.source in found.columns]
    shown = list(dict.fromkeys([*involved, *window.columns]))
    page = Paginator(range(len(found.positions)), _PER_PAGE).get_page(request.GET.get("page"))
    offset = (page.number - 1) * _PER_PAGE
    result = rows_at(found.rows, source_map, found.positions, masked=masked, limit=_PER_PAGE, offset=offset, only=shown)
    context = {"state": state, "found": found, "page": page, "window": window, "is_masked": bool(masked)}
    return render(request, "feeds/rows.html", context | grid(result, shown, involved))


def _counted_rows(state: TableState, form: CountedRowsForm) -> counted_rows.CountedRows:
    if not form.is_valid():
        raise Invalid("This link names no rows. Open it again from the deliveries.")
    asked = form.cleaned_data
    if asked["finding"]:
        return counted_rows.of_finding(state, asked["finding"])
    if asked["delivery"]:
        return counted_rows.of_delivery(state, asked["delivery"])
    if asked["month"]:
        return counted_rows.of_month(state, asked["month"])
    return counted_rows.added_in(state, asked["added"])
