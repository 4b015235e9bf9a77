"""The gate of a table that looks up others."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.audit.models import Event
from apps.builds.build import build_of
from apps.chain.services import review
from apps.core.errors import Conflict, Gone
from apps.exports.services import exporting
from apps.exports.services.repositories import repository_named
from apps.reviews.models import PinnedTable
from apps.workflow.models import InboxItem, TableStatus
from apps.workflow.state import state_of
from tests.apps.chain.review.moves import deliver_again, gate_in, git, press, revoke, see
from tests.apps.chain.review.stores import (
    FILES,
    approve_as_it_is,
    change_and_approve,
    cleared,
    drop_rows,
    keep_all_rows,
    look_up,
    look_up_nothing,
    respell,
)
from tests.apps.team import client_of, run_jobs

pytestmark = pytest.mark.lengthy
ALL = [*FILES]


def gate(team, table_id):
    return client_of(team.ana).get(f"/api/v1/tables/{table_id}/gate").json()


def approve_pending(team, table_id):
    review.approve(table_id, digest=state_of(table_id).digest, comment="", actor=team.gil)


def test_a_table_is_submitted_alone_only_on_approved_lookups(team, mapped_stores):
    def refusal():
        body = {"digest": gate(team, "takings")["digest"], "reviewer": "gil"}
        reply = client_of(team.ana).post("/api/v1/tables/takings/submit", body, content_type="application/json")
        assert reply.status_code == 409
        return reply.text

    assert "It looks up regions, which has no approval in force. Have regions approved first" in refusal()
    assert TableStatus.objects.get(pk="takings").next_url == "/review/?table=takings"
    assert "Submit them together" in see(team.ana, "review:page", "takings").text
    approve_as_it_is(team, "regions")
    team.submit("stores")
    assert "It looks up stores, which is waiting for review" in refusal()
    assert [(one["table"], one["approved"]) for one in gate(team, "takings")["lookups"]] == [
        ("regions", True),
        ("stores", False),
    ]
    approve_pending(team, "stores")
    team.edit("stores", drop_rows("format", "Kiosk"))
    assert "stores, which has been edited since its approval, in rules that this map relies on" in refusal()

    team.edit("stores", keep_all_rows)
    team.edit("stores", respell("parking", "Street", "Kerb"))
    approve_as_it_is(team, "takings")
    signed = {table_id: state_of(table_id).rounds.in_force.submission for table_id in ("regions", "stores", "takings")}
    pinned = [(one, signed[one].digest) for one in ("regions", "stores")]
    assert [(pin.table, pin.digest) for pin in signed["takings"].bundle.open().lookups] == pinned
    assert [(one["table"], one["digest"]) for one in gate(team, "takings")["lookups"]] == pinned


def test_only_an_approval_that_moves_a_pin_closes_the_gate(team, approved_stores):
    deliver_again(team, "stores", FILES["stores"] + b"S8,RA,Hall,Street\n")
    change_and_approve(team, "stores", respell("parking", "Street", "Kerb"))
    assert cleared() == ALL
    team.edit("stores", drop_rows("format", "Kiosk"))
    assert cleared() == ["regions", "takings", "refunds"]

    team.answer_all("stores")
    assert "Approving this reopens" in see(team.ana, "review:page", "stores").text
    team.submit("stores")
    assert see(team.gil, "review:page", "stores").context["reopened"].names == ["refunds", "takings"]
    approve_pending(team, "stores")
    assert cleared() == ["regions", "stores"]
    with pytest.raises(Conflict, match="No approval is in force"):
        build_of(state_of("takings"))

    why = (
        "Reopened: It looks up stores, which has since been approved with changes to the rules that this map relies on."
    )
    assert why in gate(team, "takings")["blockers"][0]["message"]
    for page in "table", "review:page":
        assert why in see(team.ana, page, "takings").text
    items = InboxItem.objects.of(team.ana).filter(table="takings")
    assert {item.kind for item in items if why in item.text} == {"news", "draft"}
    assert Event.objects.get(action="approval.reopened", subject="table:takings").details["changed"] == ["stores"]

    approve_as_it_is(team, "takings")
    assert cleared() == ["regions", "stores", "takings"]
    change_and_approve(team, "stores", keep_all_rows)
    assert cleared() == ["regions", "stores", "refunds"]
    assert Event.objects.get(action="approval.back_in_force").subject == "table:refunds"


def test_a_table_waits_while_one_that_it_looks_up_is_reopened(team, approved_stores):
    """`refunds` takes nothing that comes from `regions`, but it cannot be built without `stores`."""
    team.edit("refunds", drop_rows("store_id", "S1"))
    team.answer_all("refunds")
    team.submit("refunds")
    change_and_approve(team, "regions", drop_rows("climate", "Wet"))
    assert cleared() == ["regions"]
    assert "stores, which was reopened by a table that it looks up" in TableStatus.objects.get(pk="refunds").blocker
    with pytest.raises(Conflict, match="can be approved only once that is"):
        approve_pending(team, "refunds")
    approve_as_it_is(team, "stores")
    assert state_of("refunds").rounds.in_force
    approve_pending(team, "refunds")
    assert cleared() == ["regions", "stores", "refunds"]


@pytest.mark.parametrize(
    ("happening", "reason"),
    [
        (lambda team: change_and_approve(team, "stores", drop_rows("format", "Kiosk")), "has since been approved"),
        (lambda team: revoke(team, "regions"), "regions, which had its approval revoked"),
    ],
)
def test_a_submission_whose_pins_have_moved_cannot_be_signed(team, mapped_stores, happening, reason):
    team.approve_together("stores")
    digest = team.submit("takings")
    happening(team)
    with pytest.raises(Conflict, match="Nothing is waiting"):
        review.approve("takings", digest=digest, comment="", actor=team.gil)
    assert reason in see(team.ana, "review:page", "takings").text
    assert not InboxItem.objects.of(team.gil).filter(kind="review")


def test_a_revocation_reaches_all_that_rely_on_it_for_good(team, approved_stores):
    local = repository_named("local")
    for table_id in ALL:
        exporting.request_export(table_id, local, actor=team.ana)
        run_jobs()
    assert {gate_in(local, table_id=table_id) for table_id in ALL} == {"CLEARED"}
    assert see(team.gil, "review:page", "regions").context["revoked_too"].names == sorted(ALL[1:])
    revoke(team, "regions", "The climates are made up.")
    run_jobs()
    assert cleared() == []
    reason = "It relies on regions, whose approval was revoked: The climates are made up."
    for table_id in ALL[1:]:
        assert Event.objects.get(action="map.revoked", subject=f"table:{table_id}").details["reason"] == reason
        assert gate_in(local, table_id=table_id) == "OPEN"
        assert git(local.url, "grep", "-l", reason, "main", "--", f"mappings/{table_id}")
    approve_as_it_is(team, "regions")
    assert cleared() == ["regions"]
    team.approve_together("takings", "refunds")
    assert cleared() == ALL


def test_a_revocation_spares_a_table_that_no_longer_looks_it_up(team, approved_stores):
    change_and_approve(team, "refunds", look_up_nothing)
    revoke(team, "stores")
    assert cleared() == ["regions", "refunds"]


def test_a_reopened_approval_can_be_revoked_so_that_it_never_returns(team, approved_stores):
    signed = state_of("takings").rounds.in_force.submission
    change_and_approve(team, "stores", drop_rows("format", "Kiosk"))
    assert "Revoke this approval" in see(team.gil, "review:round", "takings", signed.pk).text
    press(team.gil, "review:revoke", "takings", digest=signed.digest, reason="Wrong anyway.")
    change_and_approve(team, "stores", keep_all_rows)
    assert cleared() == ["regions", "stores", "refunds"]


def test_two_approvals_cannot_come_to_rely_on_each_other(team, approved_stores):
    team.edit("stores", look_up_nothing)
    team.edit("regions", look_up("stores", "region_id"))
    [blocker] = state_of("regions").lookup_blockers.values()
    assert "stores, which was approved with a lookup of regions" in blocker.message


def test_an_editor_of_a_looked_up_table_may_sign_once_another_has_approved_their_edit(team, mapped_stores):
    team.edit("stores", respell("parking", "Street", "Kerb"), actor=team.max)
    team.approve_together("stores")
    review.approve("takings", digest=team.submit("takings", team.max), comment="", actor=team.max)
    assert "takings" in cleared()


def test_destroyed_data_in_a_looked_up_table_takes_along_what_was_sealed_from_it(team, approved_stores, destroy):
    team.edit("refunds", drop_rows("store_id", "S1"))
    team.answer_all("refunds")
    team.submit("refunds")
    signed = state_of("takings").rounds.in_force.submission
    assert signed.sealing_key(signed.snapshot) != signed.snapshot.key
    destroy("regions")

    signed = state_of("takings").rounds.in_force.submission
    with pytest.raises(Gone, match="Data destroyed in regions, which this map looks up"):
        signed.sealing_key(signed.snapshot)
    assert "Data destroyed in regions" in TableStatus.objects.get(pk="takings").warnings[0]
    with pytest.raises(Conflict, match="Data destroyed in regions, which the map was tried on"):
        approve_pending(team, "refunds")

    deliver_again(team, "regions", FILES["regions"])
    assert "Submit it on new data" in see(team.ana, "review:page", "takings").text
    with pytest.raises(Conflict, match="To submit it on new data, open /review/"):
        team.submit("takings")
    team.approve_together("takings")
    signed = state_of("takings").rounds.in_force.submission
    assert signed.sealing_key(signed.snapshot)
    assert not TableStatus.objects.get(pk="takings").warnings


def test_a_draft_of_a_looked_up_table_neither_stalls_a_review_nor_warns_but_its_new_rows_do(team, approved_stores):
    def block(source_map):
        source_map.lookups[0].unmatched = "block"

    team.edit("refunds", block)
    team.submit("refunds")
    team.edit("stores", drop_rows("format", "Kiosk"))
    assert state_of("refunds").outcome.lookups[0].unmatched
    approve_pending(team, "refunds")
    deliver_again(team, "refunds", FILES["refunds"])
    assert (state_of("refunds").questions.open_items, TableStatus.objects.get(pk="refunds").warnings) == ([], [])

    team.edit("stores", keep_all_rows)
    deliver_again(team, "stores", FILES["stores"] + b"S1,RA,Hall,Street\n")
    assert "A newer snapshot breaks the approved map." in TableStatus.objects.get(pk="takings").warnings


def test_the_gate_takes_a_few_queries_however_many_tables_are_pinned(team, approved_stores):
    def queries(table_id):
        rounds = state_of(table_id).rounds
        with CaptureQueriesContext(connection) as made:
            assert rounds.in_force
        assert not any("bundle_text" in query["sql"] for query in made)
        return len(made)

    assert PinnedTable.objects.filter(submission__table="takings").count() == 2
    assert queries("regions") < queries("takings") == queries("stores")
