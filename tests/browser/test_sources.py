import pytest
from playwright.sync_api import expect

from tests.browser.checks import assert_accessible
from tests.browser.uploading import confirm, send

pytestmark = pytest.mark.lengthy


def test_a_file_is_corrected_profiled_and_explored(sign_in, tmp_path):
    path = tmp_path / "towns.csv"
    lines = [f"{n};{'Łódź' if n % 4 else ''};wombat{n}@example.org;1000.5" for n in range(80)]
    path.write_text("\n".join(["sale_id;town;email;amount", *lines, "80;Łódź;x;1;spare"]), encoding="cp1250")
    page = sign_in("ana")
    send(page, path)
    page.get_by_label("Encoding").select_option("cp1251")
    expect(page.get_by_role("cell", name="Јуdџ").first).to_be_visible()
    page.get_by_label("Encoding").select_option("cp1250")
    expect(page.get_by_role("cell", name="Łódź").first).to_be_visible()
    page.get_by_label("Set ragged rows aside").check()
    expect(page.get_by_text("No count or total will include them")).to_be_visible()
    assert_accessible(page)
    confirm(page, "towns")

    page.goto("/tables/towns/profile/")
    expect(page.get_by_role("row", name="amount")).to_contain_text("80,040.00")
    assert_accessible(page)
    page.get_by_label("Search columns").fill("town")
    expect(page.get_by_role("row", name="amount")).to_have_count(0)
    page.get_by_role("row", name="town").get_by_role("link", name="20", exact=True).click()
    expect(page.get_by_role("cell", name="empty")).to_have_count(20)
    assert "wombat" not in page.content()


def test_a_file_over_the_limit_is_refused_before_it_is_sent(sign_in, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(9 * 2**30)
    page = sign_in("ana")
    page.goto("/sources/add/")
    page.get_by_label("Files", exact=True).set_input_files(sparse.name)
    expect(page.get_by_text("huge.csv is over the limit")).to_be_visible()
    page.get_by_label("Files", exact=True).set_input_files({"name": "no.csv", "mimeType": "text/csv", "buffer": b""})
    page.get_by_role("button", name="Upload and preview").click()
    expect(page.get_by_role("alert").first).to_contain_text("no.csv is empty")


def test_workers_read_one_table_at_a_time_from_a_capped_warehouse(sign_in, warehouse):
    # Each view fails if another is being read: dividing by a lock that it did not get.
    view = "SELECT 1 / pg_try_advisory_xact_lock(71)::int AS alone, pg_sleep(0.5)::text AS pause"
    warehouse.sql("".join(f"CREATE VIEW bronze.capped_{n} AS {view};" for n in range(3)))
    page = sign_in("ana")
    page.goto("/sources/connections/new/")
    page.get_by_label("Name").fill("capped")
    page.get_by_label("URL").fill(warehouse.dsn())
    page.get_by_label("Reads at once").fill("1")
    page.get_by_role("button", name="Test and save").click()
    page.get_by_role("link", name="Browse its tables").click()
    page.get_by_label("capped_0").check()
    page.get_by_label("Search tables").fill("capped_1")
    expect(page.get_by_role("group", name="Also chosen").get_by_label("capped_0")).to_be_checked()
    page.get_by_label("Search tables").fill("capped_")
    expect(page.get_by_label("capped_2")).to_be_visible()
    page.get_by_label("Choose all on this page").check()
    assert_accessible(page)
    page.get_by_role("button", name="Add and profile").click()
    expect(page.get_by_text("Added 3 tables")).to_be_visible()
    for n in range(3):
        page.goto(f"/tables/capped_{n}/source/")
        expect(page.get_by_text("The first profile.")).to_be_visible()
