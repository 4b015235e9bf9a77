import pytest
from playwright.sync_api import expect

from tests.apps.chain.renames.renaming import month
from tests.apps.chain.sources.months import csv_of, renamed
from tests.browser.approving import approve
from tests.browser.checks import assert_accessible

pytestmark = pytest.mark.lengthy


def test_two_columns_are_declared_renamed_after_their_rows_were_added(sign_in, tmp_path):
    january, february = tmp_path / "january.csv", tmp_path / "february.csv"
    january.write_bytes(csv_of(month(1)))
    february.write_bytes(csv_of(renamed(month(2), {"Customer ID": "Member ID", "Amount": "Net Amount"})))
    ana, gil = sign_in("ana"), sign_in("gil", color_scheme="dark")
    approve(ana, gil, january, "renamed_till")

    ana.goto("/tables/renamed_till/source/new/")
    ana.get_by_label("Files", exact=True).set_input_files(february)
    ana.get_by_role("button", name="Upload and preview").click()
    ana.get_by_role("button", name="Confirm and profile").click()
    ana.get_by_role("link", name="Say what was renamed").click()
    assert_accessible(ana)
    ana.get_by_role("button", name="Declare the renames").click()
    expect(ana.get_by_role("alert")).to_contain_text("Choose the new name of at least one column.")
    for choice in ana.get_by_role("radio", name="recommended").all():
        choice.check()
    ana.get_by_role("button", name="Declare the renames").press("Enter")
    expect(ana.get_by_text("Every decision and answer stands.")).to_be_visible()
    assert_accessible(ana)

    ana.get_by_role("link", name="Go to the review").click()
    expect(ana.get_by_text("The source column Amount is renamed Net Amount.")).to_be_visible()
    gil.goto("/tables/renamed_till/renames/")
    expect(gil.get_by_role("button", name="Undo")).to_have_count(0)
    assert_accessible(gil)

    ana.goto("/tables/renamed_till/renames/")
    ana.get_by_role("button", name="Undo the rename of Amount").click()
    expect(ana.get_by_role("heading", name="Amount has left.")).to_be_visible()
