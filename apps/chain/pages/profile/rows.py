"""The rows behind a count."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.chain.pages.profile.views import page_context, require_may_reveal, require_same_profile
from apps.core.column_window import ColumnWindow
from apps.core.errors import Conflict, Invalid
from apps.profiling.services import reveal
from apps.profiling.unpivoted import profile_under
from apps.workflow.state import TableState, state_of
from seshat_engine.dryrun.cache import temporary_cache
from seshat_engine.dryrun.unpivoted import mapped_rows
from seshat_engine.errors import InputError
from seshat_engine.maps.document import Unpivot
from seshat_engine.profile.query import RowsKind, RowsQuery
from seshat_engine.profile.rows import SourceRows, rows_behind

_PER_PAGE = 50
_TITLES: dict[RowsKind, str] = {
    "all": "All rows",
    "duplicates": "Rows that have an exact twin, twins together",
    "alike": "Rows that have a twin in all but how they were numbered or loaded, twins together",
    "missing": "Rows where {all} is missing",
    "blank": "Rows where {all} is blank",
    "top_value": "Rows with one of the commonest values of {all}",
    "shape": "Rows with one shape of {all}",
    "bin": "Rows in one range of {all}",
    "placeholder": "Rows where {all} may stand for no value",
    "whitespace": "Rows with hidden whitespace in {all}",
    "case_variants": "Rows with a rarer letter case in {all}",
    "mojibake": "Rows with garbled letters in {all}",
    "leading_zeros": "Rows with leading zeros in {all}",
    "negative": "Rows where {all} is negative",
    "outliers": "Rows where {all} is far outside its usual range",
    "far_dates": "Rows where {all} is years away from the rest",
    "misfits": "Rows where {all} does not fit its type",
    "key_repeats": "Rows that share their {all}, repeats together",
    "key_missing": "Rows with a blank in {all}",
    "dependency": "Rows where one {first} has more than one {last}",
    "near_copy": "Rows where {first} differs from {last}",
    "identity": "Rows where {last} is not what the other amounts give",
    "returns": "Rows that {all} marks as a return",
    "marked_not_negative": "Rows that {all} marks as a return, though they are not negative",
    "negative_not_marked": "Negative rows that {all} does not mark as a return",
}


def rows(request: Request, table_id: str) -> HttpResponse:
    """A POST reveals masked columns, for this one page of rows."""
    require_may_reveal(request)
    state = state_of(table_id)
    query = RowsQuery.from_parameters({"kind": "all"} | request.GET.dict())
    unpivot, counts = state.draft.source_map.unpivot, state.draft.counts
    names, title = list(counts.by_name), ""
    involved = [names[position] for position in query.columns if 0 <= position < len(names)]
    if is_landed := "landed" in request.GET:  # the rows before the unpivot
        counts, involved = state.draft.run.counts, []
        names, query, title = list(counts.by_name), RowsQuery(kind="all"), "The source's rows"
        listed = [counts.positions[name] for name in (unpivot.columns if unpivot else ()) if name in counts.by_name]
        if listed and request.GET["landed"] == "blank":
            query, title = RowsQuery(kind="key_missing", columns=listed), "Source rows with a blank unpivoted cell"
    window = ColumnWindow(names, request.GET)
    shown = [*dict.fromkeys([*involved, *window.columns])]
    maskable = {str(counts.positions[name]): name for name in shown if name in state.masked}
    revealed = {maskable[one] for one in request.POST.getlist("reveal") if one in maskable}
    number = page_number(request)
    if request.method == "POST":
        _reveal(request, state, revealed, f"rows: {query.to_query_string()}&page={number}")
    context: dict[str, object] = {
        "title": title or _title(query, involved),
        "is_landed": is_landed,
        "kind": query.kind,
        "window": window,
        "maskable": maskable,
        "revealed": revealed,
        "may_reveal": request.user.holds(Role.GOVERNANCE),
    }
    # Columns outside the window count as masked, so that they are not read.
    hidden = (state.masked - revealed) | set(names).difference(shown)
    try:
        found = _read(state, None if is_landed else unpivot, query, hidden, number)
    except InputError as error:
        context["problem"] = str(error)
    else:
        context |= {"page": Paginator(range(found.total), _PER_PAGE).get_page(number), **cells_of(found, shown)}
    return render(request, "chain/profile/rows.html", page_context(state) | context)


def _reveal(request: Request, state: TableState, columns: set[str], shown: str) -> None:
    require_same_profile(request, state)
    if not columns:
        raise Invalid("Choose the columns to reveal.")
    reveal(state.draft.run, columns, shown=shown, actor=request.user)


def page_number(request: Request) -> int:
    try:
        return max(int(request.GET.get("page", "")), 1)
    except ValueError:
        return 1


def _read(
    state: TableState, unpivot: Unpivot | None, query: RowsQuery, hidden: frozenset[str], number: int
) -> SourceRows:
    run = state.draft.run
    if run.snapshot is None:
        raise Conflict("This table has no rows yet. Connect its data on its source page.")
    offset = (number - 1) * _PER_PAGE
    with temporary_cache():
        snapshot, counts = mapped_rows(run.snapshot.open(), unpivot), profile_under(run, unpivot).counts
    found = rows_behind(snapshot, counts, query, masked=hidden, limit=_PER_PAGE, offset=offset)
    if found.total and not found.rows:
        raise InputError(f"There are only {found.total:,} such rows. Open the count again from the profile.")
    return found


def _title(query: RowsQuery, names: list[str]) -> str:
    first, last = (names[0], names[-1]) if names else ("", "")
    return _TITLES[query.kind].format(all=" + ".join(names), first=first, last=last)


def cells_of(found: SourceRows, shown: list[str]) -> dict[str, object]:
    """The header and cells of the rows table, in the order of `shown`: the columns behind the count first."""
    positions = [found.columns.index(name) for name in shown]
    classes = ["masked" if name in found.masked else "involved" if name in found.involved else "" for name in shown]
    cells = [(row.number, [*zip((row.cells[one] for one in positions), classes, strict=True)]) for row in found.rows]
    return {"header": [*zip(shown, positions, strict=True)], "rows": cells}
