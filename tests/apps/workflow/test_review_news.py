"""The submitter hears how a review goes, and a review never waits for someone who cannot give it."""

import pytest
from pytest_django.asserts import assertContains, assertNotContains

from apps.accounts.models import User
from apps.chain.services import review
from apps.workflow.models import InboxItem, TableStatus
from apps.workflow.state import state_of
from apps.workflow.tasks import announce
from tests import samples
from tests.apps.chain.review.moves import deliver_again, press, revoke, see, widen
from tests.apps.saved_steps import once
from tests.apps.team import client_of, run_jobs


@pytest.fixture
def submitted(team, sales):
    """The digest that Max sent to Gil. The table is Ana's."""
    once(team.prepare, sales)
    review.submit(sales, digest=state_of(sales).digest, reviewers=[team.gil], actor=team.max)
    return state_of(sales).digest


def inbox(person, kind="news"):
    return [item.text for item in see(person, "home:inbox").context["page"] if item.kind == kind]


def comment(person, text):
    press(person, "review:remark", "sales", state_of("sales").rounds.all[0].submission.pk, text=text)


def give_roles(team, person, *roles, is_active=True):
    press(team.ada, "accounts:person", person.pk, roles=roles, **({"is_active": "on"} if is_active else {}))
    run_jobs()
    person.refresh_from_db()


def stage():
    return TableStatus.objects.get().get_stage_display()


def test_a_rejection_reaches_the_submitter_and_leaves_with_the_next_submission(team, submitted):
    review.reject("sales", digest=submitted, reason="Total will overflow.", actor=team.gil)
    assertContains(see(team.ana, "table", "sales"), "<bdi>Rejected</bdi>")
    team.edit("sales", widen(15))
    [text] = inbox(team.max)
    assert text.startswith("Gil Example rejected revision")
    assert (text.endswith("Total will overflow."), inbox(team.gil), stage()) == (True, [], "Ready to submit")
    team.submit("sales")
    assert inbox(team.max) == []


def test_a_revocation_reaches_the_submitter_though_the_map_has_moved_on(team, submitted, settings, mailoutbox):
    review.approve("sales", digest=submitted, comment="", actor=team.gil)
    team.edit("sales", widen(15))
    team.submit("sales")
    revoke(team, "sales")
    assert inbox(team.max) == inbox(team.ana) != []
    User.objects.filter(username="max").update(email="made-up@example.com")
    settings.EMAIL_HOST = "mail.example.com"
    announce()
    [message] = mailoutbox
    assert (message.subject, "totals" in message.body) == ("Seshat Web: news of your review", False)


def test_a_comment_stays_until_it_is_answered_or_read(team, submitted):
    comment(team.gil, "Why so narrow?")
    assert (len(inbox(team.max)), inbox(team.gil)) == (1, [])
    comment(team.max, "The till stops at 999.")
    assert (inbox(team.max), inbox(team.gil)[0].endswith("stops at 999.")) == ([], True)
    shown = [item.key for item in see(team.gil, "review:page", "sales").context["news"]]
    comment(team.max, "And a second thought.")
    press(team.ana, "home:mark_read", item=shown)
    assert len(inbox(team.gil)) == 2
    press(team.gil, "home:mark_read", item=[*shown, InboxItem.objects.get(kind="review").key])
    comment(team.dee, "Agreed.")
    assert [text.partition(": ")[2] for text in inbox(team.gil)] == ["And a second thought.", "Agreed."]
    assert inbox(team.gil, "review")


@pytest.mark.parametrize(
    ("roles", "is_active", "why"),
    [(["analyst"], True, "holds neither the governance"), (["governance"], False, "has been deactivated")],
)
def test_a_review_stalls_when_its_reviewer_cannot_sign_and_goes_on_with_another(team, submitted, roles, is_active, why):
    give_roles(team, team.gil, *roles, is_active=is_active)
    assert (stage(), InboxItem.objects.filter(kind="review").exists()) == ("Review stalled", False)
    gate = client_of(team.ana).get("/api/v1/tables/sales/gate")
    for page in see(team.ana, "home"), see(team.max, "home:inbox"), see(team.max, "review:page", "sales"), gate:
        assertContains(page, f"Gil Example {why}")
        assertNotContains(page, "Waiting for Gil")
        assertNotContains(page, "With Gil")
        assertNotContains(page, ">waiting<")
    press(team.max, "review:hand_over", "sales", digest=submitted, leaving="gil", taking="oli")
    assert (stage(), inbox(team.max, "stalled"), len(inbox(team.oli, "review"))) == ("In review", [], 1)


def test_it_goes_on_when_the_role_is_back_and_tells_an_analyst_if_the_submitter_is_none(team, submitted):
    give_roles(team, team.gil, "analyst")
    give_roles(team, team.max, "admin")
    assert (len(inbox(team.ana, "stalled")), inbox(team.max, "stalled")) == (1, [])
    give_roles(team, team.gil, "governance")
    assert (stage(), inbox(team.ana, "stalled"), len(inbox(team.gil, "review"))) == ("In review", [], 1)


@pytest.mark.parametrize(("has_signed", "why"), [(False, "has edited this map"), (True, "now counts as an editor")])
def test_a_review_stalls_when_a_revocation_makes_an_editor_of_its_reviewer(team, sales, has_signed, why):
    team.edit(sales, widen(15), actor=team.max)
    team.approve(sales)
    team.edit(sales, widen(16))
    digest = team.submit(sales, team.max, team.oli)
    if has_signed:
        review.approve(sales, digest=digest, comment="", actor=team.max)
    revoke(team, sales)
    assert (stage(), why in inbox(team.ana, "stalled")[0]) == ("Review stalled", True)


def test_a_review_stalls_when_newer_data_opens_a_question(team, submitted):
    lines = samples.shop_sales(300).csv_bytes().splitlines(keepends=True)
    deliver_again(team, "sales", b"".join([*lines, lines[1]]))
    assert (stage(), "A newer profile opened Q" in inbox(team.max, "stalled")[0]) == ("Review stalled", True)


def test_a_review_stalls_when_its_data_is_destroyed(team, submitted, destroy):
    destroy("sales")
    assert (stage(), "rows that are gone" in inbox(team.max, "stalled")[0]) == ("Review stalled", True)


def test_a_table_whose_owner_is_no_analyst_goes_to_those_who_are(team, sales):
    assert inbox(team.max, "draft") == []
    give_roles(team, team.ana, "governance")
    assert (inbox(team.ana, "draft"), len(inbox(team.max, "draft"))) == ([], 1)
