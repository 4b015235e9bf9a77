import pytest
from playwright.sync_api import expect

from tests.apps.chain.steps.test_lookups import GOODS, SOLD
from tests.browser.checks import assert_accessible
from tests.browser.uploading import upload
from tests.browser.walk import open_step, press, tried

pytestmark = pytest.mark.lengthy


def test_a_lookup_is_tried_saved_and_followed_to_its_unmatched_rows(sign_in, tmp_path):
    ana = sign_in("ana")
    for table, text in ("shelf_goods", GOODS), ("shelf_sales", SOLD):
        (tmp_path / f"{table}.csv").write_text(text)
        upload(ana, tmp_path / f"{table}.csv", table)
    open_step(ana, "shelf_sales", "filters")
    ana.get_by_role("link", name="Look up another table").click()
    ana.get_by_role("link", name="shelf_goods").click()
    ana.get_by_label("shelf (text)").check()
    press(ana, "Try it on the rows")
    expect(ana.locator("#preview")).to_contain_text("It matches 38 rows, and finds no match for 2.")
    assert_accessible(ana)
    press(ana, "Save the lookup")
    expect(tried(ana)).to_contain_text("their amount")
    expect(ana.locator("#blockers")).to_contain_text("finds no row of shelf_goods for 2 rows")
    assert_accessible(ana)
    ana.locator("#lookups").get_by_role("link", name="2", exact=True).click()
    expect(ana.get_by_role("region", name="Rows")).to_contain_text("K9")
