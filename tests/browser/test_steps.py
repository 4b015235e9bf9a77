import re

import pytest
from playwright.sync_api import expect

from tests import samples
from tests.browser.answering import answer_open_questions
from tests.browser.checks import assert_accessible
from tests.browser.uploading import upload
from tests.browser.walk import choose, open_column, open_step, press, saved, tried, walk_the_chain

pytestmark = pytest.mark.lengthy


def add_table(page, sample, table_id, folder):
    upload(page, sample.write_csv(folder / f"{table_id}.csv"), table_id)


def submit(ana, gil, table_id):
    review = ana.url
    answer_open_questions(gil, table_id)
    open_step(ana, table_id, "derive")
    expect(tried(ana)).to_contain_text("Nothing is in the way")
    ana.goto(review)
    ana.get_by_role("radio", name="Gil Example").check()
    ana.get_by_role("button", name="Sign and submit").click()
    expect(ana.locator("#chain")).to_contain_text("With Gil Example")


def test_a_cafe_with_placeholders_reaches_review(sign_in, tmp_path):
    def columns(page):
        open_column(page, "Tender")
        choose(page, "Unknown, under a label")
        expect(page.locator(".detail")).to_contain_text("Filled in")
        assert_accessible(page)

    def filters(page):
        expect(tried(page)).to_contain_text("feeds the calendar but is missing")
        press(page, "Add: Drop rows with a blank Sold On")
        page.get_by_role("link", name="Add a filter").click()
        page.get_by_label("Column", exact=True).select_option(label="Sold On")
        page.get_by_label("Test").first.select_option(label="is one of")
        page.get_by_label("Value").first.fill("ERROR\nUNKNOWN")
        page.get_by_label("Why these rows are dropped").fill("No day to report them on.")
        assert_accessible(page)
        press(page, "Save the filter")
        expect(tried(page)).not_to_contain_text("feeds the calendar")
        expect(page.locator("#account")).not_to_contain_text("pending")

    def derive(page):
        press(page, "Fill Amount")
        expect(tried(page)).to_contain_text("filled in")

    ana = sign_in("ana")
    add_table(ana, samples.cafe_sales(400), "steps_cafe", tmp_path)
    walk_the_chain(ana, "steps_cafe", columns=columns, filters=filters, derive=derive)
    submit(ana, sign_in("gil"), "steps_cafe")


def test_office_orders_with_fan_out_and_personal_data_reach_review(sign_in, tmp_path):
    def keep(page):
        page.keyboard.type("/")
        page.keyboard.type("ship")
        expect(page.locator("[data-row]")).to_have_count(1)
        page.keyboard.press("ArrowDown")
        page.keyboard.type("ddd")  # faster than the server answers
        saved(page)
        expect(page.locator("#chain")).to_contain_text("1 of 20 decided")
        expect(page.get_by_role("switch", name="Keep Shipped")).not_to_be_checked()
        assert_accessible(page)

    def personal(page):
        open_column(page, "Contact Name")
        choose(page, "Keep only a keyed hash")
        assert_accessible(page)

    def columns(page):
        open_column(page, "Product")
        choose(page, "Keep each member's latest value")
        page.get_by_label("Silver name").fill("article")
        page.keyboard.press("Tab")
        page.get_by_label("Why", exact=True).fill("Renamed mid-year.")
        expect(page.locator("#star")).to_contain_text("article")
        expect(page.get_by_label("Why", exact=True)).to_have_value("Renamed mid-year.")

    def derive(page):
        press(page, re.compile("^Next day"))
        page.get_by_role("link", name="Add a rollup").click()
        page.get_by_label("Name of the new column").fill("speed")
        page.get_by_label("Column", exact=True).select_option(label="Delivery")
        page.get_by_label("Or a file").set_input_files(
            {"name": "t.csv", "mimeType": "text/csv", "buffer": b"a,b\nGround,Slow\n"}
        )
        page.get_by_label("Where the table comes from").fill("Logistics")
        press(page, "Save the rule")
        expect(page.get_by_role("link", name="rows UNMAPPED")).to_be_visible()
        assert_accessible(page)

    ana = sign_in("ana", color_scheme="dark")
    add_table(ana, samples.office_orders(400), "steps_office", tmp_path)
    walk_the_chain(ana, "steps_office", keep=keep, personal=personal, columns=columns, derive=derive)
    submit(ana, sign_in("gil"), "steps_office")


def test_invoices_with_no_key_reach_review(sign_in, tmp_path):
    def grain(page):
        expect(page.get_by_role("region", name="Rows before and after cleaning")).to_be_visible()
        assert_accessible(page)
        page.get_by_label("Number the rows that share a key").check()
        expect(page.locator("#verdict")).to_contain_text("Unique and never blank in all 400 silver rows")

    ana = sign_in("ana")
    add_table(ana, samples.web_invoices(400), "steps_web", tmp_path)
    walk_the_chain(ana, "steps_web", grain=grain, derive=lambda page: choose(page, "invoice_ref starts with"))
    submit(ana, sign_in("gil"), "steps_web")


def test_a_clean_table_is_mapped_in_six_clicks_without_javascript(sign_in, tmp_path):
    def columns(page):
        page.locator("[data-row]").first.get_by_role("link").click()
        page.get_by_label("Silver name").fill("receipt")
        page.get_by_label("Silver name").press("Enter")
        expect(page.locator("#open")).to_contain_text("receipt")
        page.locator("#open").get_by_role("link").click()

    add_table(sign_in("ana"), samples.clean_sales(200), "steps_clean", tmp_path)
    assert walk_the_chain(sign_in("ana", java_script_enabled=False), "steps_clean", columns=columns) == 6
