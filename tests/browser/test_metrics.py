import pytest
from playwright.sync_api import expect

from tests import samples
from tests.apps.metrics.reading import month, total
from tests.browser.approving import approve
from tests.browser.checks import assert_accessible
from tests.browser.dashboard import see_it_on_a_dashboard

pytestmark = pytest.mark.lengthy

TABLE = "measured_sales"


def test_an_approved_map_leads_to_a_reconciled_number(sign_in, tmp_path):
    ana, gil = sign_in("ana"), sign_in("gil", viewport={"width": 360, "height": 740}, color_scheme="dark")
    approve(ana, gil, samples.shop_sales(300).write_csv(tmp_path / "sales.csv"), TABLE)
    ana.goto(f"/tables/{TABLE}/")
    ana.get_by_role("link", name="define a metric").click()
    ana.get_by_role("button", name="Define the ticked metrics").click()
    expect(ana.get_by_role("row", name="Gross sales").first).to_contain_text("self-consistent")
    assert_accessible(ana)

    ana.get_by_role("link", name="Gross sales", exact=True).click()
    expect(ana.get_by_role("row", name="Jul 2025")).to_contain_text("incomplete")
    metric = ana.url
    ana.get_by_role("link", name="Ask", exact=True).click()
    ana.get_by_label("Break down by").select_option("paid_by")
    ana.get_by_role("button", name="Show the answer").click()
    expect(ana.get_by_text("The parts add up to the total")).to_be_visible()
    assert_accessible(ana)

    sheet = tmp_path / "close.csv"
    for error, verdict in ((100, "not matched"), (0, "matched")):
        sheet.write_text(f"Month,Sales\n2024-03,{month('2024-03') + error}\n2024-04,{month('2024-04') - error}\n")
        gil.goto(metric)
        gil.get_by_role("link", name="Reconcile", exact=True).click()
        gil.get_by_label("Sheet").set_input_files(sheet)
        gil.get_by_label("Source").fill("The ledger's April close")
        gil.get_by_role("button", name="Compare").click()
        expect(gil.locator("h1 .tag")).to_have_text(verdict)
        assert gil.evaluate("document.documentElement.scrollWidth") <= 360
        assert_accessible(gil)

    ana.goto(metric)
    expect(ana.locator("h1 .tag")).to_have_text(["self-consistent", "reconciled for Mar 2024 to Apr 2024"])
    expect(ana.locator(".big-figure")).to_have_text(f"{total():,}")
    assert_accessible(ana)
    see_it_on_a_dashboard(ana, gil, TABLE)
