import pytest
from playwright.sync_api import expect

from tests import samples
from tests.browser.checks import assert_accessible
from tests.browser.uploading import upload

pytestmark = pytest.mark.lengthy


def test_an_owner_weighs_the_readings_and_the_analyst_can_undo_the_result(sign_in, tmp_path):
    file = tmp_path / "shop.csv"
    file.write_bytes(samples.shop_sales(300).csv_bytes())
    ana, gil = sign_in("ana"), sign_in("gil", color_scheme="dark")
    upload(ana, file, "asked")

    gil.goto("/tables/asked/questions/?show=yours")
    ruling = gil.get_by_role("article").filter(has_text="May Customer Ref be published?")
    ruling.get_by_label("How you know, or why").fill("Why is it needed?")
    expect(ruling.get_by_role("cell", name="•••").first).to_be_visible()
    expect(ruling.get_by_text("pending")).to_have_count(0)
    assert_accessible(gil)
    ruling.get_by_label("I do not agree").check()
    ruling.get_by_role("button", name="Answer").click()
    expect(gil.get_by_text("is sent back to the analyst")).to_be_visible()
    ana.goto("/tables/asked/questions/?show=yours")
    ana.get_by_label("If the map is right, say why").fill("Loyalty reports need it.")
    assert_accessible(ana)
    ana.get_by_role("button", name="again").click()
    expect(ana.get_by_text("is with its owner again")).to_be_visible()

    gil.reload()
    expect(ruling.get_by_text("Loyalty reports need it.")).to_be_visible()
    ruling.get_by_label("How you know, or why").fill("Needed for joins only.")
    ruling.get_by_label("Keep only a keyed hash").check()
    ruling.get_by_role("button", name="Answer").click()
    expect(gil.get_by_text("Nothing is waiting for you")).to_be_visible()

    ana.goto("/tables/asked/questions/")
    expect(ana.get_by_text("Needed for joins only.")).to_be_visible()
    ana.goto("/tables/asked/history/")
    assert_accessible(ana)
    ana.get_by_role("button", name="Undo this change").click()
    expect(ana.get_by_role("heading", name="Undid revision 2.")).to_be_visible()
    gil.reload()
    expect(ruling.get_by_text("Open again")).to_be_visible()

    ana.goto("/tables/asked/reuse/")
    assert_accessible(ana)
    with ana.expect_download() as sheet:
        ana.get_by_role("link", name="as CSV").click()
    file.write_bytes(sheet.value.path().read_bytes().replace(b",item,", b",article,"))
    ana.get_by_label("Edited sheet").set_input_files(file)
    ana.get_by_role("button", name="Preview the sheet").click()
    expect(ana.get_by_text("changes from “item” to “article”").first).to_be_visible()
    assert_accessible(ana)
    ana.get_by_role("button", name="Apply the changes").click()
    expect(ana.get_by_text("The map is now at revision 4.")).to_be_visible()
