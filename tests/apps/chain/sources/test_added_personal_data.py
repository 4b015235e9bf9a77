"""A month of personal data is held, however many ordinary months it is added to."""

import pytest

from apps.chain.services import delivering
from apps.workflow.state import state_of
from tests.apps.chain.sources.months import clear, csv_of, month, protect, swapped
from tests.apps.saved_steps import once
from tests.apps.team import run_jobs

PHONES = [f"(212) 555-{n:04}" for n in range(100, 140)]
ADDRESSES = [f"madeup{n}@example.com" for n in range(40)]
NUMBERS = [str(n) for n in range(7000, 7040)]


def first_year(team):
    team.upload(csv_of(month(1, rows=600)), "till")
    protect(team, "till", "Remarks", handling="drop")
    return "till"


@pytest.fixture
def till(team):
    return once(first_year, team)


def add(team, cells):
    job = team.deliver("till", csv_of(cells))
    assert job.state == "done", job.error


def held():
    state = state_of("till")
    return {name: state.counts.by_name[name].pii_reason for name in state.masked - {"Customer Name", "Remarks"}}


@pytest.mark.parametrize(
    ("cells", "column", "reason"),
    [
        (month(2) | {"Sale": PHONES}, "Sale", "shape of phone numbers"),
        (swapped(month(2), "Customer Name", "Item"), "Item", "look like those of Customer Name"),
        (month(2) | {"Sale": month(1)["Customer Name"]}, "Sale", "values of Customer Name"),
    ],
    ids=["phone numbers", "swapped", "known names"],
)
def test_it_is_held_and_dropped(team, till, cells, column, reason):
    add(team, cells)
    assert held().keys() == {column}
    assert reason in held()[column]
    assert not state_of(till).draft.source_map.column(column).is_kept


@pytest.mark.parametrize(
    "cells",
    [month(2), month(2, rows=1), month(2) | {"Customer Name": [""] * 40}, month(2) | {"Sale": NUMBERS}],
    ids=["next month", "one row", "no customers", "other numbering"],
)
def test_an_ordinary_month_holds_nothing(team, till, cells):
    add(team, cells)
    assert held() == {}


def test_one_number_that_passes_as_a_card_by_chance_holds_nothing(team, till):
    add(team, month(2, rows=1) | {"Sale": ["4111111111111111"]})
    assert held() == {}


def test_a_swap_closes_the_gate_and_news_of_a_dropped_column_does_not(team, till):
    team.approve(till)
    add(team, month(2) | {"Remarks": PHONES})
    add(team, month(4) | {"Remarks": ADDRESSES})
    assert state_of(till).is_cleared
    add(team, swapped(month(3), "Customer Name", "Item"))
    assert not state_of(till).is_cleared


def test_a_period_that_is_sent_again_is_searched_too(team):
    def dated(cells, day):
        return cells | {"Sold on": [day] * len(cells["Sale"])}

    team.upload(csv_of(dated(month(1, rows=600), "2024-01-15")), "till")
    add(team, dated(month(2), "2024-02-15"))
    again = csv_of(dated(month(2) | {"Sale": PHONES}, "2024-02-15"))
    team.deliver("till", again, mode="period", first="2024-02-01", last="2024-02-29")
    assert (state_of("till").counts.row_count, held().keys()) == (640, {"Sale"})


def test_a_ruling_on_the_added_rows_covers_later_months_like_them(team, till):
    add(team, month(2) | {"Sale": PHONES})
    clear(team, till, "Sale")
    add(team, month(3) | {"Sale": [one.replace("212", "646") for one in PHONES]})
    add(team, month(4))
    assert held() == {}


@pytest.mark.parametrize("values", [ADDRESSES, NUMBERS], ids=["e-mail addresses", "numbers"])
def test_a_ruling_lapses_once_when_another_kind_of_data_is_added(team, till, values):
    clear(team, till, "Customer Name")
    add(team, month(2))
    assert "Customer Name" not in state_of(till).masked
    add(team, month(3) | {"Customer Name": values})
    assert "Customer Name" in state_of(till).masked
    assert "another kind of data" in state_of(till).counts.by_name["Customer Name"].pii_reason
    clear(team, till, "Customer Name")
    add(team, month(4) | {"Customer Name": [f"1{one}" for one in values]})
    assert "Customer Name" not in state_of(till).masked


def test_a_ruling_given_after_the_rows_were_taken_back_does_not_cover_them(team, till):
    add(team, month(2) | {"Sale": PHONES})
    delivering.take_back(till, 2, actor=team.ana)
    run_jobs()
    clear(team, till, "Sale")
    add(team, month(3) | {"Sale": PHONES})
    assert held().keys() == {"Sale"}
