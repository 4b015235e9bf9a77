"""Drives the six steps as an analyst would."""

import re

from playwright.sync_api import expect

SLUGS = ("keep", "grain", "personal", "columns", "filters", "derive")


def open_step(page, table_id, slug):
    page.goto(f"/tables/{table_id}/steps/{slug}/")


def saved(page):
    """Waits until every choice made so far is saved and drawn."""
    expect(page.locator("#work")).not_to_have_attribute("aria-busy", "true")


def tried(page):
    """Waits until the ledger is of the current map, and returns it."""
    saved(page)
    ledger = page.get_by_role("complementary", name="Dry run")
    expect(ledger).to_contain_text("Tried on all rows")
    return ledger


def press(page, name):
    page.get_by_role("button", name=name, exact=isinstance(name, str)).click()
    saved(page)


def open_column(page, name):
    link = page.locator(".columns [data-row]").get_by_role("link", name=name, exact=True)
    if link.get_attribute("aria-expanded") == "false":
        link.click()
    expect(link).to_have_attribute("aria-expanded", "true")
    saved(page)


def choose(page, label):
    page.get_by_role("radio", name=label).check()
    saved(page)


def finish_step(page):
    """Decides what is open as it stands, and ends on the next page. Returns how many clicks that took."""
    here, clicks = page.url.partition("?")[0], 0
    saved(page)
    while page.get_by_text("your call", exact=True).count():
        if not page.locator("#open", has_text="your call").count():
            page.locator("[data-row]", has_text="your call").first.get_by_role("link").click()
            saved(page)
            clicks += 1
        press(page, "Decide and go on")
        clicks += 1
    page.locator("#accept-all.main, #decide:not(.opened *), #next.main").first.click()
    page.wait_for_url(re.compile(f"^(?!{re.escape(here)})"))
    return clicks + 1


def walk_the_chain(page, table_id, **choices):
    """Takes a table from step 1 to its review page, and returns the clicks spent on deciding.

    Each keyword is a step's slug, and a function that makes choices on that step's page first.
    """
    open_step(page, table_id, SLUGS[0])
    clicks = 0
    for slug in SLUGS:
        page.wait_for_url(f"**/steps/{slug}/")
        choices.get(slug, saved)(page)
        clicks += finish_step(page)
    return clicks
