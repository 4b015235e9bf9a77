"""A masked column stays masked under its new name, and calling something a rename unmasks nothing."""

import json

import pytest
from django.urls import reverse
from pytest_django.asserts import assertNotContains

from apps.audit.models import Event
from apps.chain.services import answers, delivering, renames, tables
from apps.sources.destruction import copies_of
from apps.workflow.state import state_of
from tests.apps.chain.renames.renaming import WAYS, declare, deliver, month, rename, sign, still_to_do, undo_last
from tests.apps.chain.sources.months import csv_of, protect, receive, renamed, ruling_on, without
from tests.apps.team import client_of, run_jobs


def shown(team, table_id="till"):
    return json.dumps(client_of(team.ana).get(f"/api/v1/tables/{table_id}/profile").json())


def test_the_new_name_is_masked_before_any_profile_has_it(team, till):
    names = {"Customer Name": "Col C"}
    choices = delivering.DeliveryChoices(mode="append", new_names=names)
    delivering.confirm(till, receive(team, renamed(month(2), names), till), choices, actor=team.ana)
    assert "Col C" in state_of(till).masked
    run_jobs()
    assert "Madeup" not in shown(team)
    assert "Col C" in state_of(till).draft.run.counts.sensitive_columns


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("ordinary", ["Customer ID", "Item"])
def test_names_do_not_show_for_being_called_a_column_that_anyone_may_see(team, till, way, ordinary):
    cells = without(month(2), "Customer Name") | {ordinary: month(2)["Customer Name"]}
    state = rename(team, cells, {ordinary: "Col X"}, way)
    assert "Col X" in state.masked
    assert "Madeup" not in shown(team)
    assert ruling_on(till, "Col X").status == "open"
    assert state.draft.source_map.column("Col X").is_kept  # no rule is lost while governance is asked


def test_a_column_that_was_held_before_the_rename_was_declared_waits_for_governance(team, till):
    state = rename(team, month(2), {"Sale": "Col A", "Customer Name": "Col C"}, "after replacing all")
    assert still_to_do(state) == [(3, "Col A"), "pii:Col A"]
    assert state.draft.source_map.key_columns[0].source_name == "Col A"


def test_two_columns_that_are_declared_crosswise_are_both_masked(team, till):
    cells = renamed(month(2), {"Customer Name": "Col C", "Item": "Col E"})
    deliver(team, cells, new_names={"Item": "Col C", "Customer Name": "Col E"})
    assert {"Col C", "Col E"} <= state_of(till).masked


def test_a_few_new_rows_of_other_data_are_not_lost_among_the_earlier_ones(team, till):
    cells = month(2, rows=4) | {"Customer ID": [f"Called about the {word} again today" for word in "abcd"]}
    assert "Col D" in rename(team, cells, {"Customer ID": "Col D"}).masked


def test_a_new_name_that_says_more_has_governance_asked_again(team, till):
    state = rename(team, month(2), {"Customer ID": "Passport Number"})
    assert still_to_do(state) == ["pii:Passport Number"]
    assert {"Customer ID", "Passport Number"} <= state.masked
    team.answer_all(till)
    deliver(team, renamed(month(3), {"Customer ID": "Passport Number"}))
    assert still_to_do(state_of(till)) == []


def test_values_that_governance_ruled_on_are_no_new_reason_under_a_name_that_says_nothing(team):
    def with_addresses(number):
        return month(number) | {"E-mail": [f"made.up{number}{n}@example.com" for n in range(40)]}

    team.upload(csv_of(with_addresses(1)), "till")
    protect(team, "till", "E-mail", handling="hash")
    team.approve("till")
    state = rename(team, with_addresses(2), {"E-mail": "Col G"})
    assert (still_to_do(state), "Col G" in state.masked) == ([], True)
    deliver(team, renamed(with_addresses(3), {"E-mail": "Col G"}))
    assert still_to_do(state_of("till")) == []


def test_marking_the_new_name_masks_the_earlier_snapshots_column_too(team, till):
    rename(team, month(2), {"Item": "Col E"})
    protect(team, till, "Col E", handling="drop")
    assert {"Item", "Col E"} <= state_of(till).masked


def test_a_mark_on_the_new_column_is_not_overruled_by_the_old_ruling(team, till):
    deliver(team, renamed(month(2), {"Customer ID": "Col D"}), mode="replace")
    protect(team, till, "Col D", holds="none", handling="keep")
    asked = ruling_on(till, "Col D")
    answers.answer(till, asked.id, option="drop", note="", subject=asked.subject, actor=team.gil)
    declare(team, {"Customer ID": "Col D"})
    assert "Col D" in state_of(till).masked


def test_a_ruling_on_harmless_data_does_not_reach_the_names_through_an_undo(team, till):
    cells = month(2) | {"Customer Name": ["north", "south"] * 20}
    rename(team, cells, {"Customer Name": "Col C"}, "after replacing all")
    protect(team, till, "Col C", holds="none", handling="keep")
    team.answer_all(till)
    assert state_of(till).masked & {"Col C", "Customer Name"} == {"Customer Name"}
    undo_last(team)
    assert {"Customer Name", "Col C"} <= state_of(till).masked


def test_undoing_a_rename_of_a_ruled_column_keeps_its_ruling_and_its_rules(team, till):
    rename(team, month(2), {"Customer ID": "Col D"})
    state = undo_last(team)
    assert state.masked == {"Customer Name", "Col D"}
    deliver(team, month(3))
    assert state_of(till).draft.source_map.column("Customer ID").is_kept


def test_the_earlier_names_values_coming_back_hold_nothing(team, till):
    names = {"Customer ID": "Col D"}
    deliver(
        team,
        renamed(month(2) | {"Customer ID": [f"MEMBER-{n % 11 + 50}" for n in range(40)]}, names),
        mode="replace",
        new_names=names,
    )
    sign(team)
    deliver(team, renamed(month(3), names), mode="replace")
    assert state_of(till).is_cleared


def test_a_destroyed_name_is_left_in_no_rename_and_no_event(team):
    team.upload(csv_of(renamed(month(1), {"Item": "Jane Madeup"})), "till")
    team.prepare("till")
    wrong = state_of("till").draft.run
    deliver(team, month(2), mode="replace", new_names={"Jane Madeup": "Item"})
    oldest = copies_of(state_of("till").table)[-1]
    tables.destroy_data("till", [oldest.id], [str(wrong.pk)], reason="Misread", actor=team.oli)
    state = state_of("till")
    kept = [*state.table.renames.values_list("old", "new"), *Event.objects.values_list("details")]
    assert "jane" not in repr([kept, state.draft.source_map.to_plain(), state.bundle.text]).lower()
    for page in ("renames:declare", "history:revisions", "sources:table", "questions:memo"):
        assertNotContains(client_of(team.ana).get(reverse(page, args=["till"])), "Jane")
    [one] = state.table.renames.all()
    assert "destroyed" in renames.objection_to_undoing(one, [one], state)
