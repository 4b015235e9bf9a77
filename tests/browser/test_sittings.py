import pytest
from playwright.sync_api import expect

from seshat_engine.maps.document import SourceMap
from tests.apps.chain.review.stores import FILES, look_up
from tests.browser.answering import answer_open_questions
from tests.browser.checks import assert_accessible
from tests.browser.uploading import upload

pytestmark = pytest.mark.lengthy

LOOKUPS = {
    "regions": None,
    "stores": look_up("regions", "region_id", "climate"),
    "takings": look_up("stores", "store_id", "format", "climate"),
}


def decide_the_map(page, table_id, change):
    token = next(cookie["value"] for cookie in page.context.cookies() if cookie["name"] == "csrftoken")
    address = f"/api/v1/tables/{table_id}"
    current = page.request.get(f"{address}/map").json()
    source_map = SourceMap.from_plain(current["map"])
    if change:
        change(source_map)
    body = current | {"map": source_map.to_plain()}
    assert page.request.put(f"{address}/map", data=body, headers={"X-CSRFToken": token}).ok
    while page.request.get(f"{address}/gate").json()["working"]:
        page.wait_for_timeout(200)


def test_three_tables_are_submitted_together_and_signed_on_a_phone(sign_in, tmp_path):
    ana, gil = sign_in("ana"), sign_in("gil", viewport={"width": 360, "height": 740}, color_scheme="dark")
    for table_id, change in LOOKUPS.items():
        (tmp_path / f"{table_id}.csv").write_bytes(FILES[table_id])
        upload(ana, tmp_path / f"{table_id}.csv", table_id)
        decide_the_map(ana, table_id, change)
        answer_open_questions(gil, table_id)
    ana.goto("/tables/takings/review/")
    assert_accessible(ana)
    ana.get_by_role("link", name="Submit them together").click()
    ana.get_by_role("radio", name="Gil Example").check()
    assert_accessible(ana)
    ana.get_by_role("button", name="Sign and submit").click()
    expect(ana.get_by_text("Signed and sent to Gil Example")).to_be_visible()

    gil.goto("/inbox/")
    gil.get_by_role("link", name="3 tables to review on one page").click()
    expect(gil.locator("main h2").first).to_have_text("Joins and their effect")
    expect(gil.locator("#joins")).to_contain_text("4 unmatched, kept")
    gil.get_by_text("Reject a table").click()
    assert gil.evaluate("document.documentElement.scrollWidth") <= 360
    assert_accessible(gil)
    gil.get_by_label("Your reason").fill("Kiosks are not stores.")
    gil.get_by_role("button", name="Reject", exact=True).click()
    expect(gil.get_by_role("alert").first).to_contain_text("Choose the table to reject")
    gil.get_by_label("Table to reject").select_option(label="stores")
    gil.get_by_role("button", name="Reject", exact=True).click()
    expect(gil.locator("#table-stores")).to_contain_text("Kiosks are not stores.")

    ana.reload()
    ana.get_by_role("link", name="Submit again").click()
    ana.get_by_role("radio", name="Gil Example").check()
    ana.get_by_role("button", name="Sign and submit").click()
    expect(ana.get_by_text("Signed and sent to Gil Example")).to_be_visible()
    gil.goto(ana.url)
    gil.get_by_role("button", name="Approve 3 tables").click()
    expect(gil.locator("#sign").get_by_text("in force")).to_have_count(3)
    ana.goto("/tables/takings/review/")
    assert_accessible(ana)
    ana.goto("/review/")
    assert_accessible(ana)
