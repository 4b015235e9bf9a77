"""A month of personal data is held, however many ordinary months it is added to."""

import pytest
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from apps.chain.services import delivering, tables
from apps.workflow.state import state_of
from tests.apps.chain.sources.months import clear, csv_of, month, protect, receive, renamed, swapped
from tests.apps.saved_steps import once
from tests.apps.team import client_of, run_jobs

PHONES = [f"(212) 555-{n:04}" for n in range(100, 140)]
ADDRESSES = [f"madeup{n}@example.com" for n in range(40)]
BLANK = [""] * 40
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


def dated(cells, day):
    return cells | {"Sold on": [day] * len(cells["Sale"])}


def deliveries(team):
    return client_of(team.ana).get("/api/v1/tables/till/deliveries").json()


def held():
    state = state_of("till")
    return {name: state.counts.by_name[name].pii_reason for name in state.masked - {"Customer Name", "Remarks"}}


@pytest.mark.parametrize(
    ("cells", "column", "reason"),
    [
        (month(2) | {"Sale": PHONES}, "Sale", "shape of phone numbers"),
        (swapped(month(2), "Customer Name", "Item"), "Item", "look like those of Customer Name"),
        (month(2) | {"Sale": month(1)["Customer Name"]}, "Sale", "values of Customer Name"),
        (month(2) | {"Qty": PHONES}, "Qty", "shape of phone numbers"),
        (renamed(month(2), {"Customer Name": "Ordered"}), "Ordered", "arrived when a masked column left"),
        (month(2) | {"Ordered": month(2)["Customer Name"], "Customer Name": BLANK}, "Ordered", "arrived when"),
    ],
    ids=["phone numbers", "swapped", "known names", "in a quantity", "renamed", "moved"],
)
def test_it_is_held_and_dropped(team, till, cells, column, reason):
    add(team, cells)
    assert held().keys() == {column}
    assert reason in held()[column]
    assert not state_of(till).draft.source_map.column(column).is_kept


@pytest.mark.parametrize(
    "cells",
    [
        month(2),
        month(2, rows=1),
        month(2) | {"Customer Name": BLANK},
        month(2) | {"Sale": NUMBERS},
        renamed(month(2), {"Item": "Article"}) | {"Customer Name": BLANK},
        dict.fromkeys(month(2), BLANK),
    ],
    ids=["next month", "one row", "no customers", "other numbering", "another renamed", "all blank"],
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


def test_a_ruling_given_after_the_rows_were_taken_back_does_not_cover_them(team):
    team.upload(csv_of(month(1, rows=600) | {"Sale": [f"2024-{n:05}" for n in range(600)]}), till := "till")
    add(team, month(2) | {"Sale": PHONES})
    delivering.take_back(till, 2, actor=team.ana)
    run_jobs()
    clear(team, till, "Sale")
    add(team, month(3) | {"Sale": PHONES})
    assert held().keys() == {"Sale"}


def test_rows_that_return_when_their_correction_is_taken_back_are_searched(team):
    team.upload(csv_of(dated(month(1, rows=600), "2024-01-15")), "till")
    add(team, dated(month(2) | {"Sale": PHONES}, "2024-02-15"))
    team.deliver("till", csv_of(dated(month(2), "2024-02-15")), mode="period", first="2024-02-01", last="2024-02-29")
    clear(team, "till", "Sale")
    assert held() == {}
    delivering.take_back("till", 3, actor=team.ana)
    run_jobs()
    assert held().keys() == {"Sale"}


def test_the_right_file_is_not_held_for_the_swapped_one_that_was_taken_back(team, till):
    february = month(2)
    add(team, swapped(february, "Customer Name", "Sale"))
    delivering.take_back(till, 2, actor=team.ana)
    run_jobs()
    clear(team, till, "Sale")
    add(team, february)
    assert held() == {}


def test_a_ruling_covers_the_masked_values_that_the_column_had_and_no_others(team):
    year = month(1, rows=900)
    team.upload(csv_of(year | {"Sale": year["Sale"][:300] * 3}), "till")
    add(team, month(2) | {"Sale": year["Customer Name"][:30] + year["Sale"][:10]})
    clear(team, "till", "Sale")
    add(team, month(3) | {"Sale": year["Customer Name"][:30] + year["Sale"][:10]})
    assert held() == {}
    add(team, month(4) | {"Sale": year["Customer Name"][30:60] + year["Sale"][:10]})
    assert held().keys() == {"Sale"}


def test_a_hashed_column_stays_in_the_map(team):
    team.upload(csv_of(month(1, rows=600) | {"Ref": ADDRESSES * 15}), "till")
    protect(team, "till", "Ref", handling="hash")
    team.approve("till")
    add(team, month(2) | {"Ref": PHONES})
    assert state_of("till").is_cleared


@pytest.mark.parametrize(
    "cells", [swapped(month(2), "Customer Name", "Item"), month(2) | {"Item": ADDRESSES}], ids=["swapped", "e-mail"]
)
def test_the_preview_and_the_verdict_tell_of_it_until_it_is_taken_back(team, till, cells):
    team.approve(till)
    ana, delivery = client_of(team.ana), receive(team, cells, till)
    ana.get(delivery.get_absolute_url())
    run_jobs()
    preview = ana.get(delivery.get_absolute_url())
    assertContains(preview, "seems to hold personal data")
    assertNotContains(preview, "Nothing unusual")
    add(team, cells)
    add(team, month(3))
    assert [(one["kind"], one["columns"]) for one in deliveries(team)["open_findings"]] == [("personal_data", ["Item"])]
    assertContains(ana.get("/inbox/"), "seems to hold personal data")
    assertContains(ana.get(reverse("feeds:deliveries", args=[till])), "Take delivery 2 back")
    delivering.take_back(till, 2, actor=team.ana)
    run_jobs()
    assert deliveries(team)["open_findings"] == []


def test_the_finding_ends_with_a_map_that_drops_the_column(team, till):
    team.approve(till)
    add(team, swapped(month(2), "Customer Name", "Item"))
    assertContains(client_of(team.ana).get(reverse("sources:take_back", args=[till, 2])), "go back to revision")
    team.approve(till)
    run_jobs()
    assert deliveries(team)["open_findings"] == []


def test_a_second_swap_is_found_like_the_first_and_profiling_again_repeats_nothing(team, till):
    team.approve(till)
    for number in 2, 3:
        add(team, swapped(month(number), "Customer Name", "Item"))
        tables.profile_again(till, actor=team.ana)
        run_jobs()
        assert [one["kind"] for one in deliveries(team)["open_findings"]] == ["personal_data"]
        assert not state_of(till).is_cleared
        delivering.take_back(till, number, actor=team.ana)
        run_jobs()
        clear(team, till, "Item")
        team.approve(till)
        assert (held(), deliveries(team)["open_findings"]) == ({}, [])
