"""A sheet or a count from earlier must not pass for the present."""

import csv
import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from seshat_engine.exports import layout
from tests import samples
from tests.apps.chain.questions.asking import rename
from tests.apps.chain.review.moves import deliver_again
from tests.apps.chain.steps.forms_on_page import form_on
from tests.apps.chain.steps.working import StepPages, text_of


@pytest.fixture
def pages(team, sales):
    return StepPages(team.ana, sales)


def download(pages):
    content = pages.client.get(f"/tables/{pages.table_id}/reuse/columns.csv").content.decode("utf-8-sig")
    return {row["Source column"]: row for row in csv.DictReader(io.StringIO(content))}


def upload(pages, sheet):
    """Applies the sheet, and returns what its preview said."""
    file, at = io.StringIO(), f"/tables/{pages.table_id}/reuse/"
    rows = list(sheet.values())
    csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])
    preview = pages.client.post(f"{at}sheet/", {"sheet": SimpleUploadedFile("columns.csv", file.getvalue().encode())})
    pages.client.post(f"{at}apply/", {"proposal": preview.context["signed"]})
    return text_of(preview)


def names(pages):
    return [pages.map.column(name).rename_to for name in ("Item", "Total", "Quantity", "Paid By")]


def test_an_older_sheet_applies_only_its_own_edits(team, pages):
    sheet = download(pages)
    team.edit("sales", rename("Item", "article"), actor=team.max)
    team.edit("sales", rename("Total", "takings"), actor=team.max)
    pages.choose("keep", "keep_or_drop", columns=["Paid By"], decision="drop")
    for column, name in (("Total", "revenue"), ("Quantity", "units"), ("Paid By", "tender")):
        sheet[column]["Silver name"] = name
    said = upload(pages, sheet)
    assert names(pages) == ["article", "revenue", "units", None]
    assert "left as the map has it: Item (silver name)" in said
    assert "The sheet's would apply: Total (silver name)." in said
    assert "are not applied: Paid By (silver name)." in said
    assert "Nothing would change" in upload(pages, sheet)


def test_a_fresh_sheet_has_no_warning(pages):
    sheet = download(pages)
    sheet["Total"]["Silver name"] = "revenue"
    assert "he sheet" not in upload(pages, sheet).partition("Nothing has changed yet.")[2]
    assert pages.map.column("Total").rename_to == "revenue"


def test_a_sheet_that_names_no_revision_loads_with_a_warning(team, pages):
    sheet = download(pages)
    for row in sheet.values():
        del row["Downloaded from"]
    team.edit("sales", rename("Item", "article"))
    assert "it may undo later edits. Check each of: Item (silver name)." in upload(pages, sheet)
    assert pages.map.column("Item").rename_to == "item"


def test_another_tables_sheet_brings_no_counts_and_removes_no_placeholder(team, pages):
    sheet = download(pages)
    sheet["Total"]["Silver name"] = "revenue"
    later = StepPages(team.ana, team.upload(samples.shop_sales(200), "later"))
    later.choose("columns", "column", "Item", null_tokens="tbc")
    assert "The sheet came from another map." in upload(later, sheet)
    assert (later.map.column("Total").rename_to, later.map.column("Item").null_tokens) == ("revenue", ["tbc"])
    assert "300 rows" not in later.state.draft.revision.document


def test_next_months_file_marks_the_old_counts_and_keeps_the_approval(team, pages):
    pages.choose("filters", "take_filter", offer="blank:Total")
    fact = f"Item is blank in {pages.state.counts.by_name['Item'].blank_count} of 300 rows."
    pages.choose("filters", "filter", column_0="Item", test_0="blank", reason=fact)
    pages.choose("columns", "column", "Quantity", missing="fill", fill="1")
    pages.choose("columns", "explain", "RC6", reason="One is the till's default.")
    team.approve("sales")
    assert "other data" not in pages.state.bundle.text + pages.read("filters")
    deliver_again(team, "sales", samples.shop_sales(400).csv_bytes())
    assert pages.state.is_cleared
    assert "other data" not in text_of(pages.client.get("/tables/sales/review/", follow=True))
    filters = pages.read("filters")
    assert "of 300 rows. counted on other data" in filters
    assert filters.count("other data") == 1
    explanation = form_on(pages.get("columns"), "explain")
    assert pages.client.post(pages.url("columns"), explanation).status_code == 302
    assert pages.state.is_cleared
    team.edit("sales", rename("Item", "article"))
    team.prepare("sales")
    review = text_of(pages.client.get("/tables/sales/review/", follow=True))
    assert "in 300 rows, none blank. counted on other data" in review
    assert "of 300 rows. (counted on other data)" in pages.state.bundle.open().files[layout.ASSUMPTIONS]
