"""What steps 5 and 6 suggest. Taking a suggestion must give a map that runs."""

import json
from decimal import Decimal

import pytest

from seshat_engine.dryrun.silver import silver_relation
from seshat_engine.maps.steps import change_feed, filters, suggestions
from tests.seshat_engine.maps.orders import changed, order_lines, table_of
from tests.seshat_engine.maps.tables import choose


def versions(deletes=lambda is_deleted: {"op": "D" if is_deleted else "U"}, when="updated_at"):
    """Of 40 products, every second was changed later, and every fifth deleted after that."""
    events = [(n, step) for n in range(40) for step in range(3) if (True, n % 2 == 0, n % 5 == 0)[step]]
    return [
        {"product_id": f"P{n}", "price": f"{step}.50", when: f"2024-03-0{step + 1} 10:{n:02}"} | deletes(step == 2)
        for n, step in events
    ]


def silver(table, source_map, *names):
    assert table.blockers(source_map) == set()
    with silver_relation(table.snapshot, source_map, columns=names) as rows:
        return rows.fetchall()


def with_all_taken(table):
    source_map = table.map
    for one in suggestions.suggestions(table.shown, source_map, ()):
        source_map = suggestions.take(table.shown, source_map, one.key)
    assert suggestions.suggestions(table.shown, source_map, ()) == []
    return source_map


@pytest.mark.parametrize(
    "lines",
    [
        versions(),
        versions(lambda is_deleted: {"_change_type": "delete" if is_deleted else "update"}, "_commit_timestamp"),
        versions(lambda is_deleted: {"is_deleted": str(is_deleted)}, "Geändert am"),
        versions(lambda is_deleted: {"deleted_at": "2024-03-03" * is_deleted}, "LastModifiedDate"),
    ],
)
def test_a_change_feed_is_cleaned_by_its_two_offers(typed, lines):
    table = table_of(typed, lines)
    source_map = table.map
    assert [one.is_judgment for one in filters.STEP.subjects(table.profile, source_map)] == [True]
    for key in (change_feed.LATEST, change_feed.DELETES):
        source_map = change_feed.take(table.shown, source_map, key)
    assert change_feed.offers(table.shown, source_map, ()) == []
    expected = {(f"P{n}", Decimal("0.5" if n % 2 else "1.5")) for n in range(40) if n % 5}
    assert set(silver(table, source_map, "product_id", "price")) == expected
    assert "not the latest row of its product_id" in table.questions(source_map)["repeats"].current


def orders_changed(times, **more):
    """Each of 60 orders, written that many times. `more` gives further columns from the order and its version."""
    return [
        {"op": "U" if step else "I", "store_id": f"S{n % 7}", "order_id": str(1000 + n)}
        | {name: str(make(n, step)) for name, make in more.items()}
        | {"amount": f"{n * 7 + step}.25", "updated_at": f"2024-03-0{step + 1} 10:{n:02}"}
        for n in range(60)
        for step in range(times)
    ]


@pytest.mark.parametrize(
    ("lines", "keys"),
    [
        (orders_changed(1), []),
        (orders_changed(2), [["order_id"]]),
        (orders_changed(2, event_id=lambda n, step: f"E{n}x{step}"), [["order_id"]]),
        (orders_changed(2, line_no=lambda n, step: n % 3 + 1), [["order_id", "line_no"]]),
        (
            orders_changed(2, product_id=lambda n, step: f"P{n * (step + 1) % 5}"),
            [["order_id", "product_id"], ["order_id"]],
        ),
    ],
)
def test_the_key_on_offer_is_the_rows_own_id_and_a_doubt_gives_both(typed, lines, keys):
    table = table_of(typed, lines)
    assert [one.rule.keep_latest.per for one in change_feed.offers(table.shown, table.map, ())] == keys


def test_a_feed_with_its_amounts_inside_json_gets_a_fact(typed):
    lines = [
        {"id": line["order_id"], "updated_at": line["updated_at"], "body": json.dumps({"total": 1.25e17})}
        for line in orders_changed(2)
    ]
    table = table_of(typed, lines)
    source_map = change_feed.take(table.shown, table.map, change_feed.LATEST)
    assert (table.blockers(source_map), source_map.gold_star.fact.key_names) == (set(), ["id"])


def test_order_lines_with_a_time_of_change_are_no_feed(typed):
    table = table_of(
        typed, changed(order_lines(), updated_at=lambda n, line: f"2024-05-01 10:{n % 60:02}:{n // 60:02}")
    )
    assert change_feed.offers(table.shown, table.map, ()) == []


def test_the_fields_of_a_json_column_are_suggested_with_their_types(typed):
    def payload(n):
        return {"total": {"cents": n, "rate": 0.25}, "gift": n < 3, "due": "2024-03-01", "zip": "01234", f"k{n}": 1}

    table = typed(["id", "details"], [(f"S{n}", json.dumps(payload(n))) for n in range(60)])
    source_map = with_all_taken(table)
    assert {one.name: one.type for one in source_map.derivations} == {
        "total_cents": "bigint",
        "total_rate": "numeric(20,2)",
        "gift": "boolean",
        "due": "date",
        "zip": "text",
    }
    assert silver(table, source_map, "total_cents", "zip")[7] == (7, "01234")
    assert (
        suggestions.suggestions(table.shown.with_values(table.shown.values(), ["details"]), table.map, ["details"])
        == []
    )


def test_json_with_a_personal_field_is_proposed_as_personal(typed):
    table = typed(["id", "details"], [(f"S{n}", json.dumps({"customer": {"name": f"Made Up {n}"}})) for n in range(9)])
    assert table.profile.sensitive_columns == {"details"}


@pytest.mark.parametrize(
    ("days", "times"),
    [
        (["2024-03-25", "2024-03-26"], ["9:05", "14:30:10"]),
        (["25/03/2024", "26/03/2024"], ["9:05", "14:30:10"]),
        (["25.03.2024", "26.03.2024"], ["09:05:00", "14:30:10"]),
        (["2024-03-25", "2024-03-26"], ["9:05:00 AM", "2:30:10 PM"]),
    ],
)
def test_a_date_beside_a_time_is_joined(typed, days, times):
    table = typed(["Receipt", "Sale Date", "Sale Time"], list(zip(["R1", "R2"], days, times, strict=True)))
    found = silver(table, with_all_taken(table), "sale_at")
    assert [str(moment) for (moment,) in found] == ["2024-03-25 09:05:00", "2024-03-26 14:30:10"]


def test_the_days_to_a_delivery_and_the_words_in_a_product_code_are_suggested(typed):
    rows = [
        (f"O{n}", f"2024-03-{n + 1:02}", f"2024-03-{2 * n + 1:02}", f"{'ABC'[n % 3] * 3}-{n:03}") for n in range(12)
    ]
    table = typed(["Order ID", "Order Date", "Ship Date", "SKU"], rows)
    assert silver(table, with_all_taken(table), "days_to_ship", "sku_part_1")[4] == (4, "BBB")


def test_an_orders_freight_is_spread_by_the_suggestion_and_by_the_answer(typed):
    lines = order_lines()
    table = table_of(typed, lines)
    once = sum({line["order_id"]: Decimal(line["freight"]) for line in lines}.values())
    summing = table.map
    summing.column("freight").gold_placement = "fact_measure"
    summing.gold_star.degenerate_dimensions = [
        one for one in summing.gold_star.degenerate_dimensions if one != "freight"
    ]
    summing.gold_star.fact.measures = [*dict.fromkeys([*summing.gold_star.fact.measures, "freight"])]
    answered = choose(table.questions(summing)["repeated:freight"], "spread", summing)
    for source_map in (with_all_taken(table), answered):
        outcome = table.run(source_map)
        assert (outcome.blockers, outcome.sums["freight_share"], "freight" in outcome.sums) == ([], once, False)
        assert source_map.derived_named("freight_share").allocate.by == "line_total"
        assert "freight_share" in source_map.gold_star.fact.additive_money_measures
        assert "repeated:freight" not in table.questions(source_map)

    answered.derived_named("freight_share").allocate.per.append("product_id")  # each line then gets all of it
    assert "repeated:freight" in table.questions(answered)
