import pytest
from playwright.sync_api import expect

from tests.apps.feeds.months import month, months
from tests.browser.approving import approve
from tests.browser.checks import assert_accessible

pytestmark = pytest.mark.lengthy

TABLE = "watched_till"


def test_a_month_in_cents_is_seen_on_the_deliveries_page_and_accepted(app, sign_in, tmp_path):
    ana, gil = sign_in("ana"), sign_in("gil", viewport={"width": 390, "height": 800}, color_scheme="dark")
    (first := tmp_path / "first half.csv").write_text(months(1, 2, 3, 4, 5, 6))
    approve(ana, gil, first, TABLE)
    headers = {"Authorization": f"Bearer {app.command('user', 'token', 'ana').stdout.strip()}"}
    for number in 7, 8, 9:
        text = month(number, cents=number == 8)
        file = {"name": f"2024-{number:02}.csv", "mimeType": "text/csv", "buffer": text.encode()}
        form = {"files": file, "table": TABLE, "mode": "append"}
        assert ana.request.post("/api/v1/uploads", multipart=form, headers=headers).json()["job"]
        while ana.request.get(f"/api/v1/tables/{TABLE}/deliveries").json()["verdict"] == "pending":
            ana.wait_for_timeout(200)

    ana.goto("/inbox/")
    ana.locator(f"a[href='/tables/{TABLE}/deliveries/']", has_text="New data is unusual.").click()
    expect(ana.locator("#open-findings")).to_contain_text("about 100 times larger")
    expect(ana.locator(".feed-chart .unusual")).to_contain_text("Aug 2024")
    ana.get_by_label("Data is expected", exact=True).select_option("monthly")
    ana.get_by_role("button", name="Save").click()
    expect(ana.locator("#expectation")).to_contain_text("The next is due on")
    ana.get_by_text("1 open finding").click()
    assert_accessible(ana)
    ana.locator("#open-findings").get_by_role("link", name="See the 84 rows").click()
    expect(ana.get_by_role("cell", name="R8-0", exact=True)).to_be_visible()
    assert_accessible(ana)

    gil.goto(f"/tables/{TABLE}/deliveries/")
    assert_accessible(gil)
    assert gil.get_by_role("region", name="Deliveries, newest").evaluate("one => one.scrollWidth == one.clientWidth")
    gil.get_by_label("Why is this data right?").fill("A made-up reason.")
    gil.get_by_role("button", name="Accept the finding").click()
    expect(gil.get_by_text("1 accepted finding")).to_be_visible()
    expect(gil.locator("#open-findings")).to_have_count(0)
