"""Choosing a reading, changing one's mind, and what reopens an answer."""

from contextlib import suppress

import pytest
from django.db import transaction
from hypothesis import given
from hypothesis import strategies as st
from pytest_django.asserts import assertContains, assertNotContains

from apps.chain.services import answers
from apps.mapping import services as mapping
from apps.workflow.editing import edit_table
from apps.workflow.state import state_of
from seshat_engine.dryrun.option_effects import effect_of
from seshat_engine.errors import InputError
from seshat_engine.maps.star import edits
from seshat_engine.maps.steps import columns, keep
from tests.apps.chain.questions.asking import MEMO, RULING, answer, edit, item_of, measured, owner_of
from tests.apps.team import client_of, run_jobs
from tests.examples import SLOW, examples
from tests.seshat_engine.maps.bearing_edits import EDITS

PRICE, SURVIVOR = "identity:Unit Price", "fan_out:Product ID"


def choose(team, key, option):
    """Chooses it as its owner, and holds the ledger that follows against the one that was shown."""
    evidence = measured(key)
    shown = evidence.options[option] if option else evidence.current
    if shown.headline is None:
        return
    answers.answer("sales", item_of(key).id, option=option, subject=item_of(key).subject, actor=owner_of(team, key))
    run_jobs()
    state, item = state_of("sales"), item_of(key)
    if option or not evidence.awaits_ruling:
        ledger = effect_of(state.draft.source_map, state.outcome, "")
        assert ledger == shown.model_copy(update={"changes": None, "unsummed": []}), (key, option)
    assert (item.status, item.is_not_carried_out) == ("open" if item.awaits_agreement else "answered", False)
    assert item.is_answerable
    assert item.raised.options or not option


@given(st.lists(st.sampled_from(sorted(EDITS)), max_size=3), st.lists(st.integers(0, 999), min_size=5, max_size=8))
@examples(few=2, many=25, **SLOW)
def test_any_run_of_readings_gives_the_ledgers_that_were_shown(team, everything, names, picks):
    with transaction.atomic():
        for name in names:
            with suppress(InputError):
                edit(team, EDITS[name].apply)
        key = None
        for pick in picks:
            asked = [item for item in state_of(everything).questions.items if item.raised and item.raised.options]
            key = key if key and pick % 2 else asked[pick // 2 % len(asked)].question.key
            options = [*(one.key for one in item_of(key).raised.options), None]
            choose(team, key, options[pick // 7 % len(options)])
        transaction.set_rollback(True)


@pytest.mark.lengthy
def test_every_reading_gives_its_ledger_and_can_be_changed_back(team, everything):
    start = state_of(everything)
    for key, raised in start.questions.raised.items():
        for option in raised.options:
            choose(team, key, option.key)
            choose(team, key, "back" if raised.restore else item_of(key).raised.options[0].key)
            assert (item_of(key).raised.current, state_of(everything).outcome.sums) == (
                raised.current,
                start.outcome.sums,
            )


def test_keeping_repeats_removes_the_filter_and_dropping_them_removes_the_numbers(team, everything):
    assert state_of(everything).outcome.dropped_rows == 3
    choose(team, "repeats", "number")
    assert (state_of(everything).outcome.dropped_rows, state_of(everything).outcome.key.is_unique) == (0, True)
    # The data owner has not said what one row is.
    assert (item_of("grain").status, [one.step for one in state_of(everything).draft.undecided]) == ("open", [2])
    choose(team, "repeats", "drop_duplicates")
    state = state_of(everything)
    assert (state.outcome.dropped_rows, state.draft.source_map.generated("occurrence")) == (3, None)


@pytest.mark.parametrize(("key", "option"), [(PRICE, "null"), (RULING, "drop")])
def test_an_answer_that_ended_its_question_can_be_changed_after_other_edits(team, everything, key, option):
    edit(team, EDITS["test the customer"].apply)
    said, person = item_of(key).raised.current, owner_of(team, key)
    answer(person, key, option=option)
    edit(team, EDITS["rename Unit Price"].apply)
    assert item_of(key).status == "answered"
    assertContains(client_of(person).get(MEMO), f"As the map was before: {said[:20]}")
    answer(person, key, option="back")
    assert item_of(key).raised.current.replace("F3", "F2") == said
    assert state_of(everything).draft.source_map.column("Unit Price").rename_to == "renamed_3"


def test_going_back_to_a_clear_column_shows_it_only_once_agreed(team, everything):
    answer(team.oli, RULING, option="drop")
    assertContains(answer(team.oli, RULING, option="back"), "stays open until you agree")
    assert (item_of(RULING).status, "Customer Ref" in state_of(everything).masked) == ("open", True)
    answer(team.oli, RULING)
    assert "Customer Ref" not in state_of(everything).masked


def test_a_choice_that_the_analyst_overrules_goes_back_to_its_owner(team, everything):
    answer(team.dee, SURVIVOR, option="composite:Product Name")
    edit(team, lambda *both: edits.remedy_fan_out(*both, "dim_product", "Product Name", "on_fact"))
    assert item_of(SURVIVOR).status == "open"
    assertContains(answer(team.dee, SURVIVOR), "and the fact carries Product Name")
    assert item_of(SURVIVOR).status == "answered"

    answer(team.dee, "fill:Tip", option="null")
    edit(team, lambda *both: columns.set_null_tokens(*both, "Tip", ["0.50"]))
    assert item_of("fill:Tip").status == "open"
    edit(team, lambda *both: keep.drop(*both, ["Tip"]))
    assert item_of("fill:Tip").status == "closed"
    assertContains(answer(team.dee, "fill:Tip"), "no longer needs an answer")


def test_a_choice_is_not_recorded_as_agreement_to_another_question(team, everything):
    answer(team.dee, "fill:Tip", option="null")
    assert state_of(everything).draft.decisions[4, "Tip"].decided_by == team.dee
    record = item_of("money:Tip").record()
    assert (record.status, record.answered_by) == ("answered", str(team.ana))


def test_an_answer_is_reopened_by_its_own_filter_only(team, everything):
    answer(team.dee, "repeats")
    for name in ("add another filter", "reword the filter's reason", "rename Receipt"):
        edit(team, EDITS[name].apply)
    assert item_of("repeats").status == "answered"
    edit(team, EDITS["drop only some copies"].apply)
    assert item_of("repeats").status == "open"
    assertContains(client_of(team.dee).get(MEMO), "Exact copies of a row are dropped where Channel is one of")


def test_a_step_decision_does_not_answer_for_a_change_that_nobody_decided(team, everything):
    with edit_table(everything) as state:
        merged = EDITS["merge two shops"].apply(state.draft.run.counts, state.draft.source_map)
        mapping.revise(state.draft, merged, summary="Imported.", author=team.ana)
    assert (item_of("same:Store Code").status, item_of("grain").status) == ("open", "answered")
    team.edit(everything)
    assert item_of("same:Store Code").status == "answered"


def test_totals_that_have_moved_are_read_again_before_a_choice(team, everything):
    seen = state_of(everything).dry_run_key
    assertContains(client_of(team.dee).get(MEMO), f'name="measured_on" value="{seen}"')
    edit(team, EDITS["add another filter"].apply)
    totals = client_of(team.dee).get(f"{MEMO}readings/", {"key": seen}, headers={"HX-Request": "true"})
    assertContains(totals, "The map has changed since you opened this page")
    assertContains(answer(team.dee, "repeats", option="number", measured_on=seen), "Read the totals again")
    assert item_of("repeats").status == "open"


def test_a_reading_that_ends_a_ruling_is_measured_without_it(team, everything):
    edit(team, EDITS["test the customer"].apply)
    client = client_of(team.oli)
    client.post(f"{MEMO}readings/")
    run_jobs()
    page = client.get(MEMO)
    assertContains(page, "not measured", count=1)
    assertNotContains(page, "still cannot run")
    choose(team, RULING, None)
    assert state_of(everything).outcome.dropped_rows > 3
    choose(team, RULING, "hash")
    assert state_of(everything).outcome.dropped_rows == 3
    assert measured(RULING).stays_masked
