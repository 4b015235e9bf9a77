import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.instance import PASSWORD, Instance

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
_PATIENCE_MS = 45_000


@pytest.fixture(scope="package")
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    program = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    if program is None:
        missing = "CHROMIUM IS MISSING, SO NO PAGE WAS TRIED IN A BROWSER. Install it, or set CHROMIUM to its path."
        (pytest.fail if os.environ.get("CI") else pytest.skip)(missing)
    expect.set_options(timeout=_PATIENCE_MS)
    # Not for the whole run: Playwright keeps an event loop going, and Django refuses to query inside one.
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_QUIET)


@pytest.fixture(scope="package")
def app(chromium, tmp_path_factory):
    """One running instance for all browser tests, so each test names its own tables."""
    with Instance(tmp_path_factory.mktemp("app")) as instance:
        instance.add_person("ana", "analyst", "admin")
        instance.add_person("gil", "governance", "data_owner")
        yield instance


@pytest.fixture
def new_page(chromium):
    """Opens a page with cookies of its own. The test fails on any script error, policy violation or server error."""
    contexts, faults = [], []

    def open_page(base_url, **options):
        context = chromium.new_context(**{"base_url": base_url, "viewport": {"width": 1440, "height": 1000}} | options)
        context.set_default_timeout(_PATIENCE_MS)
        contexts.append(context)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("response", lambda reply: reply.status >= 500 and faults.append(f"{reply.status} {reply.url}"))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def sign_in(app, new_page):
    def as_person(username, **options):
        page = new_page(app.url, **options)
        page.goto("/accounts/login/")
        page.get_by_label("User name").fill(username)
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_role("button", name="Sign out")).to_be_visible()
        return page

    return as_person
