"""What was signed or decided keeps the name that the person had then."""

import pytest

from apps.accounts.details import change_details
from apps.chain.pages.steps.links import step_url
from apps.chain.services import review
from apps.core.errors import Invalid
from apps.workflow.models import InboxItem
from apps.workflow.state import state_of
from tests.apps.chain.review.moves import give_a_reason, see, widen
from tests.apps.team import client_of, rename


def test_a_new_name_moves_no_digest_and_signs_only_what_comes_after(team, ready):
    before = state_of(ready).bundle
    signed = before.open()
    assert {one.answered_by for one in signed.questions} >= {"Gil Example"}
    assert signed.provenance.reading_confirmed.name == signed.provenance.profiled_by == "Ana Example"
    rename(team.ana, "Ana Married")
    rename(team.gil, "Gil Married")
    assert state_of(ready).bundle == before
    assert "Decided by <bdi>Ana Example</bdi>" in client_of(team.ana).get(step_url(ready, 2)).text

    give_a_reason(team.ana, ready, "Looked again.")
    names = {(one.step == 2, one.by) for one in state_of(ready).bundle.open().decisions}
    assert names == {(False, "Ana Example"), (True, "Ana Married")}


def test_a_waiting_review_is_approved_and_the_approval_stays(team, ready):
    digest = team.submit(ready)
    rename(team.ana, "Ana Married")
    rename(team.gil, "Gil Married")
    assert "Gil Married" in see(team.ana, "home").text
    assert InboxItem.objects.of(team.gil).filter(kind="review").count() == 1
    review.approve(ready, digest=digest, comment="", actor=team.gil)
    rename(team.gil, "Gil Third")
    state = state_of(ready)
    clearance = state.rounds.in_force.clearance()
    assert (state.is_cleared, state.digest) == (True, digest)
    assert (clearance.submitted.name, clearance.approvals[0].name, clearance.notes) == (
        "Ana Example",
        "Gil Married",
        [],
    )


def test_an_editor_is_one_under_any_name_and_their_hand_in_a_reviewers_account_is_noted(team, ready):
    team.edit(ready, widen(15), actor=team.max)
    rename(team.max, "Someone New")
    with pytest.raises(Invalid, match="Someone New has edited this map"):
        team.submit(ready, team.max)
    oli = change_details(team.oli.pk, full_name="Oli Grander", email="max@example.com", actor=team.max)
    review.approve(ready, digest=team.submit(ready, oli), comment="", actor=oli)
    assert state_of(ready).rounds.in_force.clearance().notes == [
        "Someone New, who edited or submitted this map, changed the name of Oli Grander from Oli Example.",
        "Someone New, who edited or submitted this map, changed the address for the password links of Oli Grander.",
    ]


def test_an_earlier_editor_who_changes_their_own_name_gets_no_note(team, ready):
    team.edit(ready, widen(15), actor=team.max)
    review.approve(ready, digest=team.submit(ready), comment="", actor=team.gil)
    team.edit(ready, widen(16))
    rename(team.max, "Max Married")
    review.approve(ready, digest=team.submit(ready, team.max), comment="", actor=team.max)
    assert not [note for note in state_of(ready).rounds.in_force.clearance().notes if "changed the name" in note]
