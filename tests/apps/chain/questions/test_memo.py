from django.db import connection
from django.test.utils import CaptureQueriesContext
from pytest_django.asserts import assertContains, assertNotContains

from apps.workflow.state import state_of
from seshat_engine.maps.document import Condition, RowFilter
from tests.apps.chain.questions.asking import COUPON, FLAGGED, MEMO, RULING, act, answer, item_of, rename
from tests.apps.team import client_of

BY_HAND = {"text": "Is <b>tax</b> included?", "why": "Totals differ by a fifth.", "owner": "data_owner"}


def test_a_chosen_reading_changes_the_map_and_can_be_changed_back(team, sales):
    team.edit(sales)
    before = state_of(sales).draft.source_map.column("Customer Ref")
    answer(team.oli, RULING, option="hash", note="Joins only.")
    state = state_of(sales)
    assert state.draft.source_map.column("Customer Ref").transform == "hmac_sha256"
    assert (item_of(RULING).status, state.draft.undecided) == ("answered", [])
    assert "Customer Ref" in state.masked
    assert team.oli.pk not in state.rounds.editor_ids

    page = answer(team.gil, RULING, option="drop")
    assert not state_of(sales).draft.source_map.column("Customer Ref").is_kept
    assertContains(page, "Joins only.")
    answer(team.gil, RULING, option="back")
    assert state_of(sales).draft.source_map.column("Customer Ref") == before


def test_a_stale_page_cannot_answer_and_keeps_what_was_typed(team, sales):
    seen = item_of(RULING).subject
    test = Condition(column="Customer Ref", test="starts_with", value="X")
    team.edit(sales, lambda source_map: source_map.row_filters.append(RowFilter(id="F9", drop_when=[test])))
    page = answer(team.oli, RULING, subject=seen, note="I read the contract.")
    assertContains(page, "has changed since you opened it")
    assertContains(page, "I read the contract.")
    assertContains(answer(team.oli, RULING, subject=""), "has changed since you opened it")
    assert item_of(RULING).status == "open"


def test_an_editor_cannot_rule_before_or_after_editing(team, sales):
    answer(team.max, RULING)
    assert "Customer Ref" not in state_of(sales).masked
    team.edit(sales, rename("Item", "article"), actor=team.max)
    assert (item_of(RULING).status, state_of(sales).masked) == ("open", FLAGGED)
    page = client_of(team.max).get(MEMO)
    assertContains(page, "edited the map after ruling")
    assertContains(page, "someone else in governance must rule")
    assertContains(page, f"{team.oli}")
    assertNotContains(page, f"Answer {item_of(RULING).id}")
    assert answer(team.max, RULING).status_code == 403


def test_dropping_a_column_that_is_listed_twice_does_not_unmask_it(team, sales):
    def twice(source_map):
        source_map.columns.append(source_map.column("Customer Ref").model_copy(update={"rename_to": "again"}))

    team.edit(sales, twice)
    answer(team.oli, RULING, option="drop")
    assert (item_of(RULING).status, state_of(sales).masked) == ("open", FLAGGED)


def test_a_referred_question_is_the_data_owners_alone(team, sales):
    team.edit(sales)
    answer(team.ana, COUPON)
    act(team.ana, COUPON, "refer")
    assert (item_of(COUPON).owner, item_of(COUPON).status) == ("data_owner", "open")
    assert answer(team.ana, COUPON).status_code == 403
    answer(team.dee, COUPON)
    assert item_of(COUPON).answer.answered_by == team.dee
    assert act(team.ana, COUPON, "take-back").status_code == 409
    assert act(team.ana, RULING, "refer").status_code == 409
    assert item_of(RULING).owner == "governance"


def test_an_analyst_can_take_back_what_nobody_answered(team, sales):
    team.edit(sales)
    act(team.ana, COUPON, "refer")
    act(team.ana, COUPON, "take-back")
    assert (item_of(COUPON).owner, item_of(COUPON).status) == ("analyst", "answered")


def test_an_analyst_who_changes_the_map_through_the_memo_is_an_editor(team, sales):
    act(team.max, COUPON, "refer")
    answer(team.max, COUPON, option="false")
    assert team.max.pk in state_of(sales).rounds.editor_ids


def test_anyone_can_hold_the_gate_and_only_they_can_withdraw(team, sales):
    team.approve(sales)
    page = client_of(team.ada).post(f"{MEMO}raise/", BY_HAND, follow=True)
    assertContains(page, "Is &lt;b&gt;tax&lt;/b&gt; included?")
    raised = state_of(sales).questions.open_items[0].id
    assert not state_of(sales).is_cleared
    assert act(team.ana, raised, "withdraw").status_code == 403
    assertContains(answer(team.dee, raised), "Write your answer")
    assertContains(act(team.ada, raised, "withdraw"), "Withdrawn by")
    assert state_of(sales).is_cleared


def test_repeating_an_answer_or_commenting_leaves_an_approval_in_force(team, sales):
    team.approve(sales)
    answer(team.gil, RULING, note="Checked.")
    assertContains(act(team.ada, RULING, "comment", text="See the retention policy."), "See the retention policy.")
    assert state_of(sales).is_cleared


def test_a_question_goes_only_to_someone_who_may_answer_it(team, sales):
    team.edit(sales, actor=team.max)
    for person in (team.max, team.dee):
        assertContains(act(team.ana, RULING, "assign", person=person.pk), "may not answer")
    assert act(team.dee, RULING, "assign", person=team.oli.pk).status_code == 403
    act(team.ana, RULING, "assign", person=team.oli.pk)
    assertContains(client_of(team.oli).get(f"{MEMO}?show=yours"), "yours to answer")
    assertContains(client_of(team.gil).get(f"{MEMO}?show=yours"), "Nothing is waiting for you")


def test_the_memo_makes_no_more_queries_as_it_grows(team, sales):
    client = client_of(team.gil)

    def queries():
        with CaptureQueriesContext(connection) as made:
            client.get(MEMO)
        return len(made)

    answer(team.gil, RULING)
    before = queries()
    for _ in range(3):
        client.post(f"{MEMO}raise/", BY_HAND)
        act(team.ana, COUPON, "comment", text="Any news?")
    assert queries() == before
