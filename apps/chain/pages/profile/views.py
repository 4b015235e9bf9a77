from collections.abc import Callable

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import render

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.chain.hooks import doubts
from apps.chain.pages.profile.diagram import draw
from apps.core.errors import Conflict
from apps.profiling.services import reveal
from apps.workflow.state import TableState, state_of
from seshat_engine.profile.issues import top_issues
from seshat_engine.profile.model import ColumnProfile, Profile

_TOP_ISSUES, _TOP_KEYS, _PER_PAGE = 5, 3, 50
_ORDERS: dict[str, Callable[[ColumnProfile], str | int]] = {
    "name": lambda column: column.name.casefold(),
    "missing": lambda column: -(column.missing_count or 0),
    "distinct": lambda column: -(column.distinct_values or 0),
}


def overview(request: Request, table_id: str) -> HttpResponse:
    state = state_of(table_id)
    profile, found = state.profile, top_issues(state.profile)
    context = {
        "doubts": doubts(state),
        "issues": found[:_TOP_ISSUES],
        "issue_count": len(found),
        "page": Paginator(_filtered_columns(request, profile), _PER_PAGE).get_page(request.GET.get("page")),
        "people": [one for one in profile.columns if one.pii != "none" or one.name in state.masked],
        "keys": [(key, profile.is_accidental(key)) for key in profile.business_keys[:_TOP_KEYS]],
        "identities": [(one, _rank_of(profile, place)) for place, one in enumerate(profile.identities)],
    }
    return render(request, "chain/profile/overview.html", page_context(state) | context)


def issues(request: Request, table_id: str) -> HttpResponse:
    state = state_of(table_id)
    page = Paginator(top_issues(state.profile), _PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "chain/profile/issues.html", page_context(state) | {"page": page})


def column(request: Request, table_id: str, position: int) -> HttpResponse:
    """A POST reveals a masked column, for this one response."""
    require_may_reveal(request)
    state = state_of(table_id)
    profile = state.profile
    if position >= len(profile.columns):
        raise Http404
    name = profile.columns[position].name
    is_revealed = request.method == "POST" and name in state.masked
    if is_revealed:
        require_same_profile(request, state)
        reveal(state.draft.run, [name], shown="its profile", actor=request.user)
        profile = state.draft.mapped.profile(masked=state.masked - {name})
    shown = profile.columns[position]
    context = {
        "column": shown,
        "position": position,
        "is_revealed": is_revealed,
        "may_reveal": request.user.holds(Role.GOVERNANCE),
        "before": profile.columns[position - 1] if position else None,
        "after": next(iter(profile.columns[position + 1 :]), None),
        "issues": [one for one in top_issues(state.profile) if name in one.columns and one.code != "personal_data"],
        "links": [one for one in profile.dependencies if one.notable and name in (one.determinant, one.dependent)],
        "tallest": max((one.count for one in shown.values.histogram), default=0) if shown.values else 0,
    }
    return render(request, "chain/profile/column.html", page_context(state) | context)


def dependencies(request: Request, table_id: str) -> HttpResponse:
    state = state_of(table_id)
    links = sorted((one for one in state.profile.dependencies if one.notable), key=lambda one: -one.violating_values)
    context = {
        "diagram": draw(state.profile, links),
        "page": Paginator(links, _PER_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "chain/profile/dependencies.html", page_context(state) | context)


def page_context(state: TableState) -> dict[str, object]:
    return {"state": state, "profile": state.profile, "masked": state.masked, "run": state.draft.run}


def require_may_reveal(request: Request) -> None:
    if request.method == "POST":
        request.user.require(Role.GOVERNANCE, to="reveal personal values")


def require_same_profile(request: Request, state: TableState) -> None:
    """Refuses a form from an older profile. Forms name columns by position, which a new profile may change."""
    if request.POST.get("run") != str(state.draft.run.pk):
        raise Conflict("The table was profiled again after you opened this page. Check the column and try again.")


def _filtered_columns(request: Request, profile: Profile) -> list[tuple[int, ColumnProfile]]:
    words = request.GET.get("q", "").casefold().split()
    found = [
        (position, one)
        for position, one in enumerate(profile.columns)
        if all(word in f"{one.name} {one.proposed_type} {one.pii.replace('none', '')}".casefold() for word in words)
    ]
    order = _ORDERS.get(request.GET.get("order", ""))
    return sorted(found, key=lambda pair: order(pair[1])) if order else found


def _rank_of(profile: Profile, place: int) -> int:
    """An identity's index among those over the same columns."""
    return sum(one.columns == profile.identities[place].columns for one in profile.identities[:place])
