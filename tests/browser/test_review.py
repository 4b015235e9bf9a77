import pytest
from playwright.sync_api import expect

from tests import samples
from tests.browser.answering import answer_open_questions
from tests.browser.checks import assert_accessible
from tests.browser.uploading import upload

pytestmark = pytest.mark.lengthy

TABLE = "reviewed_sales"
REVIEW = f"/tables/{TABLE}/review/"


def accept_the_recommended_map(page):
    token = next(cookie["value"] for cookie in page.context.cookies() if cookie["name"] == "csrftoken")
    address = f"/api/v1/tables/{TABLE}/map"
    assert page.request.put(address, data=page.request.get(address).json(), headers={"X-CSRFToken": token}).ok


def test_a_map_is_read_and_signed_on_a_phone_then_exported_and_revoked(sign_in, tmp_path):
    ana, gil = sign_in("ana"), sign_in("gil", viewport={"width": 360, "height": 740}, color_scheme="dark")
    upload(ana, samples.shop_sales(300).write_csv(tmp_path / "sales.csv"), TABLE)
    accept_the_recommended_map(ana)
    answer_open_questions(gil, TABLE)
    ana.goto(REVIEW)
    ana.get_by_role("radio", name="Gil Example").check()
    assert_accessible(ana)
    ana.get_by_role("button", name="Sign and submit").click()
    expect(ana.get_by_text("Signed and sent to Gil Example")).to_be_visible()

    gil.goto(REVIEW)
    gil.get_by_label("Your comment").fill("Typed, and never added.")
    gil.get_by_label("Your reason").fill("Not this month.")
    gil.get_by_role("button", name="Reject").click()
    expect(gil.locator(".rejection")).to_contain_text("Typed, and never added.")
    ana.goto("/inbox/")
    assert_accessible(ana)
    with ana.expect_response("**/inbox/read/"):
        ana.get_by_role("link", name="Not this month.").click()
    ana.goto("/inbox/")
    expect(ana.get_by_text("Not this month.")).to_be_hidden()
    ana.goto(REVIEW)
    ana.get_by_role("button", name="Sign and submit").click()
    expect(ana.get_by_text("Signed and sent to Gil Example")).to_be_visible()

    gil.goto(REVIEW)
    gil.get_by_label("Your reason").fill("Read in full.")
    gil.get_by_role("link", name="Comment on Total").click()
    gil.keyboard.type("Two decimals will do.")
    gil.get_by_role("button", name="Add the comment").click()
    expect(gil.locator("#comments li")).to_contain_text("on Total")
    expect(gil.get_by_label("Your reason")).to_have_value("Read in full.")
    gil.get_by_text("assumptions.md", exact=True).click()
    assert gil.evaluate("document.documentElement.scrollWidth") <= 360
    assert_accessible(gil)
    gil.get_by_role("button", name="Approve revision").click()
    expect(gil.get_by_text("You approved this revision")).to_be_visible()

    ana.reload()
    ana.get_by_role("link", name="Next: export").click()
    ana.get_by_role("button", name="Export to git").click()
    expect(ana.locator("#history")).to_contain_text("approved")
    with ana.expect_download() as download:
        ana.get_by_role("button", name="Download a zip").click()
    assert download.value.suggested_filename.endswith("-approved.zip")
    assert_accessible(ana)

    gil.get_by_text("Revoke this approval").click()
    gil.get_by_label("Why it no longer holds").fill("The source was a test file.")
    gil.get_by_role("button", name="Revoke", exact=True).click()
    expect(gil.locator(".rejection").first).to_contain_text("The source was a test file.")
    expect(gil.locator("#revocation-owed")).to_be_hidden()
    ana.reload()
    expect(ana.locator("#history")).to_contain_text("revoked")

    for address in f"/tables/{TABLE}/timeline/", "/repositories/", "/repositories/add/":
        ana.goto(address)
        assert_accessible(ana)
