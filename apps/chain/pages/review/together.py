"""The page on which several tables are submitted together."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.accounts.services import person_named
from apps.chain.pages.review import choices
from apps.chain.pages.review.cards import TableCard, overview
from apps.chain.services import review
from apps.core.errors import Invalid, Refused
from apps.reviews import services as reviews
from apps.reviews.models import Policy
from apps.sources.models import Table
from apps.workflow.access import require_tables_open
from apps.workflow.joint_review import MAX_REVIEWED_TOGETHER, JointSubmission
from apps.workflow.models import Stage, TableStatus
from seshat_engine.plurals import join_names


def page(request: Request) -> HttpResponse:
    """Shows what submitting the tables in the address would sign, and submits them."""
    if request.method != "POST":
        return _submission_page(request)
    reviews.check_may_submit(request.user)
    try:
        reviewers = [person_named(username) for username in request.POST.getlist("reviewer")]
        digest = request.POST.get("digest", "")
        sitting = review.submit_together(_tables_in(request), digest=digest, reviewers=reviewers, actor=request.user)
    except Refused as refusal:
        return _submission_page(request, refusal)
    messages.success(request, f"Signed and sent to {' and '.join(map(str, reviewers))}.")
    return redirect(sitting)


def _tables_in(request: Request) -> list[str]:
    table_ids = list(dict.fromkeys(request.GET.getlist("table")))
    if len(table_ids) > MAX_REVIEWED_TOGETHER:
        raise Invalid(f"Choose at most {MAX_REVIEWED_TOGETHER} tables for one review.")
    require_tables_open(request.user, table_ids)
    if unknown := set(table_ids).difference(Table.objects.filter(pk__in=table_ids).values_list("pk", flat=True)):
        raise Invalid(f"There is no table {join_names(sorted(name[:63] for name in unknown))}. Choose from the list.")
    return table_ids


def _submission_page(request: Request, refusal: Refused | None = None) -> HttpResponse:
    person, joint = request.user, JointSubmission(_tables_in(request))
    status = refusal.status if refusal else 200
    if not joint.table_ids:
        ready = TableStatus.objects.open_to(person).filter(stage__in=[Stage.READY, Stage.REJECTED, Stage.REVOKED])
        ready = ready.filter(table__archived_at=None)
        return render(request, "chain/review/choose.html", {"ready": ready.order_by("table_id")}, status=status)
    waiting = {
        one.rounds.pending.submission.review_url for one in joint.left_out if one.is_profiled and one.rounds.pending
    }
    if len(waiting) == 1 and not (joint.states or refusal):
        return redirect(waiting.pop())
    cards = [] if joint.blockers else [TableCard(one, joint.bundles[one.table.pk]) for one in joint.states]
    may_submit = person.holds(Role.ANALYST)
    all_rounds = [state.rounds for state in joint.states]
    left_out = TableStatus.objects.filter(table__in=[one.table for one in joint.left_out])
    context = {
        "joint": joint,
        "blocked": [
            (one, choices.joint_blocker_links(one, joint.blockers.get(one.table.pk, []))) for one in joint.states
        ],
        "left_out": left_out.with_profile_state().select_related("table").order_by("table_id"),
        "may_submit": may_submit,
        "required": Policy.current().reviewers_required,
        "candidates": choices.candidates(all_rounds, submitter=person if may_submit else None),
        "chosen": request.POST.getlist("reviewer"),
        "refusal": refusal,
        **overview(cards, cards, person),
    }
    return render(request, "chain/review/together.html", context, status=status)
