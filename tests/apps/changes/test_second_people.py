"""Nobody approves their own work at the desk, and no gap asks them to."""

from pytest_django.asserts import assertContains, assertNotContains

from apps.accounts.models import User
from apps.builds.services import transform_tests
from apps.changes.models import IssuedPacket, PacketVerdict
from seshat_engine.changes.packet import PacketReview
from tests.apps.changes.asking import Visitor, done


def asked_for(kind, visitor):
    return {gap.subject: gap.person for gap in visitor.packet.gaps if gap.kind == kind}


def test_the_approver_cannot_approve_their_own_packet_so_another_issues_one(people):
    ana, oli, dee = people
    oli.fill("people", release_approver=dee.name)
    ana.fill("request", reason="First release.")
    own = done(dee.post("issue")).url
    assertContains(dee.client.post(own, {"verdict": "approved"}), "You issued this packet")
    assert "Have someone else issue one" in dee.inbox[0]
    assertContains(ana.see("overview"), "Issue a packet")
    assert done(dee.post("issue")).url == own != done(ana.post("issue")).url
    assert dee.inbox == ["Ana Example asks for your review of the packet for revision 1."]


def test_a_packet_that_its_issuer_approved_under_the_first_release_says_so(people):
    _, oli, dee = people
    oli.fill("people", release_approver=dee.name)
    url, issued = done(dee.post("issue")).url, IssuedPacket.objects.get()
    given = PacketReview(packet_hash=issued.packet.hash, verdict="approved", by=dee.name, at=issued.created_at)
    PacketVerdict.objects.create(packet=issued, content=given.to_plain(), reviewer=dee.person)
    for page in (oli.client.get(url), oli.see("overview"), oli.see("markdown", issued.pk)):
        assertContains(page, "They issued it themselves")


def test_a_contract_that_its_owner_wrote_is_approved_by_another(team, people):
    ana, oli, dee = people
    dee.edit_contract(owner=dee.name)
    ana.edit_contract(duplicates="exact_copies")
    assertNotContains(dee.see("contract"), "Approve this contract")
    assert [one.sign_contract().status_code for one in (dee, ana)] == [403, 403]
    assert asked_for("contract_unapproved", ana) == {"": Visitor(team.gil, "shop").name}
    done(oli.sign_contract())
    assertContains(ana.see("contract"), f"{oli.name}, in place of {dee.name}")
    assert "contract_unapproved" not in ana.gaps

    ana.edit_contract(deletions="any_time")
    assert asked_for("contract_unapproved", ana) == {"": dee.name}
    assert [one.sign_contract().status_code for one in (oli, dee)] == [403, 302]


def test_a_team_of_two_who_both_wrote_the_contract_is_not_stuck(people):
    ana, _, dee = people
    User.objects.exclude(pk__in=[ana.person.pk, dee.person.pk]).update(is_active=False)
    ana.edit_contract(owner=dee.name)
    dee.edit_contract(duplicates="exact_copies")
    assert asked_for("contract_unapproved", ana) == {"": ana.name}
    assert [one.sign_contract().status_code for one in (dee, ana)] == [403, 302]


def test_a_test_that_the_quality_reviewer_wrote_is_approved_by_another(team, people):
    ana, oli, _ = people
    oli.fill("people", quality_reviewer=ana.name)
    test = transform_tests.from_row(ana.desk.build, 1).model_copy(update={"expected": [{"item": "Nothing"}]})
    transform_tests.add_test("shop", test, row=1, actor=team.ana)
    assert asked_for("test_not_approved", ana) == {"Rehearsal": ana.name, "T1": Visitor(team.gil, "shop").name}
    assertContains(ana.see("signatures"), "You wrote this test")
    approving = {"does": "approve", "name": "T1", "seen": ana.desk.tests[1].fingerprint}
    assert [one.post("signatures", **approving).status_code for one in (ana, oli)] == [403, 302]
    assert "T1" not in asked_for("test_not_approved", ana)


def test_the_author_of_an_explanation_is_not_asked_to_accept_it(team, people):
    ana, oli, dee = people
    oli.fill("people", business_owner=dee.name)
    ana.fill("request", reason="First release.")
    ana.fill("totals", window="all rows", total="1")
    seen = dee.see("signatures").context["seen_of_totals"]
    done(dee.post("signatures", does="explain", text="Never sent.", seen=seen))
    gil = Visitor(team.gil, "shop")
    assert asked_for("reconciliation_pending", ana) == {"": gil.name}
    assert ["accept the explanation" in " ".join(one.inbox) for one in (dee, gil)] == [False, True]


def test_a_repeated_save_is_no_conflict_and_a_real_one_names_no_hash(people):
    ana, oli, _ = people
    send, other = ana.form("request"), oli.form("request")
    assert [send(reason="First release.").status_code for _ in range(2)] == [302, 302]
    assertContains(other(reason="Mine."), "Ana Example saved this on")
