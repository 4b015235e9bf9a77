"""Personal data stays masked and dropped, whatever its column is called later and whichever table it reaches."""

import pytest
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from apps.accounts.tokens import create_token
from apps.audit.models import Event
from apps.builds.build import build_of
from apps.builds.services.bronze import revealed_by_rows
from apps.chain import tasks
from apps.chain.services import tables
from apps.core.errors import Conflict
from apps.sources import snapshots
from apps.sources.connections import add_connection
from apps.sources.models import Snapshot
from apps.workflow.state import state_of
from seshat_engine.maps.steps import keep
from tests.apps.chain.sources.months import (
    clear,
    confirm,
    csv_of,
    give,
    month,
    protect,
    receive,
    renamed,
    reopen,
    ruling_on,
    swapped,
    without,
)
from tests.apps.saved_steps import once
from tests.apps.team import client_of, run_jobs

JANUARY, FEBRUARY, MARCH = month(1), month(2), month(3)
BUYER = {"Customer Name": "Ordered By"}
FLAGGED = {"Customer Name", "Remarks"}


def first_month(team):
    team.upload(csv_of(JANUARY), "till")
    protect(team, "till", "Remarks", handling="drop")
    return "till"


@pytest.fixture
def till(team):
    """January's table: the profile flagged the names, and the analyst marked the remarks."""
    return once(first_month, team)


def held(table_id):
    """The reasons of the columns that are masked besides January's. Each must be dropped too."""
    state = state_of(table_id)
    names = (state.masked - FLAGGED) & set(state.counts.by_name)
    assert all(state.draft.source_map.column(name).pii for name in names)
    assert not [name for name in names if state.draft.source_map.column(name).is_kept]
    return {name: state.counts.by_name[name].pii_reason for name in names}


def assert_nothing_shows(team, table_id):
    client = client_of(team.dee)
    pages = ["table", "sources:table", "profile:overview", "profile:rows", "steps:sample"]
    shown = "".join(client.get(reverse(page, args=[table_id])).text for page in pages)
    shown += str(state_of(table_id).profile.to_plain())
    assert "Teapot" in shown or "S2000" in shown
    assert "madeup" not in shown.lower()
    assert "Secret" not in shown


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (renamed(FEBRUARY, {"Remarks": "REMARKS"}), {"REMARKS": "another spelling of Remarks"}),
        (renamed(JANUARY, BUYER), {"Ordered By": "has the rows of Customer Name"}),
        (renamed(FEBRUARY, BUYER), {"Ordered By": "arrived when a masked column left: Customer Name"}),
        (swapped(JANUARY, "Customer Name", "Sale"), {"Sale": "has the rows of Customer Name"}),
        (swapped(FEBRUARY, "Customer Name", "Item"), {"Item": "look like those of Customer Name"}),
        (FEBRUARY | {"Extra": FEBRUARY["Remarks"]}, {"Extra": "values of Remarks"}),
        (FEBRUARY | {"Extra": [one.upper() for one in JANUARY["Customer Name"]]}, {"Extra": "values of Customer Name"}),
        (
            dict(zip(FEBRUARY, [FEBRUARY["Sale"], [""] * 40, *list(FEBRUARY.values())[1:-1]], strict=True)),
            {"Item": "look like those of Customer Name", "Qty": "look like those of Remarks"},
        ),
        (
            FEBRUARY | {"Qty": [*JANUARY["Remarks"][:10], *FEBRUARY["Qty"][10:]]},
            {"Qty": "holds values of Remarks"},
        ),
    ],
    ids=["respelt", "renamed", "new rows", "swapped", "swapped, new rows", "copied", "capitals", "shifted", "partly"],
)
def test_personal_data_is_held_wherever_the_next_file_puts_it(team, till, cells, expected):
    delivery = receive(team, cells, till)
    preview = client_of(team.ana).get(delivery.get_absolute_url()).text
    assert "Teapot" in preview or "S2000" in preview
    assert "Secret" not in preview
    assert "madeup" not in preview.lower()
    confirm(team, delivery)
    reasons = held(till)
    assert reasons.keys() == expected.keys()
    assert all(expected[name] in reasons[name] for name in expected), reasons
    assert_nothing_shows(team, till)


@pytest.mark.parametrize(
    "cells",
    [
        FEBRUARY,
        FEBRUARY | {"Member": FEBRUARY["Paid"][::-1], "Boxes": FEBRUARY["Qty"][::-1], "Till": ["North", "South"] * 20},
        renamed(FEBRUARY, {"Item": "Article"}),
        {name: [] for name in FEBRUARY},
    ],
    ids=["next month", "new columns", "another renamed", "no rows"],
)
def test_sharing_flags_or_small_numbers_holds_nothing(team, till, cells):
    protect(team, till, "Gift", "Qty", handling="drop")
    give(team, till, cells)
    assert held(till).keys() == {"Gift", "Qty"}


def test_only_the_personal_one_of_several_renamed_columns_is_held(team, till):
    give(team, till, renamed(FEBRUARY, BUYER | {"Item": "Article", "Qty": "Units", "Sale": "SALE"}))
    assert held(till).keys() == {"Ordered By"}


def test_header_row_0_masks_the_same_columns_under_their_numbers(team, till):
    protect(team, till, "Gift", handling="drop")
    delivery = reopen(team, till, header_row=0)
    preview = client_of(team.ana).get(delivery.get_absolute_url())
    assert preview.context["first_rows"].masked == ["column_2", "column_4", "column_6"]
    confirm(team, delivery)
    assert held(till).keys() == {"column_2", "column_4", "column_6"}
    assert_nothing_shows(team, till)
    confirm(team, reopen(team, till, header_row=1))
    assert held(till).keys() == {"Gift"}


@pytest.mark.parametrize("first_reading", [0, 1])
def test_a_masked_value_is_refused_as_a_columns_name(team, till, first_reading):
    if not first_reading:
        confirm(team, reopen(team, till, header_row=0))
    delivery = reopen(team, till, header_row=3)
    preview = client_of(team.ana).get(delivery.get_absolute_url())
    assertContains(preview, "is a value of a masked column")
    assertNotContains(preview, "Madeup")
    error = confirm(team, delivery).error
    assert "Choose the right header row" in error
    assert "Madeup" not in error
    assert_nothing_shows(team, till)


def test_a_wrong_separator_keeps_the_one_column_masked(team):
    team.upload(csv_of({"Sale Date": [f"2024-01-{1 + n % 28:02}" for n in range(40)]} | JANUARY), "till")
    delivery = reopen(team, "till", separator=";")
    assertNotContains(client_of(team.ana).get(delivery.get_absolute_url()), "Madeup")
    confirm(team, delivery)
    assert held("till").keys() == state_of("till").counts.by_name.keys()


@pytest.mark.parametrize("separator", [",", ";"])
def test_a_masked_number_is_refused_as_a_columns_name_and_so_is_its_whole_row(team, separator):
    team.upload(csv_of({"Sale": JANUARY["Sale"], "Customer ID": [str(70000 + 7 * n) for n in range(40)]}), "till")
    assert (
        "is a value of a masked column" in confirm(team, reopen(team, "till", header_row=2, separator=separator)).error
    )


@pytest.mark.lengthy
def test_a_true_header_can_be_chosen_though_it_was_among_masked_values(team):
    team.upload(csv_of(JANUARY), "till")
    confirm(team, reopen(team, "till", header_row=0))
    protect(team, "till", "column_4", handling="drop")
    assert not confirm(team, reopen(team, "till", header_row=1)).error
    assert state_of("till").masked >= FLAGGED


def test_a_column_that_comes_back_a_month_later_under_another_name_is_held(team, till):
    give(team, till, without(FEBRUARY, "Remarks"))
    give(team, till, renamed(MARCH, {"Remarks": "Notes"}) | {"Discount": ["0.50", "1.25"] * 20})
    assert held(till) == {"Notes": "It arrived while a masked column was missing: Remarks."}
    give(team, till, renamed(month(4), {"Remarks": "Notes"}) | {"Till": ["North", "South"] * 20})
    assert held(till).keys() == {"Notes"}


@pytest.mark.lengthy
@pytest.mark.parametrize("is_alike", [False, True])
def test_a_column_is_still_missed_if_what_arrived_is_unlike_it_or_is_cleared(team, till, is_alike):
    other = {"Route": [f"By the long road to depot {n}" for n in range(40)] if is_alike else ["North", "South"] * 20}
    give(team, till, without(FEBRUARY, "Remarks") | other)
    assert held(till).keys() == {"Route"}
    if is_alike:
        clear(team, till, "Route")
    give(team, till, renamed(MARCH, {"Remarks": "Notes"}) | other)
    assert "Notes" in held(till)


@pytest.mark.lengthy
def test_a_marked_column_that_the_map_forgot_comes_back_dropped(team, till):
    give(team, till, without(FEBRUARY, "Remarks"))
    team.edit(till, lambda source_map: keep.forget.on_draft(state_of(till).counts, source_map, ["Remarks"]))
    give(team, till, MARCH)
    assert not state_of(till).draft.source_map.column("Remarks").is_kept


def test_a_copy_of_a_column_of_small_numbers_is_held(team, till):
    protect(team, till, "Qty", handling="drop")
    give(team, till, FEBRUARY | {"Extra": FEBRUARY["Qty"]})
    assert held(till)["Extra"] == "It holds the same values as Qty."


def test_two_columns_of_codes_that_swap_are_told_apart_by_both_moving(team):
    def codes(first):
        numbers = range(first, first + 40)
        return {"Customer ID": [f"C{n // 4}" for n in numbers], "Ticket": [f"T{n}777" for n in numbers]}

    team.upload(csv_of(codes(4000)), "till")
    give(team, "till", swapped(codes(5000), "Customer ID", "Ticket"))
    assert "Ticket" in state_of("till").masked


def test_a_rename_is_noticed_when_the_earlier_rows_are_destroyed(team, till, destroy):
    destroy(till)
    give(team, till, swapped(renamed(FEBRUARY, {"Remarks": "Notes"}), "Customer Name", "Qty"))
    assert held(till).keys() == {"Notes", "Qty"}


def test_a_map_that_nobody_worked_on_drops_the_column_month_after_month(team):
    team.upload(csv_of(JANUARY), "till")
    for cells in FEBRUARY, MARCH:
        give(team, "till", renamed(cells, BUYER))
        assert held("till") == {"Ordered By": "It arrived when a masked column left: Customer Name."}
    assert Event.objects.get(action="columns.held").details == {"positions": ["2"]}


@pytest.mark.lengthy
def test_a_warehouse_column_is_followed_too(team, warehouse):
    warehouse.sql(
        "CREATE TABLE bronze.held AS SELECT id, 'Madeup ' || id AS customer_name FROM generate_series(1, 30) id"
    )
    tables.add_warehouse_table(add_connection("dw", warehouse.dsn(), actor=team.ada), "bronze", "held", actor=team.ana)
    run_jobs()
    other_names = "ADD ordered_by text GENERATED ALWAYS AS ('Another ' || id::text) STORED"
    for change in "DROP customer_name", other_names:
        warehouse.sql(f"ALTER TABLE bronze.held {change}")
        for snapshot in Snapshot.objects.all():
            snapshots.expire(snapshot)
        tables.profile_again("held", actor=team.ana)
        run_jobs()
    warehouse.sql("DROP TABLE bronze.held")
    assert held("held").keys() == {"ordered_by"}
    token = create_token(team.dee, name="script", days=1, actor=team.dee)
    reply = client_of(team.dee).get("/api/v1/tables/held/profile", headers={"Authorization": f"Bearer {token}"})
    assertContains(reply, "ordered_by")
    assertNotContains(reply, "Madeup")


def test_governance_sees_why_a_column_is_held_and_its_ruling_lasts(team, till):
    give(team, till, renamed(JANUARY, BUYER))
    team.edit(till, lambda source_map: keep.forget.on_draft(state_of(till).counts, source_map, ["Customer Name"]))
    protect(team, till, "Ordered By", holds="none", handling="keep")
    assert "Ordered By" in state_of(till).masked
    team.edit(till)
    with pytest.raises(Conflict):
        team.submit(till)
    for page in "questions:memo", "profile:overview", "sources:table":
        assertContains(client_of(team.gil).get(reverse(page, args=[till])), "has the rows of Customer Name")
    team.answer_all(till)
    team.submit(till)
    review = client_of(team.gil).get(reverse("review:page", args=[till]))
    assert [line.column.source_name for line in review.context["bundle_view"].personal_kept] == ["Ordered By"]
    give(team, till, renamed(JANUARY, BUYER))
    assert "Ordered By" not in state_of(till).masked
    assert state_of(till).rounds.pending


@pytest.mark.lengthy
@pytest.mark.parametrize(
    "values",
    [JANUARY["Customer Name"], [f"madeup{n}@example.org" for n in range(40)], FEBRUARY["Customer Name"][::-1]],
    ids=["masked values", "e-mail addresses", "another kind"],
)
def test_a_ruling_lapses_when_the_column_holds_other_data(team, till, values):
    protect(team, till, "Item", holds="personal")
    clear(team, till, "Item")
    give(team, till, MARCH)
    assert "Item" not in state_of(till).masked
    give(team, till, month(4) | {"Item": values})
    assert held(till).keys() == {"Item"}
    protect(team, till, "Item", holds="none", handling="keep")
    assert ruling_on(till, "Item").status == "open"
    assert "Item" in state_of(till).masked
    clear(team, till, "Item")
    give(team, till, month(4) | {"Item": values})
    assert "Item" not in state_of(till).masked


def test_a_swap_closes_the_gate_and_an_ordinary_month_does_not(team, till):
    team.approve(till)
    give(team, till, FEBRUARY)
    assert state_of(till).is_cleared
    give(team, till, swapped(MARCH, "Customer Name", "Item"))
    assert not state_of(till).is_cleared
    assertContains(client_of(team.dee).get(reverse("table", args=[till])), "Item may now identify people")
    clear(team, till, "Customer Name")  # it holds the items now, but the approved rows still have the names there
    assert "Customer Name" not in state_of(till).masked
    assert "Customer Name" in revealed_by_rows(build_of(state_of(till)), stand_ins=False)


def test_marking_a_column_holds_its_copy_but_not_a_flag_that_mostly_agrees(team):
    flags = {"Gift": ["yes"] + ["no"] * 39, "Paid": ["yes"] * 2 + ["no"] * 38}
    team.upload(csv_of(JANUARY | flags | {"Extra": JANUARY["Remarks"]}), "till")
    protect(team, "till", "Extra", "Gift", handling="drop")
    state = state_of("till")
    assert state.masked == FLAGGED | {"Extra", "Gift"}
    assert state.draft.source_map.column("Remarks").reason.endswith("It holds the same values as Extra.")


def test_a_mark_made_while_the_new_file_is_read_is_followed(team, till, monkeypatch):
    find = tasks.holds.find

    def find_then_mark(*arguments):
        monkeypatch.undo()
        found = find(*arguments)
        protect(team, till, "Item", handling="drop")
        return found

    monkeypatch.setattr(tasks.holds, "find", find_then_mark)
    give(team, till, renamed(FEBRUARY, {"Item": "Article"}))
    assert held(till).keys() == {"Article"}


def test_values_are_held_in_another_table(team, till):
    cells = {"Ticket": FEBRUARY["Sale"], "Text": JANUARY["Remarks"][::-1], "Item": FEBRUARY["Item"]}
    assertNotContains(client_of(team.ana).get(receive(team, cells).get_absolute_url()), "Secret")
    team.upload(csv_of(cells), "desk")
    assert held("desk") == {"Text": "It holds values that were flagged as personal in the table till, in its column 4."}
    assert_nothing_shows(team, "desk")


@pytest.mark.parametrize(("name", "spreads"), [("REMARKS", True), ("Route", False)])
def test_a_column_held_on_suspicion_alone_holds_nothing_in_another_table(team, till, name, spreads):
    routes = [f"By the long road to depot {n}" for n in range(40)]
    give(team, till, without(FEBRUARY, "Remarks") | {name: routes})
    assert held(till).keys() == {name}
    team.upload(csv_of({"Trip": MARCH["Sale"], "Way": routes[::-1]}), "trips")
    assert ("Way" in held("trips")) == spreads


def test_the_same_file_as_a_new_table_has_the_same_masks(team, till):
    protect(team, till, "Gift", handling="drop")
    team.upload(csv_of(JANUARY), "again")
    assert state_of("again").masked == FLAGGED | {"Gift"}


@pytest.mark.lengthy
def test_a_mark_reaches_the_tables_that_have_the_values_already(team):
    team.upload(csv_of(JANUARY), "till")
    team.upload(csv_of(JANUARY), "again")
    team.upload(csv_of({"Ticket": FEBRUARY["Sale"], "Text": JANUARY["Remarks"], "Gift": JANUARY["Gift"]}), "desk")
    team.approve("desk")
    protect(team, "till", "Remarks", "Gift", handling="drop")
    assert state_of("again").masked == FLAGGED | {"Gift"}
    assert held("desk").keys() == {"Text"}
    assert not state_of("desk").is_cleared
    assert_nothing_shows(team, "desk")


def test_values_are_held_in_other_rows_of_the_same_table(team):
    extra = {"Referrer": JANUARY["Customer Name"][::-1], "Extra": JANUARY["Remarks"][::-1]}
    team.upload(csv_of(JANUARY | extra), "till")
    assert held("till") == {"Referrer": "It holds values of Customer Name, which is masked."}
    protect(team, "till", "Remarks", handling="drop")
    assert held("till").keys() == {"Referrer", "Extra"}


@pytest.mark.lengthy
def test_an_approval_from_before_there_were_holds_stands_until_something_moves(team, monkeypatch):
    extra = {"Referrer": JANUARY["Customer Name"][::-1]}
    with monkeypatch.context() as release:
        release.setattr("seshat_engine.profile.holds.search.HoldSearch.reasons", {})
        team.upload(csv_of(JANUARY | extra), "till")
    team.approve("till")
    give(team, "till", FEBRUARY | {"Referrer": FEBRUARY["Customer Name"][::-1]})
    assert state_of("till").is_cleared
