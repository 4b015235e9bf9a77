"""The main job, from a first start to a commit, as two made-up people in a real browser."""

import csv
import subprocess
from decimal import Decimal

import yaml
from playwright.sync_api import expect

from tests import samples
from tests.browser.answering import answer_open_questions
from tests.browser.checks import assert_accessible
from tests.browser.instance import PASSWORD, Instance
from tests.browser.uploading import upload
from tests.browser.walk import walk_the_chain

TABLE = "shop_sales"
ARTIFACTS = {
    "source-profile.md",
    "source-map.yaml",
    "assumptions.md",
    "unresolved-questions.md",
    "reconciliation-report.md",
    "readiness-status.yaml",
}


def join(page, link, username, full_name=None):
    page.goto(link)
    if full_name:
        page.get_by_label("Full name").fill(full_name)
        page.get_by_label("E-mail").fill(f"{username}@example.com")
    page.get_by_label("User name").fill(username)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Create the account").click()
    expect(page.get_by_text("No tables yet")).to_be_visible()


def invite_a_reviewer(page):
    page.get_by_role("link", name="People").click()
    page.get_by_label("Full name").fill("Gil Example")
    page.get_by_label("governance").check()
    page.get_by_label("data owner").check()
    page.get_by_role("button", name="Make an invitation link").click()
    link = page.locator("#invitation").inner_text()
    assert_accessible(page)
    return link


def test_two_people_take_a_file_to_an_approved_commit(new_page, tmp_path):
    path = samples.shop_sales(600).write_csv(tmp_path / "shop_sales.csv")
    with path.open() as file:
        rows = list(csv.DictReader(file))
    total, without_item = sum(Decimal(row["Total"] or 0) for row in rows), sum(not row["Item"] for row in rows)

    with Instance(tmp_path) as app:
        ana, gil = new_page(app.url), new_page(app.url)
        join(ana, app.printed(r"http\S+/join/\S+/"), "ana", "Ana Example")
        join(gil, invite_a_reviewer(ana), "gil")

        upload(ana, path, TABLE)
        assert_accessible(ana)
        ana.get_by_role("link", name="Read the whole profile").click()
        expect(ana.get_by_role("main")).to_contain_text(f"{total:,.2f}")
        walk_the_chain(ana, TABLE)
        expect(ana.get_by_role("button", name="Sign and submit")).to_have_count(0)

        gil.get_by_role("link", name="Inbox").click()
        expect(gil.get_by_role("link", name="Customer Ref")).to_be_visible()
        assert_accessible(gil)
        assert answer_open_questions(gil, TABLE)

        ana.reload()
        ana.get_by_role("radio", name="Gil Example").check()
        ana.get_by_role("button", name="Sign and submit").click()
        expect(ana.get_by_text("Signed and sent to Gil Example")).to_be_visible()
        expect(ana.get_by_role("button", name="Approve revision")).to_have_count(0)

        gil.get_by_role("link", name="Inbox").click()
        gil.get_by_role("link", name="Ana Example sent you revision").click()
        gil.get_by_role("button", name="Approve revision").click()
        expect(gil.get_by_text("You approved this revision")).to_be_visible()

        ana.get_by_role("link", name="Tables", exact=True).click()
        assert_accessible(ana)
        ana.get_by_role("link", name="Export to git").click()
        ana.get_by_role("button", name="Export to git").click()
        expect(ana.locator("#history")).to_contain_text("approved")

    clone = tmp_path / "clone"
    subprocess.run(["git", "clone", "-q", app.home / "mappings.git", clone], check=True)
    files = {one.name: one.read_text() for one in (clone / "mappings" / TABLE).iterdir()}
    assert set(files) >= ARTIFACTS
    status = yaml.safe_load(files["readiness-status.yaml"])
    signed = [approval["owner"] for approval in status["approvals"] if approval["stage"] == "mapping_ready"]
    assert sorted(signed) == ["Ana Example (analyst)", "Gil Example (data_owner)"]
    assert "**Gate status:** CLEARED" in files["unresolved-questions.md"]
    assert f"| `Item` | text | {without_item} / " in files["source-profile.md"]
    assert f"{total:,.2f}" in files["reconciliation-report.md"]
    assert not any("@example.com" in text for text in files.values())
    assert app.command("verify", clone).returncode == 0
