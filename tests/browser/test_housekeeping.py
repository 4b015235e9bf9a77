import pytest
from playwright.sync_api import expect

from tests.browser.checks import assert_accessible
from tests.browser.uploading import confirm, send, upload

pytestmark = pytest.mark.lengthy


def test_a_table_is_limited_archived_brought_back_and_removed(sign_in, tmp_path):
    path = tmp_path / "slip.csv"
    path.write_text("\n".join(["slip_id,colour,amount", *(f"{n},{'red' if n % 4 else 'blue'},2.5" for n in range(40))]))
    page, other = sign_in("ana"), sign_in("gil")
    upload(page, path, "slip")
    page.get_by_role("link", name="Housekeeping").click()
    assert_accessible(page)
    page.get_by_role("link", name="Limit it to named people").click()
    page.get_by_role("checkbox", name="Ana").check()
    assert_accessible(page)
    page.get_by_role("button", name="Save the people").click()
    expect(page.get_by_text("slip is open only to")).to_be_visible()
    assert other.goto("/tables/slip/").status == 403

    page.get_by_role("button", name="Archive the table").click()
    expect(page.get_by_role("button", name="Bring it back")).to_be_visible()
    assert_accessible(page)
    page.goto("/tables/slip/")
    assert_accessible(page)
    page.goto("/sources/limited/")
    assert_accessible(page)
    page.goto("/")
    expect(page.get_by_role("link", name="slip", exact=True)).to_have_count(0)
    page.get_by_role("link", name="archived table").click()
    assert_accessible(page)
    page.get_by_role("row", name="slip").get_by_role("link", name="Bring it back").click()
    page.get_by_role("button", name="Bring it back").click()
    expect(page.get_by_text("slip is back in use")).to_be_visible()

    page.get_by_role("link", name="Housekeeping").click()
    page.get_by_role("link", name="See what would go").click()
    page.emulate_media(color_scheme="dark")
    assert_accessible(page)
    page.get_by_role("button", name="Remove for good").dblclick()
    expect(page.get_by_text("slip is removed")).to_be_visible()
    send(page, path)
    page.get_by_text("Limit the table to named people").click()
    page.get_by_role("checkbox", name="Gil").check()
    assert_accessible(page)
    confirm(page, "slip")
    other.goto("/tables/slip/housekeeping/")
    expect(other.get_by_text("Only Ana Example, Gil Example.")).to_be_visible()


def test_a_first_profile_that_failed_says_so_and_offers_removal(sign_in, warehouse):
    warehouse.sql("CREATE VIEW bronze.unreadable AS SELECT 1 / (n - 1) AS ratio FROM generate_series(1, 3) n")
    page = sign_in("ana")
    page.goto("/sources/connections/new/")
    page.get_by_label("Name").fill("mistaken")
    page.get_by_label("URL").fill(warehouse.dsn())
    page.get_by_role("button", name="Test and save").click()
    expect(page.get_by_role("link", name="Browse its tables")).to_be_visible()
    connection_page = page.url
    page.get_by_role("link", name="Browse its tables").click()
    page.get_by_label("unreadable").check()
    page.locator("button.main").click()
    page.goto("/tables/unreadable/")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Not profiled")
    assert_accessible(page)
    page.get_by_role("link", name="Remove the table").click()
    page.get_by_role("button", name="Remove for good").click()
    expect(page.get_by_text("unreadable is removed")).to_be_visible()
    page.goto(connection_page)
    page.get_by_role("button", name="Remove this connection").click()
    expect(page.get_by_text("mistaken and its password are removed")).to_be_visible()
    warehouse.sql("DROP VIEW bronze.unreadable")
