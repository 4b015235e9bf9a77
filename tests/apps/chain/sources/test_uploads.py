import os
from datetime import timedelta
from io import BytesIO
from pathlib import Path

import pytest
import xlsxwriter
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.urls import reverse
from django.utils import timezone
from pytest_django.asserts import assertContains, assertNotContains

from apps.audit.models import Event
from apps.chain.tasks import keep_up
from apps.jobs.models import Job
from apps.sources.models import Delivery, Table
from apps.workflow.state import state_of
from tests.apps.team import client_of, run_jobs

SALES = b"sale_id,item,amount\n1,Tea,2.50\n2,Bun,1.25\n3,Jam,4.00\n"
RAGGED = SALES + b"4,Tea, green,2.50\n5,Bun,1.25\n"


@pytest.fixture
def ana(team, settings, tmp_path):
    settings.UPLOAD_FOLDER = tmp_path / "uploads"
    settings.UPLOAD_FOLDER.mkdir()
    return client_of(team.ana)


def send(client, *contents, to=None):
    files = [SimpleUploadedFile(f"Sales {number}.csv", content) for number, content in enumerate(contents, 1)]
    url = reverse("sources:replace", args=[to]) if to else reverse("sources:add")
    return client.post(url, {"files": files}, follow=True)


def post(client, page, **fields):
    reply = client.post(page.request["PATH_INFO"], fields | {"shown": page.context["shown"]})
    run_jobs()
    return reply


def test_a_confirmed_upload_becomes_a_profiled_table(ana):
    page = send(ana, SALES)
    assertContains(page, 'value="sales_1"')
    assertContains(page, "Detected: Comma")
    assertContains(page, "Jam")
    assert post(ana, page, confirm="", table_id="tea").url == "/tables/tea/"
    assert state_of("tea").profile.row_count == 3
    assert ana.get(page.request["PATH_INFO"]).url == "/tables/tea/"


def test_only_the_uploader_sees_the_preview_and_personal_columns_are_masked(ana, team):
    page = send(ana, b"item,Customer Name,note\nTea,Imogen Madeup,write to imogen@example.org\nBun,Otto Madeup,x\n")
    assertContains(page, "Tea")
    assertNotContains(page, "Madeup")
    assertNotContains(page, "example.org")
    assertContains(page, "Customer Name, note")
    assert client_of(team.max).get(page.request["PATH_INFO"]).status_code == 404


def test_a_correction_is_shown_before_it_can_be_confirmed(ana):
    page = send(ana, "item;town\nTea;Łódź\nBun;Łódź\n".encode("cp1250"))
    changed = post(ana, page, confirm="", table_id="tea", encoding="cp1251")
    assertContains(changed, "Check the new preview")
    assertContains(changed, "Јуdџ")
    assert not Table.objects.exists()
    assertContains(post(ana, page, header_row=-1), "Header row: Ensure")
    page = post(ana, page, table_id="tea", encoding="cp1250")
    assertContains(page, 'value="tea"')
    post(ana, page, confirm="", table_id="tea", encoding="cp1250")
    assert state_of("tea").profile.by_name["town"].values.top[0].value == "Łódź"


def test_sheet_and_header_row_can_be_chosen(ana):
    content = BytesIO()
    with xlsxwriter.Workbook(content) as book:
        book.add_worksheet("Large").write_column(0, 0, ["item", *"abcdefgh"])
        book.add_worksheet("Small").write_column(0, 0, ["Report", "town", "Oslo"])
    page = send(ana, content.getvalue())
    assertContains(page, "Detected: Large")
    assertNotContains(page, "Separator")
    page = post(ana, page, sheet="Small", header_row=2)
    post(ana, page, confirm="", table_id="towns", sheet="Small", header_row=2)
    assert list(state_of("towns").profile.by_name) == ["town"]


def test_each_of_several_files_has_its_own_reading(ana):
    page = send(ana, SALES, b"amount:sale_id\n9.00:4\n")
    second = ana.get(reverse("sources:preview", args=[Delivery.objects.get().pk, 1]))
    post(ana, second, separator=":")
    post(ana, page, confirm="", table_id="tea")
    assert str(state_of("tea").profile.by_name["amount"].sum) == "16.75"


def test_ragged_rows_are_shown_by_line_and_set_aside_only_on_record(ana):
    page = send(ana, RAGGED)
    assertContains(page, '<p class="code">5</p>', html=True)
    assertContains(post(ana, page, confirm="", table_id="tea"), "choose to set those rows aside")
    post(ana, page, confirm="", table_id="tea", set_aside_ragged="on")
    profile = state_of("tea").profile
    assert (profile.row_count, profile.rows_set_aside) == (4, 1)
    assert Event.objects.get(action="table.added").details["ragged_rows_set_aside_in"] == ["Sales 1.csv"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"\n\n", "is empty"), (b"%PDF-1.7", "is a PDF"), (b"PK\x03\x04 cut short", "damaged")],
)
def test_an_unusable_file_is_refused_with_its_cause(ana, content, cause):
    page = send(ana, content)
    assertContains(page, cause)
    post(ana, page, confirm="", table_id="tea")
    assert not Table.objects.exists()


def test_a_file_of_no_bytes_is_refused_at_once(ana):
    assertContains(send(ana, SALES, b""), "Sales 2.csv is empty")
    assert not Delivery.objects.exists()


def test_an_upload_that_breaks_off_leaves_nothing(ana, settings):
    body = encode_multipart(BOUNDARY, {"files": [SimpleUploadedFile(name, SALES) for name in ("a.csv", "b.csv")]})
    cut_short = body[: body.rindex(b"Jam")]
    assertContains(ana.generic("POST", reverse("sources:add"), cut_short, MULTIPART_CONTENT), "broke off")
    assert not Delivery.objects.exists()
    assert not list(settings.UPLOAD_FOLDER.iterdir())


def test_a_file_over_the_limit_is_refused_and_not_kept(ana, monkeypatch, settings):
    monkeypatch.setenv("SESHAT_WEB_MAX_FILE_BYTES", "20")
    assertContains(send(ana, SALES), "Sales 1.csv is over the limit of 20 bytes")
    assert not list(settings.UPLOAD_FOLDER.iterdir())


@pytest.mark.parametrize(("table_id", "cause"), [("sales", "Another table has this id"), ("Tea!", "lower-case")])
def test_a_refused_id_loses_neither_the_upload_nor_what_was_typed(ana, sales, table_id, cause):
    page = send(ana, SALES)
    refused = post(ana, page, confirm="", table_id=table_id)
    assertContains(refused, cause)
    assertContains(refused, f'value="{table_id}"')
    assert post(ana, page, confirm="", table_id="tea").url == "/tables/tea/"


def test_a_reading_can_be_corrected_later_without_a_new_upload(ana, team):
    post(ana, send(ana, b"item:amount\nTea:2\nBun:3\n"), confirm="", table_id="tea")
    reread = reverse("sources:reread", args=["tea"])
    assert client_of(team.max).post(reread).status_code == 403
    page = ana.post(reread, follow=True)
    post(ana, post(ana, page, separator=":"), confirm="", separator=":")
    assert [column.source_name for column in state_of("tea").draft.source_map.columns] == ["item", "amount"]


def test_a_new_upload_stops_the_profile_of_the_old_one(ana):
    page = send(ana, SALES)
    ana.post(page.request["PATH_INFO"], {"confirm": "", "table_id": "tea", "shown": page.context["shown"]})
    post(ana, send(ana, SALES + b"4,Tea,2.50\n", to="tea"), confirm="")
    assert list(Job.objects.filter(kind="profile").values_list("state", flat=True)) == ["cancelled", "done"]
    assert state_of("tea").profile.row_count == 4


def test_abandoned_uploads_are_deleted_and_confirmed_ones_kept(ana, settings, django_capture_on_commit_callbacks):
    post(ana, send(ana, SALES), confirm="", table_id="tea")
    send(ana, SALES)
    Delivery.objects.update(created_at=timezone.now() - timedelta(days=8))
    send(ana, SALES)
    left_by_a_crash = Path(settings.UPLOAD_FOLDER, "arriving-1")
    left_by_a_crash.touch()
    os.utime(left_by_a_crash, (0, 0))
    with django_capture_on_commit_callbacks(execute=True):
        keep_up()
    assert [bool(one.confirmed_at) for one in Delivery.objects.all()] == [True, False]
    kept = {path.with_suffix("") for path in settings.UPLOAD_FOLDER.iterdir()}
    assert kept == {one.uploads.get().path for one in Delivery.objects.all()}
