import pytest
from playwright.sync_api import expect

from tests.browser.checks import assert_accessible
from tests.browser.uploading import confirm, send
from tests.seshat_engine.readers.reading import zip_of

pytestmark = pytest.mark.lengthy


def test_a_file_in_a_zip_is_chosen_and_profiled(sign_in, tmp_path):
    months = {f"2024-0{month}.csv": f"item,amount\nTea,{month}.50\nJam,4.25\n" for month in (1, 2, 3)}
    (path := tmp_path / "shop.zip").write_bytes(zip_of(months | {"stock.jsonl": '{"sku": "Kettle", "left": 7}'}))
    page = sign_in("ana")
    send(page, path)
    expect(page.get_by_text("and not stock.jsonl")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("Sheet").select_option("stock.jsonl")
    expect(page.get_by_role("cell", name="Kettle")).to_be_visible()
    page.get_by_label("Sheet").select_option("Matching files")
    expect(page.get_by_text("Folded 3 files")).to_be_visible()
    confirm(page, "zipped")
    page.goto("/tables/zipped/profile/")
    expect(page.get_by_role("row", name="amount")).to_contain_text("20.25")
