"""The ledger as a fragment, and the rows behind its counts."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import trigger_client_event

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.chain.pages.steps.ledger import Ledger
from apps.chain.services import maps
from apps.core.column_window import ColumnWindow
from apps.workflow.row_grid import grid
from apps.workflow.state import TableState, state_of, table_or_404
from seshat_engine.dryrun.queries import RowQuery
from seshat_engine.dryrun.rows import ColumnPair, RowPage, column_pairs, rows_behind, sample_rows
from seshat_engine.dryrun.value_tables import table_fit
from seshat_engine.maps import rules
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.plan import resolve
from seshat_engine.maps.steps import lookups

_PAGE_ROWS, _PREVIEW_ROWS = 25, 6
_PAGE_VALUES, _PREVIEW_VALUES = 2000, 8
_TITLES = {
    "silver": "Rows that reach silver",
    "dropped": "Rows that the filters drop",
    "key_repeats": "Rows that share a key",
    "key_missing": "Rows with a blank part of the key",
    "missing_date": "Rows with no date for the calendar",
    "filter": "Rows that {} drops",
    "only_this": "Rows that only {} drops",
    "matched": "Rows that the lookup {} matches",
    "unmatched": "Rows for which the lookup {} finds no match",
    "ambiguous": "Rows for which the lookup {} finds several matches",
    "versions": "Rows of which {} keeps only the latest",
    "tied": "Rows that tie for latest in {}",
    "unordered": "Rows that {} cannot put in order",
    "differing": "Rows that disagree on the amount that {} spreads",
    "cast_failures": "Rows where {} does not fit its type",
    "lossy_casts": "Rows where the type of {} loses something",
    "collisions": "Rows where {} really holds its sentinel",
    "nulls": "Rows where {} is NULL",
    "filled": "Rows where {} is filled in",
    "remapped": "Rows where {} is remapped",
    "rounded": "Rows where {} is rounded",
    "unmapped": "Rows that the table of {} does not list",
    "flag": "Rows where {} is true",
    "fan_out": "Rows that give one member several values of {}",
    "unknown_member": "Rows that get the −1 member of {}",
}


@require_safe
def ledger(request: Request, table_id: str) -> HttpResponse:
    state = state_of(table_id)
    now = Ledger(state)
    if now.is_behind and not now.failure and request.GET.get("showing") == ("outage" if now.outage else "progress"):
        return HttpResponse(status=204)  # redrawing the same thing would only take the keyboard's focus away
    response = render(request, "chain/steps/_caught_up.html", {"state": state})
    return response if now.is_behind else trigger_client_event(response, "tried", after="settle")


@require_POST
def try_again(request: Request, table_id: str) -> HttpResponse:
    table, came_from = table_or_404(table_id), request.headers.get("Referer", "")
    maps.queue_dry_run(table.pk, actor=request.user)
    return redirect(came_from if url_has_allowed_host_and_scheme(came_from, {request.get_host()}) else table)


@require_safe
def sample(request: Request, table_id: str) -> HttpResponse:
    state = state_of(table_id)
    snapshot, window = state.rows(), ColumnWindow(_column_pairs(state), request.GET)
    result = sample_rows(snapshot, state.draft.source_map, masked=state.masked, only=window.columns)
    ledger, silver = Ledger(state), {pair.silver for pair in window.columns}
    totals = [total for total in ledger.totals if total.name in silver or not window.is_partial]
    context = {"state": state, "ledger": ledger, "totals": totals, "window": window}
    context |= grid(result, window.columns, []) | {"can_test": _can_test(request, state)}
    return render(request, "chain/steps/sample.html", context)


@require_safe
def rows(request: Request, table_id: str, token: str) -> HttpResponse:
    state, query = state_of(table_id), RowQuery.from_token(token)
    source_map, limit = state.draft.source_map, _PREVIEW_ROWS if request.htmx else _PAGE_ROWS
    snapshot, pairs, names = state.rows(), _column_pairs(state), _involved(query, source_map)
    window, involved = ColumnWindow(pairs, request.GET), [pair for pair in pairs if not names.isdisjoint(pair)]
    shown = list(dict.fromkeys([*involved, *window.columns]))

    def fetch(number: int) -> RowPage:
        offset = (number - 1) * limit
        return rows_behind(snapshot, source_map, query, masked=state.masked, limit=limit, offset=offset, only=shown)

    asked = Paginator(range(state.draft.counts.row_count or 0), limit).get_page(request.GET.get("page")).number
    result = fetch(asked)
    page = Paginator(range(result.total), limit).get_page(asked)
    result = result if page.number == asked else fetch(page.number)
    context = {"state": state, "title": _TITLES[query.kind].format(query.name), "page": page, "window": window}
    context |= grid(result, shown, involved) | {"can_test": _can_test(request, state)}
    return render(request, f"chain/steps/{'_rows' if request.htmx else 'rows'}.html", context)


@require_safe
def value_table(request: Request, table_id: str, token: str) -> HttpResponse:
    """The values that a rollup does not list, and the lines of a rollup or a remap that match nothing."""
    state, name = state_of(table_id), RowQuery.from_token(token).name
    limit = _PREVIEW_VALUES if request.htmx else _PAGE_VALUES
    fit = table_fit(state.rows(), state.draft.source_map, name, masked=state.masked, limit=limit)
    context = {"state": state, "name": name, "fit": fit, "unused": fit.unused[:limit]}
    return render(request, f"chain/steps/{'_value_table' if request.htmx else 'value_table'}.html", context)


def _column_pairs(state: TableState) -> list[ColumnPair]:
    sources = state.draft.counts.positions
    return column_pairs(resolve(state.draft.source_map, sources, masked=state.masked)[0], sources)


def _can_test(request: Request, state: TableState) -> bool:
    """A transform test starts from a row of the approved snapshot, so these must be the same rows."""
    approved = state.rounds.in_force if state.is_cleared and request.user.holds(Role.ANALYST) else None
    return approved is not None and approved.submission.snapshot_id == state.draft.run.snapshot_id


def _involved(query: RowQuery, source_map: SourceMap) -> set[str | None]:
    """The source and silver names that explain why these rows are shown."""
    names: set[str | None] = set()
    if query.kind in ("key_repeats", "key_missing"):
        names.update(source_map.meta.primary_key)
    elif query.kind == "missing_date":
        names.update(column.name_in_rules for column in source_map.date_columns)
    elif query.kind in ("matched", "unmatched", "ambiguous", "filter") and source_map.lookup_named(query.name):
        names.update(rules.LookupRule(lookups.get_lookup(source_map, query.name)).inputs)
        return names | {one.name for one in source_map.taken_through(query.name)}
    elif query.kind in ("filter", "only_this", "dropped", "versions", "tied", "unordered"):
        chosen = [rule for rule in source_map.row_filters if query.name in ("", rule.id)]
        names.update(name for rule in chosen for name in rules.FilterRule(rule).inputs)
    elif derived := source_map.derived_named(query.name):
        names.update(rules.derived_rule(derived).inputs)
    elif query.kind == "fan_out":
        names.update(one.attributes[0] for one in source_map.gold_star.dimensions if query.name in one.attributes)
    return names | {query.name}
