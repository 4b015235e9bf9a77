"""Several tables are submitted together, and reviewed on one page."""

import re

import pytest
from django.urls import reverse

from apps.accounts.models import User
from apps.audit.models import Event
from apps.chain.services import review, tables
from apps.core.errors import Conflict, Invalid
from apps.reviews.models import Approval, Sitting, Submission
from apps.reviews.services import set_required_reviewers
from apps.sources.models import Table
from apps.workflow.joint_review import JointSubmission
from apps.workflow.links import review_together_url
from apps.workflow.models import InboxItem
from apps.workflow.state import state_of
from apps.workflow.tasks import announce
from tests.apps.chain.review.moves import press, see
from tests.apps.chain.review.stores import CHAIN, FILES, cleared, drop_rows, look_up, respell, statuses
from tests.apps.team import client_of

TOGETHER = review_together_url(["takings"])


@pytest.fixture
def sitting(team, mapped_stores):
    return team.submit_together("takings")


def hidden(page, name):
    return re.findall(rf'type="hidden" name="{name}" value="(\w+)"', page.text)


def approve(person, sitting):
    signed = hidden(see(person, "review:sitting", sitting.pk), "signed")
    return press(person, "review:approve_sitting", sitting.pk, signed=signed, comment="Read.")


def to_review(person):
    return list(InboxItem.objects.of(person).filter(kind="review"))


def digest_of(table_id):
    return state_of(table_id).digest


def test_a_table_and_all_that_it_reaches_are_signed_with_one_press_each(team, mapped_stores, mailoutbox, settings):
    settings.EMAIL_HOST = "mail.example.com"
    User.objects.filter(username="gil").update(email="made-up@example.com")
    ana = client_of(team.ana)
    prepared = ana.get(TOGETHER)
    form = {"digest": hidden(prepared, "digest"), "reviewer": "gil"}
    assert "Signed and sent to Gil" in ana.post(TOGETHER, form, follow=True).text
    assert ana.post(TOGETHER, form).status_code == 409
    sitting = Sitting.objects.get()
    assert ana.get(TOGETHER).url == sitting.get_absolute_url()
    assert all(digest in prepared.text for digest in sitting.digests)
    regions, stores, takings = sitting.submissions.all()
    assert [pin.other for pin in takings.pinned] == [regions, stores]
    assert [pin.digest for pin in takings.bundle.open().lookups] == [regions.digest, stores.digest]

    assert [item.url for item in to_review(team.gil)] == [sitting.get_absolute_url()]
    announce()
    [mail] = mailoutbox
    assert mail.body.count("/review/") == 1

    page = see(team.gil, "review:sitting", sitting.pk)
    assert page.text.index("Joins and their effect") < page.text.index('id="table-takings"')
    join = page.context["joins"][0]
    assert (join.effect.matched, join.effect.unmatched, join.sums) == (32, 4, [("amount", 512, 82)])
    assert "S8" in client_of(team.gil).get(join.unmatched_url).text
    assert "You approved 3 tables" in approve(team.gil, sitting).text
    assert cleared() == CHAIN
    signed = [(event.subject, event.details["digest"]) for event in Event.objects.filter(action="map.approved")]
    assert signed == [(f"table:{one.table_id}", one.digest) for one in (regions, stores, takings)]
    assert not to_review(team.gil)
    assert "There is nothing to submit" in ana.get(TOGETHER).text
    assert [state.table.pk for state in JointSubmission(["takings", "refunds"]).states] == ["refunds"]


@pytest.mark.lengthy
def test_a_page_that_has_gone_stale_signs_nothing(team, mapped_stores):
    seen = JointSubmission(["takings"]).digest
    team.edit("regions", respell("currency", "PEN", "USD"))
    team.answer_all("regions")
    with pytest.raises(Conflict, match="changed after you opened"):
        review.submit_together(["takings"], digest=seen, reviewers=[team.gil], actor=team.ana)
    assert not Submission.objects.exists()

    sitting = team.submit_together("takings")
    team.edit("takings", drop_rows("store_id", "S1"))
    page = press(team.gil, "review:approve_sitting", sitting.pk, signed=sitting.digests, comment="All read.")
    assert page.status_code == 409
    assert "takings was decided, withdrawn or changed" in page.text
    assert "All read." in page.text
    for digests in [], [*sitting.digests[:1], "0" * 64]:
        assert press(team.gil, "review:approve_sitting", sitting.pk, signed=digests).status_code == 409
    assert not Approval.objects.exists()
    assert len(to_review(team.gil)) == 1
    assert "You approved 2 tables" in approve(team.gil, sitting).text


@pytest.mark.lengthy
def test_if_one_table_cannot_be_signed_none_is(team, sitting, destroy):
    destroy("takings")
    with pytest.raises(Conflict, match="takings: Data destroyed"):
        review.approve_together(sitting, digests=sitting.digests, comment="", actor=team.gil)
    assert not Approval.objects.exists()


def test_a_table_is_not_approved_before_what_it_looks_up(team, sitting):
    page = see(team.gil, "review:page", "takings").text
    assert "Approve it with the tables that it looks up" in page
    assert page.index("Joins and their effect") < page.index("Personal data kept")
    with pytest.raises(Conflict, match="It looks up regions, which is still waiting for review"):
        review.approve("takings", digest=digest_of("takings"), comment="", actor=team.gil)


@pytest.mark.lengthy
def test_a_table_s_own_review_offers_to_take_along_those_that_wait_for_it(team, mapped_stores):
    page = see(team.ana, "review:page", "regions").text
    assert "Waiting for this map's approval: refunds, stores, takings." in page
    assert "/review/?table=regions&amp;table=refunds" in page


@pytest.mark.lengthy
def test_rejecting_one_table_withdraws_those_that_look_it_up(team, sitting):
    def reject(**fields):
        return press(team.gil, "review:reject_in_sitting", sitting.pk, **fields)

    assert "Choose the table to reject" in reject(comment="No.").text
    assert "Say why you reject" in reject(rejected=digest_of("stores")).text
    reject(rejected=digest_of("stores"), comment="Kiosks are not stores.")
    assert statuses(sitting) == {"regions": "pending", "stores": "rejected", "takings": "overtaken"}
    assert "Submit again" in see(team.ana, "review:sitting", sitting.pk).text

    page = client_of(team.ana).get(TOGETHER).text
    assert "Kiosks are not stores." in page
    assert "That round is withdrawn, and the table goes again" in page
    again = team.submit_together("takings")
    assert statuses(sitting)["regions"] == "withdrawn"
    assert [item.url for item in to_review(team.gil)] == [again.get_absolute_url()]
    approve(team.gil, again)
    assert cleared() == CHAIN


@pytest.mark.lengthy
def test_a_sitting_does_not_take_tables_away_from_another(team, sitting):
    with pytest.raises(Conflict, match=r"regions: The map is not ready\. It is waiting for Gil"):
        team.submit_together("refunds")
    assert sitting.get_absolute_url() in client_of(team.ana).get(review_together_url(["refunds"])).text
    assert set(statuses(sitting).values()) == {"pending"}
    assert list(statuses(team.submit_together("takings", "refunds"))) == [*FILES]


@pytest.mark.lengthy
def test_a_change_is_signed_together_with_the_tables_that_it_would_reopen(team, approved_stores):
    team.edit("stores", drop_rows("format", "Kiosk"))
    team.answer_all("stores")
    team.answer_all("takings")
    sitting = team.submit_together("takings")
    assert list(statuses(sitting)) == ["stores", "takings"]
    assert see(team.gil, "review:sitting", sitting.pk).context["reopened"].names == ["refunds"]
    approve(team.gil, sitting)
    assert cleared() == CHAIN


@pytest.mark.lengthy
def test_every_rule_on_reviewers_holds_for_each_table(team, mapped_stores):
    team.edit("stores", respell("parking", "Street", "Kerb"), actor=team.max)
    team.answer_all("stores")
    with pytest.raises(Invalid, match=r"stores: Max .* has edited this map"):
        team.submit_together("takings", reviewers=[team.max])
    assert not Submission.objects.exists()
    assert team.max not in client_of(team.ana).get(TOGETHER).context["candidates"].eligible

    set_required_reviewers(2, actor=team.ada)
    sitting = team.submit_together("takings", reviewers=[team.gil, team.oli])
    assert press(team.dee, "review:approve_sitting", sitting.pk, signed=sitting.digests).status_code == 403
    approve(team.gil, sitting)
    assert (cleared(), to_review(team.gil), len(to_review(team.oli))) == ([], [], 1)
    with pytest.raises(Conflict, match="still waiting for review"):
        review.approve("takings", digest=digest_of("takings"), comment="", actor=team.oli)

    def hand_over(leaving, taking):
        return press(
            team.ana, "review:hand_over_sitting", sitting.pk, waiting=sitting.digests, leaving=leaving, taking=taking
        )

    assert "stores: Max" in hand_over("oli", "max").text
    assert "None of these tables is waiting for Gil" in hand_over("gil", "dee").text
    hand_over("oli", "dee")
    approve(team.dee, sitting)
    assert cleared() == CHAIN


def test_an_analyst_withdraws_all_that_waits(team, sitting):
    press(team.ana, "review:withdraw_sitting", sitting.pk, waiting=sitting.digests)
    assert set(statuses(sitting).values()) == {"withdrawn"}
    assert not to_review(team.gil)


@pytest.mark.lengthy
def test_the_page_says_what_keeps_each_table_back(team, mapped_stores):
    ana = client_of(team.ana)
    assert 'value="refunds"' in ana.get(reverse("review:together")).text
    assert "There is no table nowhere" in ana.get(review_together_url(["nowhere"])).text
    assert ana.get(review_together_url(f"t{n}" for n in range(101))).status_code == 422

    Table.objects.create(id="unread", owner=team.ana)
    tables.add_scaffold("planned", ["store_id"], actor=team.ana)
    team.edit("regions", look_up("stores", "region_id"))
    page = ana.get(review_together_url(["takings", "planned", "unread"])).text
    assert all(cause in page for cause in ("tables need each other", "has no data yet", "has not been profiled yet"))
    assert "Sign and submit" not in page
    reply = ana.post(TOGETHER, {"digest": "", "reviewer": "gil"})
    assert (reply.status_code, Submission.objects.count()) == (409, 0)
