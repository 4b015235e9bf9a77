from copy import copy

import pytest
from django.db import DatabaseError, transaction

from apps.accounts.resets import make_reset_link
from apps.accounts.services import add_person, change_access
from apps.chain.services import answers, review
from apps.core.errors import Conflict, Forbidden, Invalid
from apps.reviews import rules
from apps.reviews import services as reviews
from apps.reviews.models import Approval, Ending, Submission
from apps.workflow.state import state_of
from seshat_engine.sql.blueprint import BuildOptions
from tests import samples
from tests.apps.chain.review.moves import deliver_again, give_a_reason, revoke, widen
from tests.apps.feeds.watching import BREAKS, open_kinds, warnings_of
from tests.apps.team import client_of


def token_of(person):
    holder = copy(person)
    holder.via_token = True
    return holder


def approve(table_id, person, digest=None):
    review.approve(table_id, digest=digest or state_of(table_id).digest, comment="", actor=person)


def test_every_reason_not_to_submit_is_named():
    def codes(**facts):
        return [blocker.code for blocker in rules.submission_blockers(**facts)]

    nothing = {"undecided_steps": [], "open_questions": []}
    assert codes(is_measured=True, dry_run=[], **nothing) == []
    assert codes(is_measured=False, dry_run=[], **nothing) == ["not_profiled"]
    untried = codes(is_measured=True, dry_run=None, undecided_steps=[2], open_questions=["Q1"])
    assert untried == ["not_tried", "undecided", "open_question"]


def test_nobody_reviews_a_table_that_they_cannot_open():
    def objection(*, sees):
        gil = rules.Person(id=1, name="Gil", roles=["governance"], sees_the_table=sees)
        return rules.objection_to(gil, submitter_ids=[], editor_ids=[])

    assert objection(sees=True) is None
    assert objection(sees=False) == "Gil is not among the people who may open this table."


def test_someone_who_was_deactivated_reviews_nothing_whatever_roles_they_kept():
    gil = rules.Person(id=1, name="Gil", roles=["governance"], is_active=False)
    assert rules.objection_to(gil, submitter_ids=[], editor_ids=[]) == "Gil has been deactivated."


def test_only_an_analyst_in_person_submits_the_finished_map_that_they_saw(team, sales):
    with pytest.raises(Conflict, match="not ready"):
        team.submit(sales)
    team.prepare(sales)
    digest = state_of(sales).digest
    for actor, seen, refusal in [
        (team.oli, digest, "analyst role"),
        (token_of(team.ana), digest, "A token cannot"),
        (team.ana, "0" * 64, "changed after you opened"),
    ]:
        with pytest.raises((Forbidden, Conflict), match=refusal):
            review.submit(sales, digest=seen, reviewers=[team.gil], actor=actor)
    team.submit(sales)
    with pytest.raises(Conflict, match="already waiting"):
        team.submit(sales, team.oli)
    for actor, refusal in [(team.oli, "not to you"), (token_of(team.gil), "A token cannot"), (team.ana, "You need")]:
        with pytest.raises(Forbidden, match=refusal):
            approve(sales, actor)
    approve(sales, team.gil)
    with pytest.raises(Conflict, match="approved already"):
        team.submit(sales)
    for model in Submission, Approval:
        with pytest.raises(DatabaseError, match="append-only"), transaction.atomic():
            model.objects.update(signed_as="Someone Else")


def test_nobody_reviews_what_they_edited_or_submitted_until_it_is_approved(team, ready):
    digest = state_of(ready).digest
    review.submit(ready, digest=digest, reviewers=[team.gil], actor=team.max)
    review.withdraw(ready, digest=digest, actor=team.max)
    for reviewer, objection in [(team.max, "both submit and review"), (team.ada, "holds neither")]:
        with pytest.raises(Invalid, match=objection):
            team.submit(ready, reviewer)
    team.approve(ready)

    team.edit(ready, widen(15), actor=token_of(team.max))
    with pytest.raises(Invalid, match="has edited"):
        team.submit(ready, team.max)
    team.approve(ready)
    team.edit(ready, widen(16))
    assert reviews.objection_to(team.max, state_of(ready).rounds) is None
    revoke(team, ready)  # so nobody vouches for max's edit any more
    assert "has edited" in reviews.objection_to(team.max, state_of(ready).rounds)


def test_a_signature_does_not_count_once_a_revocation_shows_its_giver_to_be_an_editor(team, ready):
    team.edit(ready, widen(15), actor=team.max)
    team.approve(ready)
    team.edit(ready, widen(16))
    team.submit(ready, team.max, team.oli)
    approve(ready, team.max)
    revoke(team, ready)
    with pytest.raises(Conflict, match="Max Example now counts as an editor"):
        approve(ready, team.oli)


def test_every_required_reviewer_must_approve(team, ready):
    with pytest.raises(Forbidden):
        reviews.set_required_reviewers(1, actor=team.ana)
    reviews.set_required_reviewers(2, actor=team.ada)
    for panel, objection in [([team.gil], "at least 2"), ([team.gil, team.gil], "each reviewer once")]:
        with pytest.raises(Invalid, match=objection):
            team.submit(ready, *panel)
    body = {"digest": state_of(ready).digest, "reviewer": "gil", "further_reviewers": ["oli"]}
    client_of(team.ana).post(f"/api/v1/tables/{ready}/submit", body, content_type="application/json")
    approve(ready, team.gil)
    with pytest.raises(Conflict, match="approved this map already"):
        approve(ready, team.gil)
    reviews.set_required_reviewers(1, actor=team.ada)
    assert not state_of(ready).is_cleared
    approve(ready, team.oli)
    signed = state_of(ready).rounds.in_force.clearance().approvals
    assert [(one.name, one.role) for one in signed] == [("Gil Example", "data_owner"), ("Oli Example", "governance")]


def test_a_hand_over_can_neither_lose_a_seat_nor_give_it_to_an_editor(team, ready):
    team.edit(ready, widen(15), actor=team.max)
    digest = team.submit(ready, team.gil, team.oli)
    approve(ready, team.gil)
    for leaving, taking, actor, refusal in [
        (team.oli, team.gil, team.ana, "a reviewer of this map already"),
        (team.oli, team.max, team.ana, "has edited"),
        (team.gil, team.dee, team.ana, "not waiting for Gil"),
        (team.oli, team.dee, team.dee, "analyst role"),
    ]:
        with pytest.raises((Forbidden, Conflict, Invalid), match=refusal):
            review.hand_over(ready, digest=digest, leaving=leaving, taking=taking, actor=actor)
    review.hand_over(ready, digest=digest, leaving=team.oli, taking=team.dee, actor=team.oli)
    with pytest.raises(Forbidden, match="not to you"):
        approve(ready, team.oli)
    approve(ready, team.dee)
    assert state_of(ready).is_cleared


def test_a_reviewer_who_decides_part_of_the_map_while_it_waits_cannot_approve_it(team, ready):
    team.submit(ready, team.max)
    draft = state_of(ready).draft
    draft.table.decisions.create(revision=draft.revision, step=1, fingerprint="0" * 64, decided_by=team.max)
    with pytest.raises(Forbidden, match="has edited"):
        approve(ready, team.max)


def test_a_changed_answer_ends_the_round_and_closes_the_gate(team, ready):
    def answer_again(note):
        item = next(item for item in state_of(ready).questions.items if item.answer and item.owner != "analyst")
        answers.answer(ready, item.id, note=note, subject=item.subject, actor=team.gil)

    digest = team.submit(ready)
    answer_again("On second thought.")
    assert Ending.objects.get().kind == "overtaken"
    with pytest.raises(Conflict, match="Nothing is waiting"):
        approve(ready, team.gil, digest)
    team.approve(ready)
    answer_again("On third thought.")
    assert not state_of(ready).is_cleared
    assert state_of(ready).rounds.in_force


def test_a_revocation_needs_a_reviewer_and_a_reason_and_brings_no_earlier_approval_back(team, ready):
    team.approve(ready)
    first = state_of(ready).digest
    team.edit(ready, widen(15))
    team.approve(ready)
    second = state_of(ready).digest
    for digest, reason, actor, refusal in [
        (second, "Wrong.", team.ana, "You need"),
        (second, "Wrong.", token_of(team.oli), "A token cannot"),
        (first, "Wrong.", team.oli, "changed after"),
        (second, " ", team.oli, "Say why"),
    ]:
        with pytest.raises((Forbidden, Conflict, Invalid), match=refusal):
            review.revoke(ready, digest=digest, reason=reason, actor=actor)
    review.revoke(ready, digest=second, reason="See postgres://etl:quince@dw/x", actor=team.oli)
    rounds = state_of(ready).rounds
    assert rounds.in_force is None
    assert rounds.last_approved.revocation().reason == "See postgres://etl:***@dw/x"
    assert rounds.all[-1].revocation() is None
    with pytest.raises(Conflict, match="No approval is in force"):
        review.revoke(ready, digest=first, reason="Wrong.", actor=team.oli)


def test_the_attestation_says_when_an_editor_created_or_promoted_the_reviewer(team, ready):
    team.edit(ready, widen(15), actor=team.max)
    made = add_person("new", full_name="New Example", roles=["governance"], password=None, by=team.max)
    change_access(made.pk, roles=["governance", "admin"], is_active=True, actor=team.max)
    change_access(team.ada.pk, roles=["admin", "data_owner"], is_active=True, actor=team.max)
    change_access(team.oli.pk, roles=["governance", "data_owner"], is_active=True, actor=team.ada)
    make_reset_link(team.oli, actor=team.max)
    team.ada.refresh_from_db()
    team.submit(ready, made, team.ada, team.oli)
    for reviewer in made, team.ada, team.oli:
        approve(ready, reviewer)
    assert state_of(ready).rounds.in_force.clearance().notes == [
        "Max Example, who edited or submitted this map, created the account of New Example.",
        "Max Example, who edited or submitted this map, gave Ada Example a reviewer's role.",
        "Max Example, who edited or submitted this map, made a link that sets the password of Oli Example.",
    ]


def test_a_new_snapshot_leaves_the_approval_and_is_flagged_only_if_it_breaks_it(team, ready):
    team.approve(ready)
    content, digest = samples.shop_sales(300).csv_bytes(), state_of(ready).digest
    deliver_again(team, ready, b"".join(content.splitlines(keepends=True)[:-1]))
    assert BREAKS not in warnings_of(ready)

    deliver_again(team, ready, content.replace(b"S-100002", b"S-100001"))
    state = state_of(ready)
    assert (state.is_cleared, state.digest) == (True, digest)
    assert (BREAKS in warnings_of(ready), open_kinds(ready)[0]) == (True, "key_broken")
    team.edit(ready, widen(15))  # the dry run now tries another map than the approved one
    assert (BREAKS in warnings_of(ready), open_kinds(ready)[0]) == (True, "key_broken")


def test_personal_data_that_turns_up_during_a_review_stops_the_approval(team, ready):
    digest = team.submit(ready)
    header, *rows = samples.shop_sales(300).csv_bytes().splitlines()
    cells = [row.split(b",") for row in rows]
    rows = [b",".join([*row[:9], b"payer%d@example.com" % (n % 40), row[10]]) for n, row in enumerate(cells)]
    deliver_again(team, ready, b"\n".join([header, *rows]))
    with pytest.raises(Conflict, match="A newer profile opened"):
        approve(ready, team.gil, digest)


def test_a_waiting_map_can_be_rejected_but_not_approved_once_its_data_is_destroyed(team, ready, destroy):
    digest = team.submit(ready)
    destroy(ready)
    with pytest.raises(Conflict, match="Data destroyed"):
        approve(ready, team.gil, digest)
    assert not state_of(ready).is_cleared
    review.reject(ready, digest=digest, reason="Its data is gone.", actor=team.gil)
    assert state_of(ready).rounds.pending is None


def test_a_reason_given_after_its_decision_is_kept_and_closes_the_gate(team, sales):
    team.approve(sales)
    signed = state_of(sales)
    for _ in range(2):  # a double click
        give_a_reason(team.max, sales, "The till numbers each sale once.")
    now = state_of(sales)
    assert now.table.decisions.exclude(reason="").filter(decided_by=team.max).count() == 1
    assert "The till numbers each sale once." in now.bundle.text
    assert now.draft.revision == signed.draft.revision
    assert not now.is_cleared
    assert team.max.pk in now.rounds.editor_ids


def test_a_round_has_at_most_fifty_reviewers():
    def objections(count):
        people = [rules.Person(id=n, name=f"R{n}", roles=["governance"], sees_the_table=True) for n in range(count)]
        return rules.objections_to_reviewers(people, required=1, submitter_ids=[], editor_ids=[])

    assert (objections(50), objections(51)) == ([], ["Name at most 50 reviewers."])


def test_an_approval_gives_one_release_for_each_set_of_options(team):
    team.approve(table_id := team.upload())
    approval = state_of(table_id).rounds.in_force
    assert approval.release(BuildOptions()) is approval.release(BuildOptions())
    assert approval.release(BuildOptions(collision="alongside")).blueprint.silver.schema == "silver_sales"
