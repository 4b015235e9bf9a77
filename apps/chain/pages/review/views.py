from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from apps.accounts.http import Request
from apps.accounts.models import Role, User
from apps.chain.pages.review import choices
from apps.chain.pages.review.bundle_view import BundleView
from apps.chain.pages.review.comparison import comparisons
from apps.chain.pages.review.forms import PolicyForm
from apps.chain.pages.review.joins import joins_of
from apps.chain.pages.review.typed_text import TEXT_FIELDS, take_kept, typed_in
from apps.core.forms import refusals_on
from apps.reviews import services as reviews
from apps.reviews.models import Policy, Remark
from apps.reviews.rounds import Round, approvals_relying_on
from apps.reviews.rules import REVIEWER_ROLES
from apps.reviews.summary import why_reopened
from apps.sources.models import Table
from apps.workflow.links import review_together_url
from apps.workflow.review_news import unread_news
from apps.workflow.state import TableState, state_of
from apps.workflow.table_warnings import review_obstacles
from seshat_engine.exports.export import signed_artifacts

_Context = dict[str, object]
_Remarks = list[tuple[Remark, str]]  # each with what it is about


@require_safe
def page(request: Request, table_id: str) -> HttpResponse:
    return render_page(request, state_of(table_id))


@require_safe
def one_round(request: Request, table_id: str, submission_id: int) -> HttpResponse:
    state = state_of(table_id)
    return render_page(request, state, round_or_404(state, submission_id))


def policy(request: Request) -> HttpResponse:
    request.user.require(Role.ADMIN, to="set how many reviewers a map needs")
    form = PolicyForm(request.POST or None, initial={"number": Policy.current().reviewers_required})
    if form.is_valid():
        with refusals_on(form):
            reviews.set_required_reviewers(form.cleaned_data["number"], actor=request.user)
            messages.success(request, "Saved. It holds for every map that is submitted from now on.")
            return redirect("review:policy")
    context = {"form": form, "reviewers": User.objects.holding(*REVIEWER_ROLES).count()}
    return render(request, "chain/review/policy.html", context)


def round_or_404(state: TableState, submission_id: int) -> Round:
    for one in state.rounds.all:
        if one.submission.pk == submission_id:
            return one
    raise Http404


def render_page(
    request: Request, state: TableState, shown: Round | None = None, *, status: int = 200, **extra: object
) -> HttpResponse:
    """Renders the given round; else the approved or pending one; else the page that prepares a submission."""
    if shown is None and state.is_profiled:
        shown = state.signed
    typed = typed_in(request)
    if shown:
        template, context = "round", _round_context(state, shown, request.user)
        typed = take_kept(request, shown.submission) | typed
    else:
        template, context = "prepare", _prepare_context(state, request.user) if state.is_profiled else {}
    context |= {
        "state": state,
        "typed": typed,
        "typed_without_a_field": [text for name, text in typed.items() if not context.get(TEXT_FIELDS[name])],
    }
    return render(request, f"chain/review/{template}.html", context | extra, status=status)


def _round_context(state: TableState, shown: Round, person: User) -> _Context:
    rounds, bundle_view = state.rounds, BundleView.of(shown.submission, state.masked)
    objections = {one: reviews.objection_to(one, rounds) for one in shown.seats.values() if shown.is_pending}
    replaceable = [one for one in shown.awaited if shown.is_pending and (one == person or person.holds(Role.ANALYST))]
    earlier, remarks = rounds.before(shown.submission), _remarks(state)
    may_revoke = shown == rounds.standing and person.holds(*REVIEWER_ROLES)
    waits_for = [loose.table_id for loose in rounds.loose_pins(shown)] if shown.is_pending else []
    return {
        "round": shown,
        "bundle_view": bundle_view,
        "joins": joins_of(state, bundle_view),
        "pins": shown.submission.pinned,
        "waits_for": waits_for,
        "reopened": choices.reopened([shown.submission.revision] if shown.is_pending else [], person),
        "why_reopened": why_reopened(rounds) if shown == rounds.standing else "",
        "comparisons": comparisons(earlier, bundle_view),
        "rejections": _rejections(earlier, remarks),
        "remarks": remarks.get(shown.submission.pk, []),
        "topics": choices.topics(bundle_view.source_map),
        "files": signed_artifacts(bundle_view.bundle, shown.clearance() if shown.status == "approved" else None),
        "is_in_force": shown == rounds.in_force,
        "obstacles": review_obstacles(state),
        "news": unread_news(person, [shown]),
        "may_decide": person in objections and not objections[person],
        "may_withdraw": shown.is_pending and person.holds(Role.ANALYST),
        "may_revoke": may_revoke,
        "revoked_too": choices.as_known_to(person, approvals_relying_on(state.table.pk) if may_revoke else []),
        "may_comment": person.holds(Role.ANALYST, *REVIEWER_ROLES),
        "replaceable": replaceable,
        "candidates": choices.candidates([rounds], seated=shown.seats.values()) if replaceable else None,
    }


def _prepare_context(state: TableState, person: User) -> _Context:
    may_submit = state.table.can_be_mapped_by(person)
    bundle_view = None if state.blockers else BundleView.to_submit(state.bundle, state)
    reopened = choices.reopened([state.draft.revision] if bundle_view else [], person)
    waiting = _waiting_for(state, person) if bundle_view else []
    return {
        "joins": joins_of(state, bundle_view) if bundle_view else [],
        "reopened": reopened,
        "waiting_tables": waiting,
        "why_reopened": why_reopened(state.rounds),
        "together_url": review_together_url([state.table.pk, *reopened.names, *waiting]),
        "bundle_view": bundle_view,
        "files": bundle_view.bundle.files if bundle_view else {},
        "comparisons": comparisons(state.rounds.all, bundle_view) if bundle_view else [],
        "rejections": _rejections(state.rounds.all, _remarks(state)),
        "news": unread_news(person, [one for one in state.rounds.all if one.was_refused]),
        "blocker_links": choices.blocker_links(state),
        "may_submit": may_submit,
        "required": Policy.current().reviewers_required,
        "candidates": choices.candidates([state.rounds], submitter=person if may_submit else None),
    }


def _waiting_for(state: TableState, person: User) -> list[str]:
    """The tables that are ready to be submitted, but for this one's approval."""
    others = map(TableState, Table.objects.looking_up([state.table.pk]).open_to(person))
    return [
        one.table.pk for one in others if not (one.signed or one.blockers) and state.table.pk in one.lookup_blockers
    ]


def _rejections(earlier: list[Round], remarks: dict[int, _Remarks]) -> list[tuple[Round, _Remarks, bool]]:
    """The rejected and revoked rounds, each with its comments and whether it is later than the last approval."""
    settled = next((one.submission.pk for one in earlier if one.status == "approved"), 0)
    return [
        (one, remarks.get(one.submission.pk, []), one.submission.pk > settled) for one in earlier if one.was_refused
    ]


def _remarks(state: TableState) -> dict[int, _Remarks]:
    """The table's review comments, by submission id."""
    found: dict[int, _Remarks] = {}
    for remark in Remark.objects.filter(submission__table=state.table).select_related("author"):
        about = remark.column or choices.STEP_TITLES.get(remark.step or 0, "the whole map")
        found.setdefault(remark.submission_id, []).append((remark, about))
    return found
