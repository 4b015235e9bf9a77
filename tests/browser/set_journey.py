"""From several files to a signed star and its grid, by clicks alone. `look` is called on each page that is passed."""

import re

from playwright.sync_api import expect


def upload_a_set(page, paths, name, look):
    page.goto("/")
    page.get_by_role("link", name="Add a set of tables").first.click()
    page.locator("input[name=files]").set_input_files(paths)
    page.locator("input[name=name]").fill(name)
    page.get_by_role("button", name="Upload").click()
    page.get_by_role("button", name="Looks right").click()
    expect(page.get_by_role("link", name="Start from the question")).to_be_visible(timeout=400_000)
    look(page, "related")


def ask(page, offer, breakdowns, look):
    look(page, "amount")
    page.get_by_role("link", name=f"Choose {offer}").click()
    for label, column in zip(("Break down by", "Then by"), breakdowns, strict=False):
        select = page.get_by_label(label)
        select.select_option(select.locator("option", has_text=f"{column} (").first.get_attribute("value"))
    look(page, "breakdowns")
    page.get_by_role("button", name="Show the tables that it needs").click()
    look(page, "proposal")
    page.get_by_role("button", name="Write the maps").click()


def check_tables(page, look):
    """Accepts each table's one page until the set's page comes back, and returns the tables."""
    checked = []
    while "/tables/" in page.url:
        checked.append(page.url.split("/")[-2])
        expect(page.locator("#accept")).to_be_visible()
        for tick in page.get_by_role("checkbox").all():
            tick.check()
        look(page, checked[-1])
        page.locator("#accept").click()
        page.wait_for_url(lambda url: f"/{checked[-1]}/" not in url)
    return checked


def rule(page, look):
    page.get_by_role("link", name="Inbox").click()
    page.get_by_role("link", name="be published?").first.click()
    page.get_by_role("radio", name="I agree").check()
    look(page, "ruling")
    page.get_by_role("button", name="Answer for 2 tables").click()
    expect(page.get_by_text("Your answer is recorded on customers and orders.")).to_be_visible()


def submit(page, look):
    expect(page.locator("#next-action")).to_have_text("Submit the set")
    look(page, "ready")
    page.locator("#next-action").click()
    look(page, "submit")
    page.get_by_role("button", name="Sign and submit").click()
    page.wait_for_url(re.compile(r"/review/[^/]+/$"))


def approve(page, tables, look):
    page.get_by_role("link", name="Inbox").click()
    page.get_by_role("link", name="sent you").first.click()
    look(page, "review")
    page.get_by_role("button", name=f"Approve {tables} tables").click()
    expect(page.get_by_role("button", name="Approve")).to_have_count(0)


def open_the_grid(page, look):
    """From the set's page. Returns the cell with the total."""
    look(page, "approved")
    page.get_by_role("button", name="Open the grid").last.click()
    total = page.locator(".pivot tfoot td").last
    expect(total).to_be_visible()
    look(page, "grid")
    return total
