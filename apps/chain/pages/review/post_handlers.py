"""POST handlers of the review page. A refusal renders the page as it is now, with what was typed."""

from collections.abc import Callable
from functools import wraps

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from apps.accounts.http import Request
from apps.accounts.models import Role, User
from apps.accounts.services import person_named
from apps.chain.pages.review import choices
from apps.chain.pages.review.typed_text import keep_for_next_page, typed_in
from apps.chain.pages.review.views import render_page, round_or_404
from apps.chain.services import review
from apps.core.errors import Invalid, Refused
from apps.reviews import services as reviews
from apps.reviews.models import Submission
from apps.reviews.rules import REVIEWER_ROLES
from apps.workflow.state import state_of, table_or_404
from seshat_engine.maps.document import SourceMap

_Action = Callable[[Request, str, str], str]
_View = Callable[[Request, str], HttpResponse]


def _review_action(uses: str = "") -> Callable[[_Action], _View]:
    """Makes a view of an action, which takes the table's id and the digest shown, and returns a success message.

    Any typed text but the field that it `uses` is added to the round's comments.
    """

    def decorate(act: _Action) -> _View:
        @require_POST
        @wraps(act)
        def view(request: Request, table_id: str) -> HttpResponse:
            table = table_or_404(table_id)
            try:
                with transaction.atomic():
                    message = act(request, table.pk, request.POST.get("digest", ""))
                    if _add_comments(request, table.pk, typed_in(request, besides=uses)):
                        message += " What you had typed is among the round's comments."
            except Refused as refusal:
                state = state_of(table.pk)
                shown = state.rounds.standing if "reason" in request.POST else None  # where the form to revoke is
                chosen = request.POST.getlist("reviewer")
                return render_page(request, state, shown, status=refusal.status, refusal=refusal, chosen=chosen)
            messages.success(request, message)
            return redirect("review:page", table.pk)

        return view

    return decorate


def _add_comments(request: Request, table_id: str, typed: dict[str, str]) -> bool:
    if not typed:
        return False
    # The action has just accepted this digest, so its round is the latest one with it.
    submission = Submission.objects.filter(table=table_id, digest=request.POST["digest"]).latest("id")
    for name, text in typed.items():
        _add_comment(request, submission, text, about=request.POST.get("about", "") if name == "text" else "map")
    return True


def _add_comment(request: Request, submission: Submission, text: str, *, about: str) -> None:
    topics = choices.topics(SourceMap.model_validate(submission.bundle.open().map))
    topic = topics.get(about, topics["map"])
    review.remark(submission, step=topic.step, column=topic.column, text=text, actor=request.user)


@_review_action()
def submit(request: Request, table_id: str, digest: str) -> str:
    reviews.check_may_submit(request.user)
    reviewers = [person_named(username) for username in request.POST.getlist("reviewer")]
    review.submit(table_id, digest=digest, reviewers=reviewers, actor=request.user)
    return f"Signed and sent to {' and '.join(map(str, reviewers))}."


@_review_action()
def withdraw(request: Request, table_id: str, digest: str) -> str:
    review.withdraw(table_id, digest=digest, actor=request.user)
    return "Withdrawn. You can submit the map again at any time."


@_review_action()
def hand_over(request: Request, table_id: str, digest: str) -> str:
    leaving, taking = leaving_and_taking(request)
    review.hand_over(table_id, digest=digest, leaving=leaving, taking=taking, actor=request.user)
    return f"Handed to {taking}."


def leaving_and_taking(request: Request) -> tuple[User, User]:
    request.user.require(Role.ANALYST, *REVIEWER_ROLES, to="hand a review to someone else")
    # Not `person_named`: a reviewer who has been deactivated is the likeliest one to be replaced.
    leaving = next((one for one in User.objects.all() if one.username == request.POST.get("leaving")), None)
    if leaving is None:
        raise Invalid("Choose the reviewer to replace.")
    return leaving, person_named(request.POST.get("taking", ""))


@_review_action(uses="comment")
def verdict(request: Request, table_id: str, digest: str) -> str:
    comment = request.POST.get("comment", "")
    if request.POST.get("verdict") == "approve":
        review.approve(table_id, digest=digest, comment=comment, actor=request.user)
        return "You approved this revision."
    request.user.require(*REVIEWER_ROLES, to="review a map")
    if request.POST.get("verdict") != "reject":
        raise Invalid("Choose Approve or Reject.")
    review.reject(table_id, digest=digest, reason=comment, actor=request.user)
    return "You rejected this revision. The analyst sees your reason and your comments."


@_review_action(uses="reason")
def revoke(request: Request, table_id: str, digest: str) -> str:
    review.revoke(table_id, digest=digest, reason=request.POST.get("reason", ""), actor=request.user)
    return "The approval is revoked, and the gate is open."


@require_POST
def remark(request: Request, table_id: str, submission_id: int) -> HttpResponse:
    state = state_of(table_id)
    shown = round_or_404(state, submission_id)
    try:
        _add_comment(request, shown.submission, request.POST.get("text", ""), about=request.POST.get("about", ""))
    except Refused as refusal:
        status = 200 if request.htmx else refusal.status  # htmx swaps in only a 2xx response
        return render_page(request, state, shown, status=status, remark_refusal=refusal)
    if not request.htmx:  # htmx redraws only the comments
        keep_for_next_page(request, shown.submission, typed_in(request, besides="text"))
    return redirect(reverse("review:round", args=[table_id, submission_id]) + "#comments")
