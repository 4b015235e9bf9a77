"""The page of signatures: acknowledgments, test approvals, explanations and reviews."""

from collections.abc import Callable

from django import forms
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from apps.accounts.http import Request
from apps.accounts.models import User
from apps.changes.desk import Desk
from apps.changes.forms import EntryForm, RemarkForm
from apps.changes.people import is_named
from apps.changes.services import signing
from apps.changes.services.editing import edit_desk
from apps.changes.views.page import DeskPage
from apps.core.errors import Invalid
from apps.core.forms import refusals_on
from seshat_engine.changes.handoff import Review
from seshat_engine.changes.validation import ApprovedTest


@require_http_methods(["GET", "HEAD", "POST"])
def index(request: Request, table_id: str) -> HttpResponse:
    page, person, posted = DeskPage(request, table_id), request.user, request.POST
    desk, does = page.desk, posted.get("does")
    facts, subjects = desk.facts, signing.subjects_of(desk, person)
    review = EntryForm(
        Review,
        posted if does == "review" else None,
        choices={"subject": subjects},
        several="subject",
        initial={"subject": subjects} if len(subjects) == 1 else {},
    )
    remark = RemarkForm(posted if does == "explain" else None)
    if request.method == "POST" and _sign(table_id, posted, review, remark, person):
        messages.success(request, "Recorded in your name.")
        return redirect(request.path)
    is_tester = is_named(person, facts.all_answers.people.quality_reviewer)
    approved = {one.name: one.to_plain() for one in facts.all_answers.approved_tests}
    saved_tests = {str(saved): saved for saved in desk.build.tests}
    tests = [
        {
            "test": test,
            "saved": saved_tests.get(test.name),
            "status": status,
            "form": EntryForm(ApprovedTest, initial=approved.get(test.name, {}), prefix=test.name)
            if not desk.second_people.why_cannot_approve_test(test.name, person)
            else None,
            "refusal": desk.second_people.why_cannot_approve_test(test.name, person),
        }
        for test, status in zip(desk.tests, facts.test_statuses, strict=False)
    ]
    consumers = [
        {
            "consumer": one,
            "given": facts.acknowledgment(one),
            "is_yours": is_named(person, one.owner),
            "changes": facts.changes_for(one),
        }
        for one in facts.reached_consumers
    ]
    return page.show(
        "signatures",
        consumers=consumers,
        is_platform_owner=is_named(person, facts.all_answers.people.platform_owner),
        tests=tests,
        review=review if subjects else None,
        reviews=page.packet.part(16),
        summary=page.packet.summary,
        removed=[one for one in facts.test_statuses if one.state == "removed"],
        is_tester=is_tester,
        owed_reviews=[one for one in page.packet.gaps if one.kind == "review_missing"],
        reconciled=facts.evidence.reconciled,
        is_of_totals=facts.evidence.reconciled == desk.against_totals,
        remark=remark,
        seen_of_totals=signing.seen_of_totals(desk),
        why_cannot_accept=desk.second_people.why_cannot_accept(person),
    )


def _sign(table_id: str, posted: QueryDict, review: EntryForm, remark: RemarkForm, actor: User) -> bool:
    name, seen, does = posted.get("name", ""), posted.get("seen", ""), posted.get("does", "")

    def give_reviews(desk: Desk) -> None:
        for typed in review.entries:
            signing.review(desk, typed, seen=seen, actor=actor)

    acts: dict[str, Callable[[Desk], None]] = {
        "acknowledge": lambda desk: signing.acknowledge(desk, name, seen=seen, actor=actor),
        "approve": lambda desk: signing.approve_test(
            desk, name, posted.getlist(f"{name}-areas"), seen=seen, actor=actor
        ),
        "scope": lambda desk: signing.approve_usage(desk, seen=seen, actor=actor),
        "withdraw": lambda desk: signing.withdraw_approval(desk, name, actor=actor),
        "accept": lambda desk: signing.accept_explanation(desk, seen=seen, actor=actor),
        "explain": lambda desk: signing.explain_mismatch(desk, remark.cleaned_data["text"], seen=seen, actor=actor),
        "review": give_reviews,
    }
    if does not in acts:
        raise Invalid("This page is out of date. Reload it and try again.")

    def act() -> bool:
        with edit_desk(table_id) as desk:
            acts[does](desk)
        return True

    typed_in: dict[str, forms.Form] = {"review": review, "explain": remark}
    if (form := typed_in.get(does)) is None:
        return act()
    if form.is_valid():
        with refusals_on(form):
            return act()
    return False
