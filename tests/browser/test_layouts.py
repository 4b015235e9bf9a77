import pytest
from playwright.sync_api import expect

from tests.browser.checks import assert_accessible
from tests.browser.uploading import confirm, send

pytestmark = pytest.mark.lengthy

REPORT = """Sales by store and product

Store,Date,Item,Qty,Amount
Drinks,,,,
North,2024-03-14,Tea,2,21.00
,2024-03-15,Milk,1,10.50
Total for drinks,,,3,31.50
Kitchen,,,,
South,2024-03-16,Mug,2,14.50
,2024-03-18,Pot,1,7.25
Total for kitchen,,,3,21.75

Method,Count,Amount
Cash,1,10.50
Card,3,42.75
"""


@pytest.mark.parametrize("has_script", [True, False])
def test_a_report_is_overruled_in_the_preview(sign_in, tmp_path, has_script):
    (path := tmp_path / "report.csv").write_text(REPORT)
    page = sign_in("ana", java_script_enabled=has_script)
    send(page, path)
    expect(page.get_by_role("row", name="Total for drinks")).to_contain_text("A total of other rows")
    for label, notice in {
        "Make group headings a column": "Each row's heading is in: group.",
        "Store": "Filled 2 blank cells",
        "Keep line 7": "Kept 1 row (line 7) as asked.",
        "Set aside line 6": "Skipped 1 row (line 6) as asked.",
    }.items():
        page.get_by_label(label, exact=True).check()
        if not has_script:
            page.get_by_role("button", name="Apply the choices").click()
        expect(page.get_by_text(notice)).to_be_visible()
    expect(page.get_by_label("Keep line 7")).to_be_checked()
    if has_script:
        assert_accessible(page)
        confirm(page, "overruled")
        page.goto("/tables/overruled/profile/")
        expect(page.get_by_role("row", name="Amount")).to_contain_text("74.25")
