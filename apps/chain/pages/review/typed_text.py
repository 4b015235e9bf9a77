"""The review page is one form, so every button sends all that was typed on it."""

from collections.abc import Mapping

from apps.accounts.http import Request
from apps.reviews.models import Submission

# A comment, the reason for a verdict and the reason for a revocation, each with the page's flag that shows its field.
TEXT_FIELDS = {"text": "may_comment", "comment": "may_decide", "reason": "may_revoke"}


def typed_in(request: Request, *, besides: str = "") -> dict[str, str]:
    return {name: text for name in TEXT_FIELDS if name != besides and (text := request.POST.get(name, "")).strip()}


def keep_for_next_page(request: Request, submission: Submission, typed: Mapping[str, str]) -> None:
    if typed:
        request.session[_key(submission)] = dict(typed)


def take_kept(request: Request, submission: Submission) -> dict[str, str]:
    return dict(request.session.pop(_key(submission), {}))


def _key(submission: Submission) -> str:
    return f"typed_on_round_{submission.pk}"
