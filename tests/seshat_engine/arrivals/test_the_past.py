"""What new data does to the rows that were held: replacements, warehouses, change feeds, lookups and unpivots."""

import random

from seshat_engine.arrivals.judging import judge
from seshat_engine.dryrun.joined import JoinedRows, OtherTable
from seshat_engine.dryrun.rows import rows_at
from seshat_engine.maps.document import SourceMap
from tests.seshat_engine.arrivals.shop import PRICES, alarms, changed, month, only, shop_map, sold, times, total
from tests.seshat_engine.dryrun.maps import CALENDAR, build_map, keep, measure, plain_map

HELD, APRIL = sold(month(1) + month(2) + month(3)), sold(month(4))


def test_a_warehouse_in_another_order_has_only_its_new_rows_added(shop):
    verdict = shop.replace(HELD, random.Random(1).sample(HELD + APRIL, len(HELD + APRIL)))
    assert (verdict.findings, verdict.added.source_rows, verdict.added.total) == ([], len(APRIL), total(APRIL))
    assert shop.replace(HELD, HELD).added_rows is None


def test_a_replacement_that_loses_history_breaks(shop):
    verdict = shop.replace(HELD, APRIL)

    [finding] = verdict.findings
    assert (finding.kind, finding.level, finding.rows, finding.amount) == (
        "rows_lost",
        "breaking",
        len(HELD),
        total(HELD),
    )
    assert f"goes from {total(HELD):,} to {total(APRIL):,}" in finding.message
    assert finding.behind.side == "before"
    assert rows_at(shop.before, shop_map(), finding.behind.positions, masked=()).rows[0].before["id"] == HELD[0]["id"]
    assert alarms(shop.replace(HELD, [])) == [("no_rows", "breaking"), ("rows_lost", "breaking")]


def test_late_vanished_and_restated_rows_each_say_what_the_month_becomes(shop):
    late, january = changed(HELD[:2], id=lambda row: f"late {row['id']}"), sold(month(1))

    for rows, kind, affected, now in [
        (HELD + late, "late_rows", late, january + late),
        (HELD[3:], "rows_lost", HELD[:3], january[3:]),
        (
            changed(HELD, 4, amount=times(2)),
            "rows_restated",
            changed(HELD[:4], amount=times(2)),
            changed(january, 4, amount=times(2)),
        ),
    ]:
        [finding] = shop.replace(HELD, rows + APRIL).alarms
        assert (finding.kind, finding.level, finding.rows, finding.amount) == (
            kind,
            "unusual",
            len(affected),
            total(affected),
        )
        change = "keeps its" if len(now) == len(january) else f"goes from {len(january)} to"
        assert f"Jan 2024 {change} {len(now)} rows" in finding.message
        assert f"from {total(january):,} to {total(now):,}" in finding.message


def test_completing_the_last_month_is_routine_and_losing_its_start_is_not(shop):
    start, rest = APRIL[:100], APRIL[100:]
    assert alarms(shop.add(rest, held=[month(1), month(2), month(3), start])) == []
    assert alarms(shop.replace(HELD + start[5:], HELD + APRIL)) == []
    assert alarms(shop.replace(HELD + start, HELD + changed(APRIL[1:], 2, amount="9.99"))) == []
    assert alarms(shop.replace(HELD + start, HELD + rest)) == [("rows_lost", "unusual")]


def test_a_period_that_is_replaced_by_the_same_rows_changes_nothing(shop):
    before = shop.snapshot(month(1), month(2), month(3))
    verdict = judge(before, shop.snapshot(month(1), [], month(3), month(2)), shop_map(), added_from=620)
    assert (verdict.added.source_rows, verdict.overlap.keys, verdict.after) == (290, 0, verdict.before)
    assert verdict.findings == []


def test_rows_that_are_numbered_or_stamped_anew_lose_nothing(shop):
    renumbered = changed(HELD + APRIL, id=lambda row: f"again {row['id']}")
    assert alarms(shop.replace(HELD, renumbered)) == []
    by = shop_map(more=[keep("loaded", "date")])
    verdict = shop.replace(changed(HELD, loaded="2024-04-01"), changed(HELD + APRIL, loaded="2024-05-01"), by)
    assert [(one.kind, one.level, one.rows) for one in verdict.findings] == [("rows_edited", "note", len(HELD))]
    assert verdict.added.source_rows == len(APRIL)


def test_a_whole_table_that_turns_to_cents_is_found(shop):
    verdict = shop.replace(HELD, changed(HELD, amount=times(100)))
    assert alarms(verdict) == [("scale", "unusual"), ("rows_restated", "unusual")]


def test_a_column_that_is_gone_is_one_finding_and_the_other_figures_stay(shop):
    def without(name):
        return [{key: cell for key, cell in row.items() if key != name} for row in HELD + APRIL]

    for name in ("id", "day", "amount", "status", "item"):
        verdict = shop.replace(HELD, without(name))
        assert [(one.kind, one.level, one.columns) for one in verdict.alarms] == [("column_gone", "breaking", [name])]
        assert verdict.added.source_rows == len(APRIL)
        assert (verdict.before.total, verdict.after.total) == (
            total(HELD),
            None if name == "amount" else total(HELD + APRIL),
        )
    assert alarms(shop.replace(HELD, without("note"))) == [("column_gone", "unusual")]
    assert alarms(shop.replace(HELD, [{"other": "1"}]))[0] == ("column_gone", "breaking")


def test_a_column_that_had_another_name_before_is_no_finding(shop):
    for name in ("id", "day", "amount", "status", "payment"):
        earlier = [{"old" if key == name else key: cell for key, cell in row.items()} for row in HELD]
        assert shop.replace(earlier, HELD + APRIL).findings == [], name


def test_a_change_feeds_newer_versions_are_routine(shop):
    by = shop_map(more=[keep("version", "integer")], filters=[{"keep_latest": {"per": ["id"], "by": ["version"]}}])
    held, updates = changed(HELD, version="1"), changed(HELD[:30], version="2", amount=times(2))
    verdict = shop.add(updates + changed(APRIL, version="1"), held=[held], by=by)

    superseded = only(verdict, "rows_superseded")
    assert (alarms(verdict), superseded.rows, superseded.amount) == ([], 30, total(HELD[:30]))
    assert verdict.months[0].total_after - verdict.months[0].total_before == total(HELD[:30])
    assert alarms(shop.add(changed(updates, version="1"), held=[held], by=by))[0] == ("blocked", "breaking")


def test_many_members_that_change_at_once_are_unusual(shop):
    finding = only(shop.replace(HELD, changed(HELD, kind=lambda row: row["item"][0] + "-kind")), "members_changed")
    assert (finding.level, finding.rows, finding.amount) == ("unusual", len(HELD), total(HELD))


def looking_up(shop, unmatched, before, after):
    """Judges the same sales beside two states of the table of items."""
    taken = {"name": "aisle", "type": "text", "derived_from": "item", "lookup": "item", "take": "aisle"}
    lookup = {"id": "item", "table": "items", "match": {"item": "id"}, "unmatched": unmatched}
    by, sales = shop_map(lookups=[lookup], derived=[taken]), shop.snapshot(HELD)
    by.gold_star.dimensions[0].attributes.append("aisle")
    items = build_map([keep("id"), keep("aisle")])
    items.meta.table_id = "items"
    sides = (JoinedRows(sales, {"items": OtherTable(shop.snapshot(rows), items)}) for rows in (before, after))
    return judge(*sides, by)


def test_a_change_in_a_looked_up_table_alone_is_judged(shop):
    items, teas = [{"id": item, "aisle": "1"} for item in PRICES], [row for row in HELD if row["item"] == "tea"]

    for unmatched, level in {"block": "breaking", "keep": "unusual", "drop": "unusual"}.items():
        finding = only(looking_up(shop, unmatched, items, items[1:]), "unmatched")
        assert (finding.level, finding.rows, finding.amount) == (level, len(teas), total(teas))
    [moved] = looking_up(shop, "block", items, changed(items, 1, aisle="2")).findings
    assert (moved.kind, moved.rows, moved.amount) == ("members_changed", len(teas), total(teas))
    assert alarms(looking_up(shop, "block", items, items + items[:1])) == [("blocked", "breaking")]
    assert looking_up(shop, "block", items, [*items, {"id": "jam", "aisle": "2"}]).findings == []


def test_an_unpivot_is_judged_on_the_rows_that_it_makes(shop):
    plain = plain_map([keep("day", "date", CALENDAR), keep("store"), measure("amount")], key=("day", "store"))
    unpivot = {"columns": ["north", "south"], "name_to": "store", "value_to": "amount"}
    by = SourceMap.from_plain(plain | {"unpivot": unpivot})

    def wide(number, north="10"):
        return [{"day": row["day"], "north": north, "south": "12"} for row in month(number, a_day=1)]

    held = [changed(wide(1), 3, south=""), wide(2), wide(3)]
    verdict = shop.add(wide(4), held=held, by=by)
    assert (verdict.findings, verdict.added.source_rows, verdict.added.silver_rows) == ([], 30, 60)
    assert verdict.added.total == 660
    finding = only(shop.add(changed(wide(4), 2, north="?"), held=held, by=by), "cast_failure")
    page = rows_at(shop.after, by, finding.behind.positions, masked=())
    assert [(row.before["day"], row.before["store"]) for row in page.rows] == [
        ("2024-04-01", "north"),
        ("2024-04-02", "north"),
    ]
    with_another = shop.add(changed(wide(4), Madeup="5"), held=held, by=by)
    assert alarms(with_another) == [("column_new", "breaking")]
    assert "Madeup" not in with_another.model_dump_json()
