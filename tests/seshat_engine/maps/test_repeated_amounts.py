from decimal import Decimal

import pytest

from seshat_engine.dryrun.repeated_totals import both_totals
from seshat_engine.maps.document import MEASURE
from seshat_engine.maps.star import edits
from seshat_engine.maps.steps import derive, filters, keep
from seshat_engine.maps.unasked import unasked_doubts
from seshat_engine.profile.issues import top_issues
from seshat_engine.profile.model import Profile
from tests.seshat_engine.maps.orders import changed, order_lines, renamed, shuffled, table_of, without
from tests.seshat_engine.maps.tables import choose

LINES = order_lines()
CZECH = {"order_id": "Objednávka", "order_date": "Den", "account": "Odběratel", "product_id": "Zboží"}
CZECH |= {"quantity": "Kusů", "unit_price": "Za kus", "line_total": "Celkem", "freight": "Doprava"}


def number(line):
    return int(line["order_id"]) - 1001


def on_some_orders(otherwise, fee=None):
    return changed(LINES, freight=lambda n, line: otherwise if number(line) % 5 else fee or line["freight"])


def receipts(lines, stores=4, per_day=10_000):
    """Each store counts its own receipts, and may start again each day."""
    own = changed(
        lines,
        store=lambda n, line: f"Store {number(line) % stores}",
        receipt_no=lambda n, line: number(line) // stores % per_day + 1,
        order_date=lambda n, line: f"2024-01-{13 + number(line) // stores // per_day}",
    )
    return without(own, "order_id", "account")


def found_in(table):
    return {found.column: found.per for found in table.profile.repeated_amounts if found.notable}


def test_an_orders_freight_is_the_top_issue_and_no_measure(typed):
    table = table_of(typed, LINES)
    on_each_line = sum(Decimal(line["freight"]) for line in LINES)
    once = sum({line["order_id"]: Decimal(line["freight"]) for line in LINES}.values())
    issue = top_issues(table.profile)[0]
    assert (issue.code, issue.severity, issue.columns) == ("repeated_amount", "high", ["freight", "order_id"])
    assert f"{on_each_line:,}, but to {once:,} once" in issue.advice
    assert table.map.gold_star.fact.measures == ["quantity", "line_total"]
    assert "freight" in table.map.gold_star.degenerate_dimensions
    assert table.blockers(table.map) == set()


REPEATED = {
    "shuffled": (shuffled(LINES), "freight", ["order_id"]),
    "three orders": (order_lines(3, [2]), "freight", ["order_id"]),
    "mostly one line": (order_lines(200, [1] * 30 + [2]), "freight", ["order_id"]),
    "long orders": (order_lines(12, [25]), "freight", ["order_id"]),
    "blank on most orders": (on_some_orders(""), "freight", ["order_id"]),
    "zero on most orders": (on_some_orders("0.00"), "freight", ["order_id"]),
    "a flat fee or blank": (on_some_orders("", "4.90"), "freight", ["order_id"]),
    "a flat fee or zero": (on_some_orders("0", "4.90"), "freight", ["order_id"]),
    "typing errors": (
        changed(LINES, freight=lambda n, line: line["freight"] if n % 30 else n),
        "freight",
        ["order_id"],
    ),
    "gaps": (changed(LINES, freight=lambda n, line: line["freight"] if n % 6 else "N/A"), "freight", ["order_id"]),
    "loaded twice": (LINES + LINES, "freight", ["order_id"]),
    "no date": (without(LINES, "order_date"), "freight", ["order_id"]),
    "no order number": (without(LINES, "order_id"), "freight", ["order_date", "account"]),
    "called a price": (renamed(LINES, freight="total_price"), "total_price", ["order_id"]),
    "a header discount": (renamed(LINES, freight="Rabatt", order_id="Rechnung"), "Rabatt", ["Rechnung"]),
    "an unknown language": (shuffled(renamed(LINES, **CZECH)), "Doprava", ["Objednávka"]),
    "the same with no date": (renamed(without(LINES, "order_date"), **CZECH), "Doprava", ["Objednávka"]),
    "the same on one day": (
        renamed(changed(LINES, order_date=lambda n, line: f"2024-01-13 1{number(line) % 9}:00"), **CZECH),
        "Doprava",
        ["Objednávka"],
    ),
    "whole yen": (renamed(on_some_orders("0", "500"), freight="送料"), "送料", ["order_id"]),
    "store and receipt": (shuffled(receipts(LINES)), "freight", ["store", "receipt_no"]),
    "store, day and receipt": (receipts(LINES, per_day=6), "freight", ["order_date", "store", "receipt_no"]),
    "a customer's balance": (
        changed(without(LINES, "freight"), balance=lambda n, line: f"{line['account'][1:].lstrip('0')}7.50"),
        "balance",
        ["account"],
    ),
}


@pytest.mark.parametrize(("lines", "amount", "per"), REPEATED.values(), ids=REPEATED)
def test_it_is_found_however_the_export_looks(typed, lines, amount, per):
    table = table_of(typed, lines)
    assert found_in(table) == {amount: per}
    assert top_issues(table.profile)[0].code == "repeated_amount"
    assert table.map.column(amount).gold_placement == "degenerate_dim"


PLAIN = without(LINES, "freight")
ONE_EACH = changed(without(PLAIN, "quantity", "unit_price"), line_total=lambda n, line: f"1{line['product_id'][1:]}.50")
NOT_REPEATED = {
    "a product's price": PLAIN,
    "a price that is the amount": ONE_EACH,
    "the same in an unknown language": renamed(ONE_EACH, **CZECH),
    "sorted by product": sorted(ONE_EACH, key=lambda line: line["product_id"]),
    "several tickets for one show": changed([line for line in ONE_EACH[::4] for _ in "abc"], seat=lambda n, _: f"s{n}"),
    "nearly always one piece": changed(without(PLAIN, "line_total"), quantity=lambda n, _: 1 if n % 40 else 2),
    "a dozen of everything": changed(without(PLAIN, "line_total"), quantity=lambda n, line: number(line) % 5 * 12),
    "one count for each order, times each price": changed(
        without(PLAIN, "quantity"),
        case_count=lambda n, line: number(line) % 5 + 1,
        line_total=lambda n, line: (number(line) % 5 + 1) * Decimal(line["unit_price"]),
    ),
    "a subscriber's monthly fee": changed(
        without(order_lines(120, [1]), "freight", "line_total"), fee=lambda n, line: f"1{line['account'][1:]}.90"
    ),
    "on the first line only": changed(
        LINES, freight=lambda n, line: "0" if LINES[n - 1]["order_id"] == line["order_id"] else line["freight"]
    ),
    "one-line orders, some loaded twice": order_lines(120, [1]) + order_lines(120, [1])[:30],
    "the same under a counter": changed(order_lines(60, [1]) * 2, row_id=lambda n, _: n),
}


@pytest.mark.parametrize("lines", NOT_REPEATED.values(), ids=NOT_REPEATED)
def test_what_adds_up_raises_no_alarm(typed, lines):
    assert found_in(table_of(typed, lines)) == {}


@pytest.mark.parametrize("name", ["clean_sales", "shop_sales", "office_orders", "till_lines", "web_invoices"])
def test_the_samples_raise_no_alarm(sample, name):
    assert (found_in(sample(name)), sample(name).profile.row_counters) == ({}, [])


def test_a_dirty_order_counts_its_commonest_amount_and_a_row_with_no_order_counts_too(typed):
    lines = order_lines(40, [3])
    once = sum(Decimal(line["freight"]) for line in lines[::3])
    lines[0] |= {"freight": "999.00"}
    lines.append(lines[5] | {"order_id": "", "freight": "1.00"})
    [found] = table_of(typed, lines).profile.repeated_amounts
    assert (found.sum_once, found.entities, found.rows) == (once + 1, 40, 120)


def test_a_unit_cost_is_no_measure_either(typed):
    table = table_of(typed, renamed(PLAIN, unit_price="Unit Cost"))
    assert table.map.gold_star.fact.measures == ["quantity", "line_total"]


def test_a_masked_amount_shows_no_total(typed):
    shown = table_of(typed, LINES).shown
    masked = shown.with_values({}, ["freight"])
    assert masked.repeated_amount("freight").sum_once is None
    assert str(shown.repeated_amount("freight").sum) not in masked.model_dump_json()


def test_a_profile_that_never_looked_does_not_say_that_there_is_none():
    assert Profile(table="old", column_count=0, columns=[]).with_values({}, ()).repeated_amounts is None


def summing(table, formula):
    if formula is None:
        return edits.place(table.profile, table.map, ["freight"], MEASURE)
    return derive.add_formula(table.profile, table.map, "due", formula, "numeric(12,2)")


@pytest.mark.parametrize("formula", [None, "freight * 1", "line_total + freight"])
def test_summing_it_asks_the_data_owner_with_both_totals(typed, formula):
    table = table_of(typed, LINES)
    assert "repeated:freight" not in table.questions(table.map)
    source_map = summing(table, formula)
    question, [found] = table.questions(source_map)["repeated:freight"], table.profile.repeated_amounts
    assert (question.owner, question.settled_by) == ("data_owner", None)
    assert f"{found.sum:,}, but to {found.sum_once:,}" in question.why
    assert f"{found.sum:,}" not in table.questions(source_map, sensitive=["freight"])["repeated:freight"].why
    mended = choose(question, "not_summed", source_map)
    assert list(table.run(mended).sums) == ["quantity", "line_total"]
    assert table.run(question.restore(mended)).sums == table.run(source_map).sums


def test_the_totals_beside_the_question_cover_the_rows_that_the_map_keeps(typed):
    table = table_of(typed, LINES)
    few = filters.condition("quantity", "less_than", ["2"])
    source_map = filters.add_filter(table.profile, summing(table, None), [few], "Samples")
    kept, [found] = [line for line in LINES if line["quantity"] != "1"], table.profile.repeated_amounts
    once = sum({line["order_id"]: Decimal(line["freight"]) for line in kept}.values())
    for one in source_map, keep.drop(table.profile, source_map, ["order_id"]):
        totals = both_totals(table.snapshot, one, found, masked=())
        assert (totals.on_every_row, totals.once) == (sum(Decimal(line["freight"]) for line in kept), once)
    assert both_totals(table.snapshot, source_map, found, masked=["freight"]) is None


def test_a_profile_that_never_looked_still_warns_from_its_dependencies(typed):
    table = table_of(typed, LINES)
    old = table.profile.model_copy(update={"repeated_amounts": None})
    [doubt] = unasked_doubts(old, summing(table, None), None)
    assert doubt.startswith("freight is summed, but repeats on the rows of each order_id")
    assert [*unasked_doubts(old, table.map, None), *unasked_doubts(table.profile, summing(table, None), None)] == []
