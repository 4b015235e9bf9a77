import json

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from apps.sources.models import Delivery, Upload
from apps.workflow.state import state_of
from tests.apps.chain.sources.test_uploads import ana, post, send  # noqa: F401
from tests.seshat_engine.readers.reading import xlsx_of

# ruff: noqa: F811

REPORT = b"store,item,amount\nNorth,Tea,2.50\n,Bun,1.25\nSouth,Jam,4.00\n,Oil,9.10\nAlles,,16.85\n"


def stored():
    return [one.read_options for one in Delivery.objects.latest("created_at").uploads.all()]


def test_the_preview_shows_what_was_set_aside_and_it_can_be_overruled_either_way(ana):
    page = send(ana, REPORT)
    for text in ("Alles", "16.85", "A total of other rows", 'aria-label="Keep line 6"'):
        assertContains(page, text)
    choices = {"keep_lines": ["6", ""], "set_aside_lines": ["2", "4-5"]}
    page = post(ana, page, confirm="", table_id="tea", **choices)
    assertContains(page, "Check the new preview")
    assertContains(page, '" checked', count=4)
    post(ana, page, confirm="", table_id="tea", **choices)
    profile = state_of("tea").profile
    assert (profile.row_count, str(profile.by_name["amount"].sum)) == (2, "18.10")
    assert "Alles" not in str(stored()) + str(profile.notices + profile.warnings)


def test_the_next_file_is_filled_down_too_but_keeps_its_lines(ana):
    page = send(ana, REPORT)
    assertContains(page, 'value="store"')
    assertNotContains(page, "group_column")
    choices = {"fill_down": "store", "set_aside_lines": "3"}
    post(ana, post(ana, page, **choices), confirm="", table_id="tea", **choices)
    assert state_of("tea").profile.row_count == 3
    page = send(ana, REPORT, to="tea")
    assert stored() == [{"fill_down": ["store"]}]
    post(ana, page, confirm="", fill_down="store")
    profile = state_of("tea").profile
    assert (profile.row_count, profile.by_name["store"].missing_count) == (4, 0)


def test_reading_all_files_alike_leaves_each_its_own_lines(ana):
    page = send(ana, REPORT, REPORT)
    post(ana, ana.get(reverse("sources:preview", args=[Delivery.objects.get().pk, 1])), keep_lines="6")
    post(ana, page, for_all="", fill_down="store", set_aside_lines="2")
    assert stored() == [{"fill_down": ["store"], "set_aside_lines": [2]}, {"fill_down": ["store"], "keep_lines": [6]}]


def test_another_sheet_starts_without_the_chosen_lines(ana):
    page = send(ana, xlsx_of([["item", "qty"], ["Tea", 1], ["Jam", 5]]))
    post(ana, post(ana, page, set_aside_lines="2"), set_aside_lines="2", sheet="Sheet")
    assert stored() == [{"sheet": "Sheet"}]


def test_mistaken_lines_are_explained_and_can_be_corrected(ana):
    page = send(ana, REPORT)
    assertContains(post(ana, page, keep_lines="six"), "Give line numbers")
    page = post(ana, page, keep_lines="6", set_aside_lines="6")
    assertContains(page, "Line 6 is both kept and set aside")
    for field in "keep_lines", "set_aside_lines":
        assertContains(page, f'name="{field}" value="6"')


def test_personal_data_is_masked_in_rows_that_are_set_aside(ana):
    page = send(ana, REPORT + b"\nCustomer Name,Visits,Email\nImogen Madeup,3,imogen@example.org\n")
    for shown in (page, post(ana, page, header_row=2)):
        assertContains(shown, "Visits")
        assertNotContains(shown, "Madeup")
        assertNotContains(shown, "example.org")
    page = send(ana, b"item,Customer Name,qty\nTea,Otto Madeup,1\nJam,Ida Madeup,5\n\nMethod,Count\nCash,2\n")
    assertNotContains(post(ana, page, set_aside_lines="2"), "Madeup")
    assertNotContains(post(ana, page, header_row=5), "Madeup")


def test_each_table_below_is_masked_by_its_own_header(ana):
    first = b"Region,Order,Item,Amount\nNorth,A1,Tea,10.25\nSouth,A2,Jam,20.10\n"
    people = b"\nCustomer name,Visits,Owed\nImogen Madeup,3,4.5\nOtto Madeup,8,5.5\n"
    page = send(ana, first + b"Order,Item,Region,Amount\nA5,Oil,East,5.55\n" + people)
    assertContains(page, "Visits")
    assertNotContains(page, "Madeup")
    page = send(ana, first + (b"\nMethod,Count\nCash,2\n" + first) * 7 + people)
    assertContains(page, "The header of another table", count=8)
    assertNotContains(page, "Madeup")


def test_keys_of_json_that_are_values_are_masked_and_never_stored(ana):
    orders = {"orders": [{"item": "Tea", "qty": 2}]}
    page = send(ana, json.dumps({f"{name}@example.org": orders for name in ("ida", "otto")}).encode())
    assertNotContains(page, "example.org")
    post(ana, page, confirm="", table_id="tea")
    profile = state_of("tea").profile
    assert (profile.row_count, list(profile.sensitive_columns)) == (2, ["list_key"])
    assert "example.org" not in str(stored()) + str(profile.notices + profile.warnings)


def test_the_api_takes_the_same_choices(ana):
    def upload(count=1, **fields):
        files = [SimpleUploadedFile("sales.csv", REPORT) for _ in range(count)]
        return ana.post("/api/v1/uploads", {"files": files} | fields)

    assertContains(upload(2, keep_lines="6"), "belong to one file", status_code=422)
    assertContains(upload(keep_lines="six"), "Give line numbers", status_code=422)
    assert not Upload.objects.exists()
    reply = upload(keep_lines="6", set_aside_lines="2-3", fill_down=["store", "item"], group_column="false")
    choices = {"keep_lines": "6", "set_aside_lines": ["2", "3"], "fill_down": ["item", "store"]}
    post(ana, ana.get(reply.json()["confirm_at"]), confirm="", table_id="tea", **choices)
    assert state_of("tea").profile.row_count == 3
