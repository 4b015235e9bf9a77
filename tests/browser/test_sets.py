import itertools

import pytest
from playwright.sync_api import expect

from tests.apps.sets.shop import FILES
from tests.browser.checks import assert_accessible

pytestmark = pytest.mark.lengthy


def _overlap(one, other):
    return all(
        one[start] < other[start] + other[size] and other[start] < one[start] + one[size]
        for start, size in (("x", "width"), ("y", "height"))
    )


def test_files_become_a_set_whose_relationships_are_drawn_and_decided(sign_in, tmp_path):
    for name, content in FILES.items():
        (tmp_path / f"{name}.csv").write_bytes(content)
    page = sign_in("ana")
    page.get_by_role("link", name="Add a set of tables").click()
    page.get_by_label("Name of the set").fill("Corner shop")
    page.get_by_label("Files", exact=True).set_input_files(sorted(tmp_path.glob("*.csv")))
    assert_accessible(page)
    page.get_by_role("button", name="Upload").click()
    for name in FILES:
        page.get_by_label(f"Table id for {name}.csv").fill(f"corner_{name}")
    assert_accessible(page)
    page.get_by_role("button", name="Looks right: profile 4 tables").click()

    expect(page.locator("#schema .line[d]")).to_have_count(3, timeout=180_000)  # after four profiles and a search
    expect(page.locator("#work")).to_have_count(0)
    boxes = [one.bounding_box() for one in page.locator("#schema rect").all()]
    assert len(boxes) == 4
    assert not any(_overlap(*pair) for pair in itertools.combinations(boxes, 2))
    assert_accessible(page)
    page.get_by_role("button", name="Confirm the 2 that hold on every row").click()
    expect(page.locator("#schema .confirmed")).to_have_count(2)
    page.get_by_role("button", name="Reject corner_orders.customer_id").click()
    expect(page.locator("#schema rect")).to_have_count(3)
    page.get_by_role("button", name="Undo the rejection").click()

    page.get_by_role("row", name="corner_orders.customer_id").get_by_role("link", name="1", exact=True).click()
    expect(page.get_by_role("cell", name="5000")).to_be_visible()
    assert "C999" not in page.content()
    page.get_by_role("link", name="Back to Corner shop").click()

    page.get_by_role("link", name="Add a relationship").click()
    page.get_by_label("Rows of", exact=True).select_option("corner_orders")
    page.get_by_label("refer to rows of").select_option("corner_order_lines")
    page.get_by_role("button", name="Choose the columns").click()
    page.get_by_label("Column of corner_orders").select_option('"order_date"')
    page.get_by_label("Column of corner_order_lines").select_option('"amount"')
    page.get_by_role("button", name="prove it on all rows").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot match")
    assert_accessible(page)
    for table in ("corner_orders", "corner_order_lines"):
        page.get_by_label(f"Column of {table}").select_option('"order_id"')
    page.get_by_role("button", name="prove it on all rows").click()
    expect(page.get_by_role("link", name="180 rows share a key")).to_be_visible()
    page.locator("#schema [data-table=corner_products]").click()
    expect(page.locator("#schema rect")).to_have_count(2)

    phone = sign_in("gil", viewport={"width": 390, "height": 800}, color_scheme="dark")
    phone.get_by_role("link", name="Corner shop").click()
    expect(phone.get_by_text("Confirmed by Ana Example")).to_have_count(2)
    expect(phone.locator("#schema")).to_be_hidden()
    assert phone.evaluate("document.documentElement.scrollWidth") <= 390
    assert_accessible(phone)
