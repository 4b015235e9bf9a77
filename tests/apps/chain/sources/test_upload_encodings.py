"""An upload's encoding is stored with it, and the table's next upload starts from it."""

from importlib import import_module

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from pytest_django.asserts import assertContains, assertNotContains

from apps.chain.services.tables import profile_again
from apps.sources.models import Table, Upload
from apps.workflow.state import state_of
from tests.apps.chain.sources.test_uploads import ana, post, send
from tests.apps.team import run_jobs

__all__ = ["ana"]

TOWNS = "item;town\nTea;Łódź\nBun;Łódź\nJam;Gdańsk\n"
LATE = "item;town\n" + f"{'Tea ' * 25};Lodz\n" * 80_000 + "Bun;Łódź\nJam;Gdańsk\n"


@pytest.fixture
def polish(ana):
    """A table whose first upload was corrected to cp1250."""
    page = post(ana, send(ana, TOWNS.encode("cp1250")), table_id="tea", encoding="cp1250")
    post(ana, page, confirm="", table_id="tea", encoding="cp1250")


@pytest.fixture
def short_previews(monkeypatch):
    monkeypatch.setattr("seshat_engine.readers.files._PREVIEW_CELLS", 1)


def stored_encodings():
    return [upload.read_options.get("encoding") for upload in Table.objects.get(pk="tea").delivery.uploads.all()]


def towns():
    return {one.value for one in state_of("tea").profile.by_name["town"].values.top}


def test_the_next_upload_starts_from_the_correction_and_another_table_does_not(ana, polish):
    page = send(ana, TOWNS.encode("cp1250"), to="tea")
    assertContains(page, "Łódź")
    assertContains(page, "An earlier upload to this table was read as cp1250 too")
    post(ana, page, confirm="")
    assert (stored_encodings(), towns()) == (["cp1250"], {"Łódź", "Gdańsk"})
    assertNotContains(send(ana, TOWNS.encode("cp1250")), "Łódź")


def test_an_upload_through_the_api_starts_from_it_too(ana, polish):
    files = [SimpleUploadedFile("april.csv", TOWNS.encode("cp1250"))]
    reply = ana.post("/api/v1/uploads", {"files": files, "table": "tea"})
    assertContains(ana.get(reply.json()["confirm_at"]), "Łódź")


def test_a_month_in_utf8_is_read_as_that_and_the_code_page_is_still_remembered(ana, polish):
    post(ana, send(ana, TOWNS.encode(), to="tea"), confirm="")
    assert (stored_encodings(), towns()) == (["utf-8"], {"Łódź", "Gdańsk"})
    assertContains(send(ana, TOWNS.encode("cp1250"), to="tea"), "Łódź")


def test_the_latest_confirmed_correction_counts(ana, polish):
    content = TOWNS.encode("iso8859-2")
    page = post(ana, send(ana, content, to="tea"), encoding="iso8859-2")
    assertContains(send(ana, content, to="tea"), "read as cp1250")
    post(ana, page, confirm="", encoding="iso8859-2")
    assertContains(send(ana, content, to="tea"), "Łódź")


@pytest.mark.lengthy
def test_an_accent_after_the_preview_is_read_as_before_and_goes_on_record(ana, polish, short_previews):
    page = send(ana, LATE.encode("cp1250"), to="tea")
    assert page.context["first_rows"].file.options.encoding is None
    post(ana, page, confirm="")
    assert (stored_encodings(), towns()) == (["cp1250"], {"Lodz", "Łódź", "Gdańsk"})


@pytest.mark.lengthy
def test_an_upload_that_the_release_stored_with_no_encoding_is_read_as_it_was(ana, team, short_previews, monkeypatch):
    with monkeypatch.context() as release:  # it took this file for cp1250, and stored only the notice
        release.setenv("SESHAT_WEB_ENCODINGS", "cp1250")
        post(ana, send(ana, LATE.encode(), (LATE + "Pie;Łódź\n").encode("cp1250")), confirm="", table_id="tea")
    for upload in Upload.objects.all():
        upload.read_options.pop("encoding")
        upload.row_count, upload.rows_fingerprint = None, ""
        upload.save()
    send(ana, TOWNS.encode())
    assert stored_encodings() == [None, None]
    before = state_of("tea").draft.run.snapshot

    for _ in range(2):
        import_module("apps.sources.migrations.0004_record_encodings").record_encodings(apps, None)
    assert stored_encodings() == ["utf-8", "cp1250"]
    assert Upload.objects.get(delivery__confirmed_by=None).read_options == {}
    profile_again("tea", actor=team.ana)
    run_jobs()
    after = state_of("tea").draft.run.snapshot
    assert (after != before, after.fingerprint) == (True, before.fingerprint)


def test_a_map_and_a_column_sheet_in_a_code_page_are_read_with_a_warning(ana, polish):
    source_map = ana.get("/tables/tea/reuse/source-map.yaml").content.decode() + "steward: Größe der Straße\n"
    for encoding in "cp1252", "utf-16":
        page = ana.post(
            "/tables/tea/reuse/import/", {"map_file": SimpleUploadedFile("map.yaml", source_map.encode(encoding))}
        )
        assertContains(page, "Größe der Straße")
        assert ("was read as cp1252" in page.text) == (encoding == "cp1252")
    rows = ana.get("/tables/tea/reuse/columns.csv").content.decode("utf-8-sig").replace("Blank rows", "Größe")
    sheet = SimpleUploadedFile("columns.csv", rows.encode("cp1252"))
    assertContains(ana.post("/tables/tea/reuse/sheet/", {"sheet": sheet}), "was read as cp1252")
