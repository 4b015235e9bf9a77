import random
from datetime import date, timedelta
from decimal import Decimal

import pytest
from playwright.sync_api import expect

from tests.browser.approving import approve
from tests.browser.checks import assert_accessible

pytestmark = pytest.mark.lengthy

TABLE = "grid_sales"
CATEGORIES = ["Drinks", "Dairy", "Sweets and cakes", "Meat", "Fish", "Sauces", "Fruit", "Grains"]
COUNTRIES = ["Austria", "Brazil", "Canada", "Denmark", "France", "Germany", "Ireland", "Mexico", "Spain", ""]


def made_up_sales():
    pick = random.Random(3)
    for number in range(1500):
        day, amount = date(2023, 7, 4) + timedelta(number * 671 // 1500), Decimal(pick.randrange(10**7)).scaleb(-4)
        yield f"S{number}", day, pick.choice(CATEGORIES), pick.choice(COUNTRIES), amount


def test_a_grid_by_month_and_two_breakdowns_keeps_its_headings_and_totals_in_view(sign_in, tmp_path):
    sales, file = list(made_up_sales()), tmp_path / "sales.csv"
    file.write_text(
        "\n".join(["Sale ID,Sale Date,Category,Country,Total", *(",".join(map(str, one)) for one in sales)])
    )
    ana, gil = sign_in("ana"), sign_in("gil", viewport={"width": 360, "height": 740}, color_scheme="dark")
    approve(ana, gil, file, TABLE)
    ana.goto(f"/tables/{TABLE}/metrics/")
    ana.get_by_role("button", name="Define the ticked metrics").click()
    ana.get_by_role("link", name="Ask", exact=True).click()
    for label, option in (("Over time by", "month"), ("Break down by", "category"), ("Then by", "country")):
        ana.get_by_label(label).select_option(option)
    ana.get_by_role("button", name="Show the answer").click()

    grid, total = ana.get_by_role("region", name="Grid"), f"{sum(sale[4] for sale in sales):,}"
    expect(grid.locator("tfoot td").last).to_have_text(total)
    march = sum(sale[4] for sale in sales if f"{sale[1]:%Y-%m}" == "2024-03")
    expect(grid.get_by_role("row", name="Mar 2024").locator("td").last).to_have_text(f"{march:,}")
    expect(grid.get_by_role("row", name="May 2025")).to_contain_text("incomplete")
    assert_accessible(ana)

    ana.get_by_role("navigation", name="Across the top").get_by_role("link", name="month").press("Enter")
    expect(grid.get_by_role("columnheader", name="Mar 2024")).to_be_attached()
    grid.evaluate("grid => grid.scrollTo(grid.scrollWidth / 3, grid.scrollHeight / 3)")
    for corner in (grid.locator("thead th").first, grid.locator("tfoot th").first):
        expect(corner).to_be_in_viewport(ratio=0.9)

    gil.goto(ana.url)
    expect(gil.locator(".pivot tfoot td").last).to_have_text(total)
    assert gil.evaluate("document.documentElement.scrollWidth") <= 360
    assert_accessible(gil)
    with gil.expect_download() as download:
        gil.get_by_role("link", name="Download CSV").click()
    assert f'"{march}"' in download.value.path().read_text(encoding="utf-8-sig")
