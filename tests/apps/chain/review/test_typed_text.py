"""Whichever button is pressed on the review page, all that was typed on it is stored or comes back."""

import re

import pytest
from pytest_django.asserts import assertContains, assertNotContains

from apps.reviews.models import Remark
from apps.workflow.state import state_of
from tests.apps.chain.review.moves import press, see, widen

COMMENT = {"about": "column-8", "text": "Why so narrow?"}


def comments():
    return [(remark.column, remark.text) for remark in Remark.objects.all()]


def test_every_field_and_button_belongs_to_one_form(team, ready):
    digest = team.submit(ready, team.max)
    pages = [see(team.max, "review:page", ready)]
    press(team.max, "review:verdict", ready, digest=digest, verdict="approve")
    for page in [*pages, see(team.max, "review:page", ready)]:
        controls = re.findall(r"<(?:textarea|select|button)\b[^>]*>", page.text.partition("<main")[2])
        assert [control for control in controls if 'form="review"' not in control] == []
        assert len(controls) >= 5


@pytest.mark.parametrize("verdict", ["approve", "reject"])
def test_a_verdict_takes_the_typed_comment_along(team, ready, verdict):
    digest = team.submit(ready)
    page = press(team.gil, "review:verdict", ready, digest=digest, verdict=verdict, comment="My reason.", **COMMENT)
    assert comments() == [("Total", "Why so narrow?")]
    assertContains(page, "Why so narrow?")
    assertContains(page, "My reason.")


@pytest.mark.parametrize("route", ["review:hand_over", "review:withdraw"])
def test_a_reason_that_the_button_has_no_use_for_becomes_a_comment(team, ready, route):
    digest = team.submit(ready, team.max)
    press(team.max, route, ready, digest=digest, leaving="max", taking="oli", comment="Half read.", **COMMENT)
    assert comments() == [("Total", "Why so narrow?"), ("", "Half read.")]


def test_a_revocation_takes_the_typed_comment_along(team, approved):
    digest = state_of(approved).digest
    refused = press(team.gil, "review:revoke", approved, digest=digest, reason="", **COMMENT)
    assertContains(refused, "Why so narrow?</textarea>", status_code=422)
    press(team.gil, "review:revoke", approved, digest=digest, reason="Wrong.", **COMMENT)
    assert comments() == [("Total", "Why so narrow?")]


def test_adding_a_comment_leaves_the_reason_in_its_field(team, ready):
    team.submit(ready)
    submission = state_of(ready).rounds.pending.submission
    page = press(team.gil, "review:remark", ready, submission.pk, comment="Half read.", **COMMENT)
    assertContains(page, "Half read.</textarea>")
    assertNotContains(page, "Why so narrow?</textarea>")
    assert comments() == [("Total", "Why so narrow?")]


def test_a_refusal_stores_nothing_and_gives_everything_back(team, ready):
    def refused(status, **fields):
        fields = {"digest": digest, "verdict": "reject", "comment": "My reason.", **COMMENT, **fields}
        page = press(team.gil, "review:verdict", ready, **fields)
        for text in filter(None, (fields["text"], fields["comment"])):
            assertContains(page, f"{text}</textarea>", count=1, status_code=status)
        assert comments() == []

    digest = team.submit(ready)
    refused(422, comment="")
    refused(422, text="x" * 10_001)
    assert state_of(ready).rounds.pending
    team.edit(ready, widen(15))
    refused(409)
