"""The page on which the tables that were submitted together are reviewed."""

from collections.abc import Callable, Iterable
from functools import wraps

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.http import Request
from apps.accounts.models import Role, User
from apps.chain.pages.review import choices
from apps.chain.pages.review.cards import TableCard, overview
from apps.chain.pages.review.post_handlers import leaving_and_taking
from apps.chain.services import review
from apps.core.errors import Forbidden, Invalid, Refused
from apps.reviews import services as reviews
from apps.reviews.models import Sitting
from apps.reviews.rounds import PinFault, Round
from apps.reviews.rules import REVIEWER_ROLES
from apps.sources.models import Table
from apps.workflow.access import CLOSED
from apps.workflow.links import review_together_url
from apps.workflow.state import TableState
from apps.workflow.table_warnings import data_obstacle
from seshat_engine.plurals import counted


@require_safe
def page(request: Request, sitting_id: int) -> HttpResponse:
    return _sitting_page(request, get_object_or_404(Sitting, pk=sitting_id))


def _sitting_page(request: Request, sitting: Sitting, refusal: Refused | None = None) -> HttpResponse:
    person = request.user
    submissions = sitting.submissions.filter(table__in=Table.objects.open_to(person)).select_related("table")
    cards = []
    for submission in submissions:
        state = TableState(submission.table)
        cards.append(
            TableCard(state, submission.bundle, next(r for r in state.rounds.all if r.submission == submission))
        )
    if not cards:
        raise Forbidden(CLOSED)
    waiting = [(card, card.round) for card in cards if card.round and card.round.is_pending]
    mine = [(card, one) for card, one in waiting if person in one.seats.values()]
    mine = [(card, one) for card, one in mine if not reviews.objection_to(person, card.state.rounds)]
    awaited = list(dict.fromkeys(reviewer for _, one in waiting for reviewer in one.awaited))
    replaceable = [one for one in awaited if one == person or person.holds(Role.ANALYST)]
    ended = [card.state.table.pk for card in cards if card.round and card.round.ending]
    comment = request.POST.get("comment", "")
    context = {
        "sitting": sitting,
        "closed_count": sitting.submissions.count() - len(cards),
        "waiting": [one for _, one in waiting],
        "rejectable": [one for _, one in mine],
        "signable": _signable(mine, person),
        "awaited": awaited,
        "replaceable": replaceable,
        "candidates": choices.candidates([card.state.rounds for card, _ in waiting], seated=awaited),
        "is_analyst": person.holds(Role.ANALYST),
        "again_url": review_together_url(ended) if ended else "",
        "refusal": refusal,
        "typed": {"comment": comment},
        "typed_without_a_field": [comment] if comment.strip() and not mine else [],
        **overview(cards, [card for card, _ in waiting], person),
    }
    return render(request, "chain/review/sitting.html", context, status=refusal.status if refusal else 200)


def _signable(mine: Iterable[tuple[TableCard, Round]], person: User) -> list[Round]:
    """The rounds that one press can approve: those that wait for this person, and for no table beyond them."""
    found: list[Round] = []
    signed_ids = set[int]()
    for card, pending in mine:
        loose = card.state.rounds.loose_pins(pending)
        is_free = all(one.fault == PinFault.WAITING and one.pin.other_id in signed_ids for one in loose)
        if person not in pending.awaited:
            signed_ids.add(pending.submission.pk)
        elif is_free and not data_obstacle(card.state, pending):
            signed_ids.add(pending.submission.pk)
            found.append(pending)
    return found


_Action = Callable[[Request, Sitting], str]


def _sitting_action(act: _Action) -> Callable[[Request, int], HttpResponse]:
    """Makes a view of an action that returns a success message. A refusal shows the page, with what was typed."""

    @require_POST
    @wraps(act)
    def view(request: Request, sitting_id: int) -> HttpResponse:
        sitting = get_object_or_404(Sitting, pk=sitting_id)
        try:
            messages.success(request, act(request, sitting))
        except Refused as refusal:
            return _sitting_page(request, sitting, refusal)
        return redirect(sitting)

    return view


@_sitting_action
def approve(request: Request, sitting: Sitting) -> str:
    digests, comment = request.POST.getlist("signed"), request.POST.get("comment", "")
    review.approve_together(sitting, digests=digests, comment=comment, actor=request.user)
    return f"You approved {counted(len(set(digests)), 'table')}."


@_sitting_action
def reject(request: Request, sitting: Sitting) -> str:
    request.user.require(*REVIEWER_ROLES, to="review a map")
    if not (digest := request.POST.get("rejected", "")):
        raise Invalid("Choose the table to reject.")
    review.reject_one(sitting, digest=digest, reason=request.POST.get("comment", ""), actor=request.user)
    return "You rejected the table. The analyst sees your reason."


@_sitting_action
def withdraw(request: Request, sitting: Sitting) -> str:
    review.withdraw_together(sitting, digests=request.POST.getlist("waiting"), actor=request.user)
    return "Withdrawn. You can submit the tables again at any time."


@_sitting_action
def hand_over(request: Request, sitting: Sitting) -> str:
    leaving, taking = leaving_and_taking(request)
    digests = request.POST.getlist("waiting")
    review.hand_over_together(sitting, digests=digests, leaving=leaving, taking=taking, actor=request.user)
    return f"Handed to {taking}."
