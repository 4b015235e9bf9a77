"""A script may add a file that reads just as the confirmed ones did. Anything else waits for a person."""

import pytest
from django.urls import reverse

from apps.audit.models import Event
from apps.jobs.models import Job
from apps.sources.models import Delivery
from apps.workflow.models import InboxItem
from apps.workflow.state import state_of
from tests.apps.chain.sources.feeding import (
    HEADER,
    append,
    confirm_by_api,
    holds,
    post_file,
    rows_of,
    script_of,
    text_of,
    till,
    workbook,
)
from tests.apps.team import client_of, run_jobs


@pytest.fixture
def script(team):
    return script_of(team.max)


def start(team, content, name="january.csv", **fields):
    ana = client_of(team.ana)
    assert confirm_by_api(ana, post_file(ana, content, name, **fields), id="till").status_code == 202
    run_jobs()


@pytest.mark.parametrize(
    "february",
    [
        till(2),
        b"\xef\xbb\xbf" + till(2).replace(b"\n", b"\r\n"),
        text_of([row[::-1] for row in rows_of(2)], HEADER[::-1]),
        text_of(rows_of(2), [name.upper() for name in HEADER]),
        till(2).replace(b"Tea", "Thé".encode()),
    ],
)
def test_a_routine_file_takes_one_call(team, script, february):
    start(team, till(1))
    assert "job" in append(script, february).json()
    run_jobs()
    assert holds() == (40, 440)


def test_the_record_says_whose_confirmation_covers_a_scripts_file(team, script):
    start(team, till(1))
    for month in (2, 3):
        append(script, till(month))
    run_jobs()
    event = Event.objects.filter(action="delivery.added").last()
    assert (event.actor, event.via_token, event.details["read_as_delivery"]) == ("max", True, 1)
    assert state_of("till").bundle.open().provenance.reading_confirmed.name == str(team.ana)


@pytest.mark.parametrize(
    ("february", "cause"),
    [
        (text_of(rows_of(2), ["Receipt", "Sold On", "Product", "Amount"]), "lacks Item and has 1 new column"),
        (text_of([row[:3] for row in rows_of(2)], HEADER[:3]), "lacks Amount"),
        (text_of(rows_of(2), separator=";"), "in its separator"),
        (b"Till report\n\n" + till(2), "the line of its header"),
        (till(2) + b"R9,2024-02-21,Tea, green,1.00\n", "ragged"),
        (till(2).replace(b"Tea", "Thé glacé".encode("cp1252")), "Check its accents"),
        (workbook({"Till": rows_of(2)}), "in another format"),
        (b"sku,colour\n1,red\n", "no column in common"),
        (b"%PDF-1.7", "is a PDF"),
    ],
)
def test_anything_else_waits_for_a_person(team, script, february, cause):
    start(team, till(1))
    reply = append(script, february)
    assert (reply.status_code, "job" in reply.json()) == (201, False)
    assert cause in reply.json()["waits_because"]
    assert not Job.objects.unfinished().exists()


def test_once_a_person_has_confirmed_a_new_layout_it_is_routine(team, script):
    start(team, till(1))
    waiting = append(script, text_of(rows_of(2), separator=";"))
    assert [confirm_by_api(one, waiting).status_code for one in (script, client_of(team.ana))] == [403, 403]
    assert [confirm_by_api(client_of(team.max), waiting).status_code for _ in range(2)] == [202, 409]
    assert "job" in append(script, text_of(rows_of(3), separator=";")).json()
    run_jobs()
    assert holds() == (60, 660)


def test_a_file_that_is_held_already_is_refused_and_not_kept(team, script):
    start(team, till(1))
    assert [append(script, till(2), name).status_code for name in ("feb.csv", "feb (1).csv")] == [201, 409]
    assert Delivery.objects.count() == 2


def test_replacing_always_waits_and_its_reply_is_as_released(team, script):
    start(team, till(1))
    assert post_file(script, till(2), table="till").json().keys() == {"id", "confirm_at"}


def test_appending_needs_a_table(script):
    assert post_file(script, till(1), mode="append").status_code == 422


def test_a_table_remembers_its_sheet(team, script):
    def book(month, returns="Returns"):
        return workbook({"Sales": rows_of(month), returns: rows_of(month, days=[1, 2], amount="-1")})

    start(team, book(1), "january.xlsx", sheet="Returns")
    assert "job" in append(script, book(2), "february.xlsx").json()
    ana = client_of(team.ana)
    confirm_by_api(ana, append(ana, book(3), "march.xlsx", mode="replace"))
    run_jobs()
    assert holds() == (2, -2)
    lost = append(ana, book(4, "Refunds"), "april.xlsx")
    assert "the sheet Returns, which april.xlsx does not have" in lost.json()["waits_because"]
    assert confirm_by_api(ana, lost).status_code == 422


@pytest.mark.parametrize(
    ("first", "second", "is_routine"),
    [("Sales Jan 24", "Sales Feb 24", True), ("2024-01", "2024-02", True), ("Sheet2", "Sheet1", False)],
)
def test_a_sheet_may_be_named_for_its_month(team, script, first, second, is_routine):
    start(team, workbook({first: rows_of(1)}), "january.xlsx")
    assert ("job" in append(script, workbook({second: rows_of(2)}), "february.xlsx").json()) == is_routine


def test_a_table_remembers_a_header_row_that_was_chosen(team, script):
    banner = b"Shop,Day,Thing,Sum\n"
    start(team, banner + till(1), header_row=2)
    assert "job" in append(script, banner + till(2)).json()
    run_jobs()
    assert holds() == (40, 440)


def test_a_script_can_profile_again_and_take_back(team, script):
    start(team, till(1))
    append(script, till(2))
    run_jobs()
    first, second = (script.post("/api/v1/tables/till/profile") for _ in range(2))
    assert (first.status_code, first.json()) == (202, second.json())
    assert [script.post("/api/v1/tables/till/deliveries/2/take-back").status_code for _ in range(2)] == [202, 409]
    run_jobs()
    assert holds() == (20, 220)


def test_a_file_that_waits_is_in_its_senders_inbox_until_it_is_dealt_with(team, script):
    start(team, till(1))
    waiting = append(script, text_of(rows_of(2), separator=";")).json()
    items = InboxItem.objects.of(team.max).filter(kind=InboxItem.Kind.FEED)
    assert waiting["confirm_at"].endswith(items.get().url)
    client_of(team.max).post(reverse("sources:discard", args=[waiting["id"]]))
    assert not items.exists()
