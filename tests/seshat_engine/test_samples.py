import csv
import io
import re
from collections import Counter
from datetime import date, datetime
from decimal import Decimal

import pytest

from seshat_engine.errors import Cancelled
from seshat_engine.progress import Progress
from seshat_engine.snapshot import temporary_snapshot
from tests import samples

WIDTHS = {
    samples.shop_sales: 11,
    samples.cafe_sales: 8,
    samples.office_orders: 20,
    samples.web_invoices: 8,
    samples.clean_sales: 20,
    samples.till_lines: 24,
    samples.wide: 300,
}
every_sample = pytest.mark.parametrize("make", WIDTHS)
some_seeds = pytest.mark.parametrize("seed", [0, 7])


def read(sample):
    header, *rows = csv.reader(io.StringIO(sample.csv_bytes().decode()))
    return dict(zip(header, zip(*rows, strict=True), strict=True))


def rows_of(table, *names):
    return list(zip(*(table[name] for name in names or table), strict=True))


def keys(table):
    return [name for name, values in table.items() if len(set(values)) == len(values)]


def fan_outs(table, child, parent):
    return sum(count > 1 for count in Counter(key for key, _ in set(rows_of(table, child, parent)) if key).values())


def blank_share(values):
    return values.count("") / len(values)


def numbers(table, *names):
    found = [row for row in rows_of(table, *names) if all(re.fullmatch(r"-?[\d.]+", value) for value in row)]
    assert len(found) > 1000
    return [[Decimal(value) for value in row] for row in found]


def multiplies(table, *names):
    return all(price * quantity == total for price, quantity, total in numbers(table, *names))


def adds_up(table, *names):
    return all(gross - discount + tax == net for gross, discount, tax, net in numbers(table, *names))


@every_sample
def test_the_seed_alone_decides_the_rows(make, monkeypatch):
    first = make(200, seed=1).csv_bytes()
    assert make(200, seed=2).csv_bytes() != first
    monkeypatch.setattr("seshat_engine.samples.sample._BATCH_CELLS", 59 * WIDTHS[make])
    assert len(list(make(200).batches())) == 4
    assert make(200, seed=1).csv_bytes() == first


@every_sample
@pytest.mark.parametrize("count", [0, 1, 150])
def test_a_snapshot_and_a_file_hold_the_same_table(make, count, tmp_path):
    sample = make(count)
    with sample.write_csv(tmp_path / "sample.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    with temporary_snapshot(sample) as snapshot:
        landed = snapshot.reader(range(len(header))).read_all().to_pylist()
        assert header == sample.header == list(snapshot.positions)
    assert (sample.name, len(header), len(rows)) == (make.__name__, WIDTHS[make], count)
    assert [[value or "" for value in row.values()] for row in landed] == rows


def test_making_rows_can_be_cancelled():
    class Stop(Progress):
        def report(self, stage, done=0, total=None):
            raise Cancelled

    with pytest.raises(Cancelled):
        next(samples.till_lines(10**9).batches(Stop()))


def test_impossible_sizes_are_refused():
    with pytest.raises(ValueError, match="0 or more"):
        samples.shop_sales(-1)
    with pytest.raises(ValueError, match="2 columns or more"):
        samples.wide(columns=1)


@some_seeds
def test_shop_sales_has_blanks_but_adds_up(seed):
    table = read(samples.shop_sales(seed=seed))
    assert keys(table) == ["Sale ID"]
    assert fan_outs(table, "Item", "Category") == fan_outs(table, "Customer Ref", "Customer Email") == 0
    assert all(email.endswith("@example.com") for email in table["Customer Email"])
    assert multiplies(table, "Unit Price", "Quantity", "Total")
    assert {name: blank_share(values) for name, values in table.items() if "" in values} == pytest.approx(
        {"Item": 0.08, "Unit Price": 0.04, "Quantity": 0.04, "Total": 0.04, "Coupon Used": 1 / 3}, abs=0.025
    )
    assert set(table["Coupon Used"]) == {"True", "False", ""}
    days = [date.fromisoformat(day) for day in table["Sale Date"]]
    assert (min(days), max(days)) == (date(2023, 7, 1), date(2025, 7, 16))


@some_seeds
def test_cafe_sales_has_placeholders_everywhere_but_in_its_key(seed):
    table = read(samples.cafe_sales(seed=seed))
    assert keys(table) == ["Receipt"]
    assert multiplies(table, "Price", "Qty", "Amount")
    for name, values in table.items():
        shares = [values.count(fault) / len(values) for fault in ("ERROR", "UNKNOWN", "")]
        assert shares == ([0, 0, 0] if name == "Receipt" else pytest.approx([0.02] * 3, abs=0.012))


@some_seeds
@pytest.mark.parametrize("count", [250, 2000])
def test_office_orders_renames_exactly_five_products(seed, count):
    assert fan_outs(read(samples.office_orders(count, seed)), "SKU", "Product") == 5


@some_seeds
def test_office_orders_has_hierarchies_month_first_dates_and_variants(seed):
    table = read(samples.office_orders(seed=seed))
    assert keys(table) == ["Line ID"]
    for child, parent in [
        ("Order No", "Ordered"),
        ("Order No", "Account No"),
        ("Account No", "Contact Name"),
        ("Town", "State"),
        ("State", "Territory"),
        ("SKU", "Product Group"),
        ("Product Group", "Department"),
    ]:
        assert fan_outs(table, child, parent) == 0
    for pair in rows_of(table, "Ordered", "Shipped"):
        ordered, shipped = (date(int(y), int(m), int(d)) for m, d, y in (day.split("/") for day in pair))
        assert ordered <= shipped
    assert set(table["Country"]) == {"United States"}
    assert sum(code.startswith("0") for code in table["ZIP"]) / 2000 == pytest.approx(0.25, abs=0.07)
    assert sum(kind.isupper() for kind in table["Account Type"]) == 2000 // 70
    assert 0 < table["Delivery"].count("Next-day") < table["Delivery"].count("Next day") / 10


@some_seeds
def test_web_invoices_has_duplicates_and_cancellations_that_disagree(seed):
    table = read(samples.web_invoices(seed=seed))
    assert len(set(rows_of(table))) == 3000 - 50
    signs = Counter((ref.startswith("C"), int(units) < 0) for ref, units in rows_of(table, "invoice_ref", "units"))
    assert signs[True, False] + signs[False, True] == 6
    assert signs[True, True] > 50
    assert all(datetime.fromisoformat(moment).hour >= 7 for moment in table["invoiced_at"])
    assert all(re.fullmatch(r"(\d{5}\.0)?", buyer) for buyer in table["buyer_id"])
    assert blank_share(table["buyer_id"]) == pytest.approx(1 / 3, abs=0.04)


@some_seeds
def test_clean_sales_has_nothing_wrong(seed):
    table = read(samples.clean_sales(seed=seed))
    assert keys(table) == ["sale_id"]
    assert len(set(table.values())) == 20
    for values in table.values():
        assert len({value.strip().casefold() for value in values if value}) == len(set(values)) > 1
    for child, parent in [("product", "category"), ("category", "department"), ("store", "region")]:
        assert fan_outs(table, child, parent) == 0
    assert multiplies(table, "quantity", "unit_price", "gross_amount")
    assert adds_up(table, "gross_amount", "discount_amount", "tax_amount", "net_amount")


@some_seeds
def test_till_lines_has_every_planted_fact(seed):
    table = read(samples.till_lines(seed=seed))
    assert keys(table) == []
    assert len(set(rows_of(table, "receipt_no", "line_no"))) == 3000
    assert fan_outs(table, "branch_code", "branch_name") == fan_outs(table, "branch_name", "branch_code") == 0
    assert fan_outs(table, "sku", "category") == fan_outs(table, "category", "department") == 0
    assert fan_outs(table, "sku", "sku_name") == 5
    signs = {(kind, int(quantity) < 0) for kind, quantity in rows_of(table, "line_type", "quantity")}
    assert signs == {("SALE", False), ("RETURN", True)}
    assert multiplies(table, "quantity", "unit_price", "gross_value")
    assert adds_up(table, "gross_value", "discount_value", "tax_value", "net_value")
    assert all(re.fullmatch(r"(\+1 \d{3}-555-01\d\d)?", phone) for phone in table["member_phone"])
    assert blank_share(table["member_email"]) == pytest.approx(0.3, abs=0.04)
    assert (set(table["remarks"]), set(table["currency_code"]), table["article_no"]) == ({""}, {"USD"}, table["sku"])
    assert sum(tender != tender.strip() for tender in table["tender"]) == 3000 // 40


def test_wide_has_one_key_and_no_copied_column():
    table = read(samples.wide(columns=42))
    assert keys(table) == ["sale_id"]
    assert len(set(table.values())) == 42
    assert Counter(name.rsplit("_")[-1] for name in table) == {
        "id": 11,
        "date": 1,
        "label": 10,
        "amount": 10,
        "flag": 10,
    }
