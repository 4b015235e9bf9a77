import pytest
from playwright.sync_api import expect

from tests.browser.checks import assert_accessible
from tests.browser.uploading import upload
from tests.browser.walk import open_step, press, tried

pytestmark = pytest.mark.lengthy

WIDE = "Store,Jan 2024,Feb 2024,Mar 2024,Total\nNorth,10.50,,4,14.50\nSouth,1,2,3,6\nEast,7,8.25,9,24.25\n"


def test_an_unpivot_is_removed_previewed_and_made_again(sign_in, tmp_path):
    ana = sign_in("ana")
    (tmp_path / "wide.csv").write_text(WIDE)
    upload(ana, tmp_path / "wide.csv", "wide")
    open_step(ana, "wide", "keep")
    expect(tried(ana)).to_contain_text("Blank cells")
    assert_accessible(ana)
    press(ana, "Remove the unpivot")
    expect(tried(ana)).not_to_contain_text("Blank cells")

    ana.locator("#add-unpivot").click()
    preview = ana.locator("#unpivot-preview")
    expect(preview).to_contain_text("= 8 unpivoted rows")
    ana.locator("#unpivot").get_by_label("Total").check()
    expect(preview).to_contain_text("every amount would count twice")
    ana.locator("#unpivot").get_by_label("Total").uncheck()
    ana.get_by_label("Column for the cells").fill("Sales")
    expect(preview.get_by_role("columnheader", name="Sales")).to_be_visible()
    assert_accessible(ana)
    press(ana, "Save the unpivot")
    expect(tried(ana)).to_contain_text("44.75")
    expect(ana.locator("#unpivot")).to_contain_text("1 blank cell = 8 rows")
    ana.locator("#unpivot").get_by_role("link", name="1 blank cell").click()
    expect(ana.get_by_role("region", name="Rows")).to_contain_text("North")
