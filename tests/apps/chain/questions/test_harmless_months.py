"""Rows that disagree where the map keeps every value are no reason to ask anything again."""

import pytest

from apps.workflow.state import state_of
from tests.apps.feeds.watching import open_kinds

pytestmark = pytest.mark.django_db

HEADER = "Receipt,City,State,Amount"
ONE_STATE_EACH = ["Salem,Oregon", "Akron,Ohio", "Dayton,Ohio", "Bend,Oregon"] * 15


def sales(places, first=0):
    return "\n".join([HEADER, *(f"R{n},{place},{n % 9}.50" for n, place in enumerate(places, first))])


def with_state_in_the_key(source_map):
    star = source_map.gold_star
    [place] = star.dimensions
    assert place.attributes == ["city", "state"]
    place.natural_key = ["city", "state"]


def test_a_city_in_a_second_state_reopens_nothing_if_both_are_in_the_key(team):
    team.upload(sales(ONE_STATE_EACH).encode())
    team.edit("sales", with_state_in_the_key)
    team.approve("sales")

    for places, mode in [([*ONE_STATE_EACH, "Salem,Ohio"], "append"), (ONE_STATE_EACH * 3, "replace")]:
        team.deliver("sales", sales(places, first=100), mode=mode)
        state = state_of("sales")
        assert (state.outcome.blockers, state.draft.undecided, state.questions.open_items) == ([], [], [])
        assert ("dimension:City" in state.questions.raised) == (mode == "append")
        assert open_kinds("sales") == ([] if mode == "append" else ["rows_lost"])


def test_it_is_asked_about_if_the_state_is_only_an_attribute(team):
    team.approve(team.upload(sales(ONE_STATE_EACH).encode()))
    team.deliver("sales", sales([*ONE_STATE_EACH, "Salem,Ohio"], first=100))

    state = state_of("sales")
    assert [one.code for one in state.outcome.blockers] == ["dimension_fan_out"]
    assert [item.question.key for item in state.questions.open_items] == ["dimension:City"]
