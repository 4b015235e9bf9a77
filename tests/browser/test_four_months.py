"""One table, mapped once and then fed: an ordinary month, a resent one, a changed one, and one in cents."""

import csv
import io
from decimal import Decimal

import pytest
from playwright.sync_api import expect

from tests.browser.approving import approve, approve_again
from tests.browser.checks import assert_accessible

pytestmark = pytest.mark.lengthy

TABLE = "monthly_till"


def till(month, *, payment="Payment", ways=("CARD", "CASH"), scale=1, surcharge=0):
    rows = [
        [
            f"R{month}-{n}",
            f"2024-{month:02}-{n % 28 + 1:02}",
            ways[n % len(ways)],
            Decimal(n % 9 * 150 + 325 + surcharge) * scale / 100,
        ]
        for n in range(84)
    ]
    text = io.StringIO()
    csv.writer(text).writerows([["Receipt", "Sold On", payment, "Amount"], *rows])
    return text.getvalue(), sum(row[3] for row in rows)


def send(page, name, text):
    page.goto(f"/tables/{TABLE}/deliveries/")
    page.get_by_role("link", name="Upload the next delivery").click()
    page.get_by_label("Files", exact=True).set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    )
    page.get_by_role("button", name="Upload and preview").click()
    expect(page.get_by_role("button", name="Confirm and profile")).to_be_visible()


def expect_totals(page, before, after):
    cells = page.locator("#verdict tr", has_text="Total of").get_by_role("cell")
    expect(cells.last).to_have_text(f"{after:,.2f}")
    expect(cells.first).to_have_text(f"{before:,.2f}")


def confirm(page):
    page.get_by_role("button", name="Confirm and profile").click()
    page.wait_for_url(f"**/tables/{TABLE}/")
    return settled(page)


def settled(page):
    """The table's verdict and its gate, once the workers have done."""
    while True:
        gate, feed = (page.request.get(f"/api/v1/tables/{TABLE}/{route}").json() for route in ("gate", "deliveries"))
        if not gate["working"] and feed["verdict"] != "pending":
            return feed["verdict"], gate["status"]
        page.wait_for_timeout(200)


def name_the_ways_to_pay(source_map):
    tender = {"name": "tender", "type": "text", "derived_from": "Payment", "unmapped_default": "UNMAPPED"}
    groups = [{"from": "CARD", "to": "Card"}, {"from": "CASH", "to": "Cash"}]
    source_map["derived_columns"] = [tender | {"value_map": groups, "mapping_source": "The till's manual"}]


def add_vouchers(source_map):
    source_map["derived_columns"][0]["value_map"].append({"from": "VOUCHER", "to": "Voucher"})


def test_a_table_goes_through_four_months(sign_in, tmp_path):
    ana, gil = sign_in("ana"), sign_in("gil")
    january, total = till(1)
    (first := tmp_path / "2024-01.csv").write_text(january)
    approve(ana, gil, first, TABLE, change=name_the_ways_to_pay)

    # An ordinary month takes one upload and no decision.
    february, its_total = till(2)
    send(ana, "2024-02.csv", february)
    expect(ana.get_by_role("radio", name="Add rows")).to_be_checked()
    expect_totals(ana, total, total + its_total)
    assert_accessible(ana)
    assert confirm(ana) == ("routine", "CLEARED")

    # It is sent again: first as it was, then corrected.
    send(ana, "2024-02 (1).csv", february)
    expect(ana.get_by_role("alert")).to_contain_text("they came as 2024-02.csv in delivery 2")
    ana.get_by_role("button", name="Discard the upload").click()
    corrected, corrected_total = till(2, surcharge=5)
    send(ana, "2024-02 corrected.csv", corrected)
    expect(ana.locator("#effect")).to_contain_text("The table has 84 of them already, so “Replace a period”")
    ana.get_by_role("radio", name="Replace a period").check()
    expect(ana.locator("#effect")).to_contain_text("takes out 84, from 1 Feb 2024 to 28 Feb 2024")
    ana.get_by_label("Last day").fill("2024-02-29")
    ana.get_by_role("button", name="Measure this period").click()
    expect(ana.locator("#effect")).to_contain_text("to 29 Feb 2024")
    expect_totals(ana, total + its_total, total := total + corrected_total)
    assert_accessible(ana)
    assert confirm(ana) == ("routine", "CLEARED")

    # A column has a new name, and a new way to pay appears in it.
    march, its_total = till(3, payment="Paid By", ways=("CARD", "CASH", "VOUCHER"))
    send(ana, "2024-03.csv", march)
    expect(ana.get_by_text("Recommended: Paid By.")).to_be_visible()
    ana.get_by_label("Payment", exact=True).select_option("Paid By")
    expect(ana.locator("#effect")).to_contain_text("28 of")
    expect(ana.locator("#effect")).to_contain_text("UNMAPPED")
    expect_totals(ana, total, total := total + its_total)
    assert_accessible(ana)
    assert confirm(ana) == ("breaking", "OPEN")
    blockers = ana.request.get(f"/api/v1/tables/{TABLE}/gate").json()["blockers"]
    assert [one["code"] for one in blockers] == ["not_submitted"]  # no decision or answer has reopened
    approve_again(ana, gil, TABLE, change=add_vouchers)
    assert settled(ana) == ("routine", "CLEARED")

    # A month comes in cents, is confirmed despite the warning, and is taken back.
    april, its_total = till(4, payment="Paid By", scale=100)
    send(ana, "2024-04.csv", april)
    expect(ana.locator("#effect")).to_contain_text("about 100 times larger")
    assert confirm(ana) == ("unusual", "CLEARED")
    ana.goto("/inbox/")
    ana.locator(f"a[href='/tables/{TABLE}/deliveries/']", has_text="New data is unusual.").click()
    ana.get_by_role("link", name="Take back delivery 5").first.click()
    assert_accessible(ana)
    ana.get_by_role("button", name="Take it back").click()
    assert settled(ana) == ("routine", "CLEARED")
    ana.goto(f"/tables/{TABLE}/profile/")
    expect(ana.get_by_role("main")).to_contain_text(f"{total:,.2f}")
