from typing import Literal

from ninja import Router, Schema

from apps.accounts.http import Request
from apps.accounts.services import person_named
from apps.chain.services import review
from apps.reviews.services import check_may_submit
from apps.workflow.state import table_or_404

router = Router()


class SubmissionIn(Schema):
    digest: str
    reviewer: str
    further_reviewers: list[str] = []


class Verdict(Schema):
    digest: str
    verdict: Literal["approve", "reject"]
    comment: str = ""


@router.post("/{slug:table_id}/submit")
def submit(request: Request, table_id: str, body: SubmissionIn) -> dict[str, str]:
    check_may_submit(request.user)
    reviewers = [person_named(username) for username in (body.reviewer, *body.further_reviewers)]
    review.submit(table_or_404(table_id).pk, digest=body.digest, reviewers=reviewers, actor=request.user)
    return {}


@router.post("/{slug:table_id}/review")
def give_verdict(request: Request, table_id: str, body: Verdict) -> dict[str, str]:
    table = table_or_404(table_id)
    if body.verdict == "approve":
        review.approve(table.pk, digest=body.digest, comment=body.comment, actor=request.user)
    else:
        review.reject(table.pk, digest=body.digest, reason=body.comment, actor=request.user)
    return {}
