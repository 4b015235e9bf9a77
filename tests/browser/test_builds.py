import pytest
from playwright.sync_api import expect

from tests.apps.builds.deploying import CSV, deploy, room_for
from tests.browser.checks import assert_accessible
from tests.browser.uploading import upload

pytestmark = pytest.mark.lengthy

TABLE = "built"
BUILD, API = f"/tables/{TABLE}/build/", f"/api/v1/tables/{TABLE}"


@pytest.fixture
def target(warehouse):
    with room_for(TABLE, warehouse):
        yield warehouse


def call(page, method, address, body=None):
    token = next(cookie["value"] for cookie in page.context.cookies() if cookie["name"] == "csrftoken")
    reply = page.request.fetch(address, method=method, data=body, headers={"X-CSRFToken": token})
    assert reply.ok, reply.text()
    return reply.json()


def approve(ana, gil, value_map, api=API):
    """The pages that do this have tests of their own."""
    edited = call(ana, "GET", f"{api}/map")
    next(column for column in edited["map"]["columns"] if column["source_name"] == "Item")["value_map"] = value_map
    call(ana, "PUT", f"{api}/map", edited)
    for question in call(ana, "GET", f"{api}/questions"):
        if question["status"] == "open":
            owner = ana if question["owner"] == "analyst" else gil
            call(owner, "POST", f"{api}/questions/{question['id']}/answer", {"confirm": True, "note": "Checked."})
    while (gate := call(ana, "GET", f"{api}/gate"))["working"]:
        ana.wait_for_timeout(200)
    call(ana, "POST", f"{api}/submit", {"digest": gate["digest"], "reviewer": "gil"})
    call(gil, "POST", f"{api}/review", {"digest": gate["digest"], "verdict": "approve", "comment": "Read."})


def press(page, name, role="button"):
    page.get_by_role("main").get_by_role(role, name=name).first.click()


def downloaded(page, name, role="button"):
    with page.expect_download() as download:
        press(page, name, role)
    return download.value.path().read_bytes()


def test_a_wrong_row_is_mended_by_a_new_approval_and_a_gap_is_explained(sign_in, target, tmp_path):
    ana, gil = sign_in("ana"), sign_in("gil", viewport={"width": 360, "height": 740}, color_scheme="dark")
    (tmp_path / "shop.csv").write_bytes(CSV)
    upload(ana, tmp_path / "shop.csv", TABLE)
    approve(ana, gil, [])
    ana.locator("#chain").get_by_role("link", name="Build").click()
    call(ana, "POST", "/api/v1/connections", {"name": "deployed", "url": target.dsn()})
    press(ana, "Say where it will be deployed", "link")
    ana.get_by_label("deployed", exact=True).check()
    press(ana, "Look for collisions")
    expect(ana.get_by_text("Nothing collides.")).to_be_visible()
    assert_accessible(ana)

    press(ana, "Tests", "link")
    press(ana, "A row comes out wrong", "link")
    press(ana, "Row 1 is wrong", "link")
    ana.get_by_label("Expected row 1, item").fill("Coffee")
    ana.keyboard.press("Enter")
    expect(ana.locator("#result")).to_contain_text("item is “Cofee” and should be “Coffee”")
    assert_accessible(ana)
    press(ana, "Drafts", "link")
    expect(ana.get_by_text("No SQL is built while a test is red (T1)")).to_be_visible()

    approve(ana, gil, [{"from": "Cofee", "to": "Coffee"}])
    ana.goto(BUILD)
    press(ana, "Say where it will be deployed", "link")
    press(ana, "Look for collisions")
    expect(ana.get_by_text("Nothing collides.")).to_be_visible()
    press(ana, "Overview", "link")
    press(ana, "Run the tests")
    expect(ana.get_by_text("1 of 1 passing")).to_be_visible()
    press(ana, "Rehearse the drafts")
    expect(ana.locator("#checks .tag.good")).to_have_count(8)
    assert_accessible(ana)
    press(ana, "Drafts", "link")
    expect(ana.locator("pre")).to_contain_text("'Coffee'")
    assert_accessible(ana)
    deploy(downloaded(ana, "Download a zip"), downloaded(ana, "Download the rows"), target.owner, tmp_path / "zip")

    target.sql(
        f"DELETE FROM gold.fct_{TABLE} WHERE sale_id = 'S-007'; DELETE FROM silver.{TABLE} WHERE sale_id = 'S-007'"
    )
    press(ana, "Reconciliation", "link")
    ana.get_by_label("Where it was deployed").select_option(label="deployed")
    press(ana, "Reconcile")
    expect(ana.locator("#finding h2")).to_contain_text("unexplained")
    ana.get_by_label("What explains the gaps").fill("One sale was erased on request.")
    press(ana, "Sign the explanation")
    expect(ana.locator("#finding h2")).to_contain_text("explained, pending approval")
    expect(ana.get_by_role("button", name="Accept")).to_have_count(0)

    gil.goto(f"{BUILD}reconciliation/")
    assert gil.evaluate("document.documentElement.scrollWidth") <= 360
    assert_accessible(gil)
    press(gil, "Accept the explanation")
    expect(gil.locator("#finding h2")).to_contain_text("accepted by authority")


def test_an_incremental_build_is_chosen_and_proved(sign_in, tmp_path):
    ana, gil = sign_in("ana"), sign_in("gil", viewport={"width": 360, "height": 740}, color_scheme="dark")
    (tmp_path / "shop.csv").write_bytes(CSV)
    upload(ana, tmp_path / "shop.csv", "refreshed")
    approve(ana, gil, [], "/api/v1/tables/refreshed")
    ana.goto("/tables/refreshed/build/")
    press(ana, "Incremental build", "link")
    expect(ana.get_by_label("Sale Date, a date (recommended)")).to_be_checked()
    assert_accessible(ana)
    press(ana, "Draft it this way")
    press(ana, "Rehearse")
    expect(ana.locator("#scenarios .tag.good")).to_have_count(4)
    assert_accessible(ana)
    assert b'"scenario": "late_rows"' in downloaded(ana, "Download the receipt of late rows", "link")
    press(ana, "Incremental", "link")
    press(ana, "Read the draft", "link")
    expect(ana.locator("#path")).to_have_text("warehouse/incremental/refreshed.sql")

    gil.goto("/tables/refreshed/build/incremental/")
    assert gil.evaluate("document.documentElement.scrollWidth") <= 360
    assert_accessible(gil)
