import re

import pytest
from playwright.sync_api import expect

from tests.browser.checks import assert_accessible
from tests.browser.uploading import upload
from tests.browser.walk import open_step, press, saved, tried
from tests.golden.exporting import MAPS

pytestmark = pytest.mark.lengthy


def open_form(page, title):
    page.get_by_role("link", name=title, exact=True).click()
    saved(page)


def test_a_feed_is_cleaned_with_each_rule_seen_on_real_rows_first(sign_in):
    page = sign_in("ana")
    upload(page, MAPS / "feed.csv", "steps_feed")
    preview = page.locator("#preview")

    open_step(page, "steps_feed", "filters")
    open_form(page, "Keep only the latest rows")
    expect(preview).to_contain_text("It chooses among 4 rows")
    assert_accessible(page)
    press(page, "Add: Keep only the latest row of each order_id and line, and make that the key")
    press(page, "Add: Drop what was deleted, with its earlier rows")
    expect(tried(page)).to_contain_text(re.compile(r"Silver\s*4"))

    open_step(page, "steps_feed", "derive")
    press(page, "Add totals_cents")
    open_form(page, "Split a text")
    page.get_by_label("Name of the new column").fill("colour")
    page.get_by_label("Split", exact=True).select_option(label="sku")
    page.get_by_label("At each").fill("-")
    page.get_by_label("And take part").fill("2")
    press(page, "Try it on the rows")
    expect(preview.locator("ins").first).to_have_text("RED")
    expect(page.get_by_role("alert")).to_have_count(0)
    assert_accessible(page)
    press(page, "Save the rule")

    open_form(page, "Sort into bands")
    page.get_by_label("Name of the new column").fill("size")
    page.get_by_label("When", exact=True).select_option(label="totals_cents")
    page.get_by_label("Test").first.select_option(label="is greater than")
    page.get_by_label("Value").first.fill("2000")
    page.get_by_label("Gives").first.fill("Large")
    page.get_by_label("Every other row gets").fill("Small")
    press(page, "Try it on the rows")
    expect(preview).to_contain_text("Large")
    assert_accessible(page)
    press(page, "Save the rule")

    open_form(page, "Spread an amount")
    page.get_by_label("Name of the new column").fill("freight_share")
    page.get_by_label("Spread", exact=True).select_option(label="freight")
    page.get_by_label("Over the rows of each").select_option(label="order_id")
    page.get_by_label("In proportion to").select_option(label="totals_cents")
    press(page, "Try it on the rows")
    expect(preview).to_contain_text("6.67")
    press(page, "Save the rule")
    expect(tried(page)).to_contain_text("15.00")
