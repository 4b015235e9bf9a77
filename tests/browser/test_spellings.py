import pytest
from playwright.sync_api import expect

from tests.browser.checks import assert_accessible
from tests.browser.uploading import upload
from tests.browser.walk import choose, open_column, open_step, saved, tried

pytestmark = pytest.mark.lengthy

LEDGER = '''Voucher,Date,Opened,Amount,Total,Fee,SKU
V1,45365,25-Mar-65,"1,200.00 Dr",56250.00000000005,€10.5,"=""001"""
V2,45366,14-Jul-88,300.50 Cr,0.30000000000000004,USD 20,"=""002"""
V3,45403,30-Jan-58,99.50 Dr,100.5,€1,"=""003"""
'''


def test_spellings_are_chosen_in_the_column_and_doubts_go_to_the_owner(sign_in, tmp_path):
    ana, gil = sign_in("ana"), sign_in("gil")
    (tmp_path / "ledger.csv").write_text(LEDGER, encoding="utf-8")
    upload(ana, tmp_path / "ledger.csv", "spelled")
    open_step(ana, "spelled", "columns")
    open_column(ana, "Total")
    detail = ana.locator(".detail")
    expect(tried(ana)).to_contain_text("56,350.80")
    expect(detail).to_contain_text("Rounded")
    detail.get_by_text("Format and more").click()
    assert_accessible(ana)
    ana.get_by_label("Round to the type's decimals").uncheck()
    expect(tried(ana)).to_contain_text("would be rounded")
    ana.get_by_label("Round to the type's decimals").check()
    expect(tried(ana)).not_to_contain_text("would be rounded")

    open_column(ana, "Amount")
    choose(ana, "negative where it says CR")
    expect(tried(ana)).to_contain_text("999.00")
    detail.get_by_text("Format and more").click()
    ana.get_by_label("CR and DR").select_option("DR")
    saved(ana)
    expect(ana.get_by_role("radio", name="negative where it says DR")).to_be_checked()

    gil.goto("/tables/spelled/questions/?show=yours")
    years = gil.get_by_role("article").filter(has_text="Which years does Opened mean?")
    expect(gil.get_by_text("Are all amounts in Fee in one currency?").first).to_be_visible()
    expect(years.get_by_text("pending")).to_have_count(0)
    years.get_by_label("in the years 1930 to 2029").check()
    years.get_by_label("How you know, or why").fill("No account is from the future.")
    years.get_by_role("button", name="Answer").click()
    expect(gil.get_by_text("Which years does Opened mean?")).to_have_count(0)
    open_step(ana, "spelled", "columns")
    open_column(ana, "Opened")
    expect(ana.get_by_role("radio", name="in the years 1930 to 2029")).to_be_checked()
