"""What the map does to a month that is added."""

from datetime import date
from decimal import Decimal

import pytest

from seshat_engine.arrivals.judging import judge
from seshat_engine.arrivals.rows import month_rows
from seshat_engine.arrivals.verdict import DataVerdict
from seshat_engine.dryrun.rows import MASK, rows_at
from seshat_engine.errors import InputError
from tests.seshat_engine.arrivals.shop import alarms, changed, month, only, shop_map, sold, times, total
from tests.seshat_engine.dryrun.maps import DEGENERATE, keep

APRIL = month(4)
SOLD = sold(APRIL)
OCCURRENCE = {"name": "n", "type": "integer", "derived_from": "id", "generate": "occurrence"}


def stores(number, count=12):
    return [month(number, store=f"s{store}-", a_day=1) for store in range(count)]


def test_a_routine_month_has_its_figures_and_no_finding(shop):
    verdict, held = shop.add(APRIL), sold(month(1) + month(2) + month(3))

    assert verdict.findings == []
    assert (verdict.before.source_rows, verdict.before.silver_rows, verdict.before.total) == (
        910,
        len(held),
        total(held),
    )
    assert (verdict.added.source_rows, verdict.added.silver_rows, verdict.added.total) == (300, len(SOLD), total(SOLD))
    assert (verdict.added.first_day, verdict.after.last_day) == (date(2024, 4, 1), date(2024, 4, 30))
    assert (verdict.after.headline, verdict.after.total) == ("amount", total(held + SOLD))
    assert [(one.month.month, one.total_after) for one in verdict.months if one.is_changed] == [(4, total(SOLD))]
    assert len(month_rows(shop.after, shop_map(), date(2024, 4, 1), masked=()).positions) == len(SOLD)


def test_a_year_of_routine_months_raises_no_alarm(shop):
    months = [month(number, a_day=3) for number in range(1, 13)] + [month(n, year=2025, a_day=3) for n in (1, 2, 3)]
    assert [alarms(shop.add(months[n], held=months[:n])) for n in range(1, len(months))] == [[]] * 14


def test_a_new_payment_type_is_counted_in_rows_and_money_and_opens_its_rows(shop):
    rows = changed(changed(APRIL, status=lambda row: row["status"].replace("test", "sold")), 112, payment="Voucher")
    verdict = DataVerdict.model_validate(shop.add(rows).to_plain())

    [finding] = verdict.findings
    assert (finding.kind, finding.level, finding.rows, finding.amount) == (
        "unmapped",
        "breaking",
        112,
        total(rows[:112]),
    )
    assert finding.message.startswith('"tender" is "UNMAPPED" on 112 of 300 new rows (37.3%): its table lacks 1 value.')
    page = rows_at(shop.after, shop_map(), finding.behind.positions, masked=["channel"], offset=110)
    assert (page.total, [row.before["id"] for row in page.rows]) == (112, [row["id"] for row in rows[110:112]])
    assert page.rows[0].after["channel"] == MASK
    assert "Voucher" not in verdict.model_dump_json()
    with pytest.raises(InputError, match="counted in other data"):
        rows_at(shop.snapshot(APRIL), shop_map(), finding.behind.positions, masked=())


def test_a_value_that_was_unmapped_before_is_a_note_and_another_one_breaks(shop):
    held = [changed(month(number), 9, payment="Voucher") for number in (1, 2, 3)]
    assert only(shop.add(changed(SOLD, 9, payment="Voucher"), held=held), "unmapped").level == "note"
    assert alarms(shop.add(changed(SOLD, 1, payment="Cheque"), held=held)) == [("unmapped", "breaking")]
    assert alarms(shop.add(changed(SOLD, 200, payment="Voucher"), held=held)) == [("unmapped", "unusual")]


def test_a_rollup_with_a_catch_all_takes_new_values(shop):
    def with_others(rows):
        return changed(rows, 12, payment=lambda row: f"other {row['id']}")

    assert alarms(shop.add(with_others(APRIL), held=[with_others(month(number)) for number in (1, 2, 3)])) == []


def swapped(a, b):
    return changed(SOLD, **{a: lambda row: row[b], b: lambda row: row[a]})


FAULTS = {
    "cents": (changed(SOLD, amount=times(100)), "scale", "unusual", len(SOLD)),
    "hundredths": (changed(SOLD, amount=times("0.01")), "scale", "unusual", len(SOLD)),
    "a few in cents": (changed(SOLD, 3, amount="4200"), "outliers", "unusual", 3),
    "sign": (changed(SOLD, amount=times(-1)), "sign", "unusual", len(SOLD)),
    "first negatives": (changed(SOLD, 2, amount=times(-1)), "sign", "unusual", 2),
    "zeros": (changed(SOLD, 100, amount="0"), "zeros", "unusual", 100),
    "no number": (changed(SOLD, 2, amount="n/a"), "cast_failure", "breaking", 2),
    "more decimals": (changed(SOLD, 2, amount="1.005"), "cast_failure", "breaking", 2),
    "key repeats": (changed(SOLD, 2, id="same"), "key_broken", "breaking", 2),
    "key missing": (changed(SOLD, 1, id=""), "key_broken", "breaking", 1),
    "no date": (changed(SOLD, 2, day=""), "date_missing", "breaking", 2),
    "no item": (changed(SOLD, 2, item=""), "unknown_member", "unusual", 2),
    "blank column": (changed(SOLD, channel=" "), "column_blank", "unusual", len(SOLD)),
    "many blanks": (changed(SOLD, 90, channel=""), "missing", "unusual", 90),
    "respelled": (changed(SOLD, 4, channel="WEB"), "respelled", "unusual", 4),
    "relabelled": (changed(SOLD, channel=lambda row: row["channel"][0]), "new_values", "unusual", len(SOLD)),
    "no returns": (changed(SOLD, status="sold"), "flagged", "unusual", 0),
    "returns": (changed(changed(SOLD, status="sold"), 150, status="returned"), "flagged", "unusual", 150),
    "stray date": (changed(SOLD, 1, day="2204-04-01"), "stray_dates", "unusual", 1),
    "half": (SOLD[:280:2] + SOLD[-1:], "few_rows", "unusual", 141),
    "double": (SOLD + sold(month(4, store="x")), "many_rows", "unusual", len(SOLD + sold(month(4, store="x")))),
    "days missing": ([row for row in SOLD if row["day"][-2:] not in ("10", "11", "12")], "gap", "unusual", None),
    "cut short": (SOLD[:200], "gap", "unusual", None),
    "month missing": (month(5), "gap", "unusual", None),
    "empty": ([], "no_rows", "unusual", None),
    "amounts swapped": (
        swapped("price", "amount"),
        "columns_swapped",
        "unusual",
        sum(r["price"] != r["amount"] for r in SOLD),
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_gives_one_alarm_with_its_rows(shop, fault):
    rows, kind, level, affected = FAULTS[fault]
    verdict = shop.add(rows)

    assert [(one.kind, one.level, one.rows) for one in verdict.alarms] == [(kind, level, affected)]
    behind = verdict.alarms[0].behind
    assert (len(behind.positions) if behind else 0) == (affected or 0)


def test_cents_are_named_with_their_factor_and_money(shop):
    finding = only(shop.add(changed(SOLD, amount="1400")), "scale")
    assert finding.message.startswith(f'"amount" is about 100 times larger than usual on {len(SOLD)} new rows')
    assert (finding.amount, finding.columns) == (1400 * len(SOLD), ["amount"])


def test_a_filter_that_takes_far_more_says_what_it_drops(shop):
    rows = changed(SOLD, 100, status="test")
    finding = only(shop.add(rows), "filtered")
    assert (finding.level, finding.rows, finding.amount) == ("unusual", 100, total(rows[:100]))


def test_a_fill_that_takes_far_more_is_unusual(shop):
    verdict = shop.add(changed(SOLD, 100, amount=""), by=shop_map(amount={"missing_policy": "fill:'0'"}))
    assert [(one.kind, one.rows) for one in verdict.alarms] == [("filled", 100)]


def test_swapped_labels_and_dates_are_named(shop):
    assert only(shop.add(swapped("channel", "payment")), "columns_swapped").columns == ["channel", "payment"]

    def with_due(rows):
        return changed(rows, due=lambda row: f"2025{row['day'][4:8]}28")

    by, held = shop_map(more=[keep("due", "date")]), [with_due(month(number)) for number in (1, 2, 3)]
    assert alarms(shop.add(with_due(APRIL), held=held, by=by)) == []
    turned = changed(with_due(SOLD), day=lambda row: row["due"], due=lambda row: row["day"])
    assert only(shop.add(turned, held=held, by=by), "columns_swapped").columns == ["day", "due"]


@pytest.mark.parametrize("last_day", [12, 30])
def test_day_and_month_swapped_are_named_even_if_every_date_casts(shop, last_day):
    rows = [row for row in SOLD if int(row["day"][-2:]) <= last_day]
    verdict = shop.add(changed(rows, day=lambda row: f"2024-{row['day'][-2:]}-04"))
    assert only(verdict, "day_month_swapped").rows == sum(
        row["day"] < "2024-04-13" and row["day"][-2:] != "04" for row in rows
    )
    assert (("cast_failure", "breaking") in alarms(verdict)) == (last_day > 12)


def test_a_new_category_that_the_map_keeps_is_a_note_with_its_money(shop):
    [finding] = shop.add(changed(SOLD, 112, channel="Kiosk")).findings
    assert (finding.kind, finding.level, finding.rows, finding.amount) == ("new_values", "note", 112, total(SOLD[:112]))


def test_a_member_with_a_second_value_breaks_only_a_dimension_without_a_remedy(shop):
    rows = changed(APRIL, kind=lambda row: "hot drink" if row["item"] == "tea" else "food")
    teas = [row for row in sold(month(1) + month(2) + month(3) + APRIL) if row["item"] == "tea"]

    broken = only(shop.add(rows), "fan_out")
    assert (broken.level, broken.rows, broken.amount) == ("breaking", len(teas), total(teas))
    assert "for 1 member" in broken.message
    latest = shop.add(rows, by=shop_map(dimension={"fan_out": "latest"}))
    moved = only(latest, "members_changed")
    assert (latest.is_routine, moved.rows, moved.amount) == (True, len(teas), total(teas))
    assert "changed for 1 of 6 members" in moved.message
    for dimension in ({"fan_out": "commonest"}, {"natural_key": ["item", "kind"]}):
        assert [one.kind for one in shop.add(rows, by=shop_map(dimension=dimension)).findings] == ["new_values"]


def test_a_blocker_that_the_earlier_data_had_is_not_the_new_months_doing(shop):
    held = [changed(changed(sold(month(number)), 6, amount="?"), 1, kind="other") for number in (1, 2, 3)]
    assert [(one.kind, one.level) for one in shop.add(APRIL, held=held).findings] == [("blocked_before", "note")]
    again = only(shop.add(changed(SOLD, 6, amount="?"), held=held), "cast_failure")
    assert (again.level, again.rows) == ("note", 6)
    assert alarms(shop.add(changed(SOLD, 150, amount="?"), held=held)) == [("cast_failure", "breaking")]


def test_columns_that_a_file_lacks_or_brings(shop):
    def without(name):
        return [{key: cell for key, cell in row.items() if key != name} for row in APRIL]

    renamed = shop.add([row | {"route": was["channel"]} for row, was in zip(without("channel"), APRIL, strict=True)])
    assert [(one.kind, one.level, one.columns) for one in renamed.findings] == [
        ("column_gone", "breaking", ["channel"]),
        ("column_new", "unusual", ["route"]),
    ]
    assert [(one.kind, one.level) for one in shop.add(without("note")).findings] == [("column_gone", "note")]
    assert shop.add(month(5), held=[month(2), month(3), without("note")]).findings == []


def test_a_month_that_is_sent_again_overlaps_in_keys_rows_and_days(shop):
    verdict = shop.add(changed(month(3), 10, amount="9.99"))
    assert verdict.overlap.model_dump() == {
        "keys": 310,
        "repeated_rows": 300,
        "on_held_days": 310,
        "first_day": date(2024, 3, 1),
        "last_day": date(2024, 3, 31),
    }
    assert [only(verdict, kind).rows for kind in ("key_overlap", "repeated_rows", "day_overlap")] == [310, 300, 310]
    assert only(verdict, "key_broken").rows == len(sold(month(3)))


def test_a_key_with_an_occurrence_number_does_not_hide_a_double_load(shop):
    by = shop_map(key=("id", "n"), derived=[OCCURRENCE])
    assert ("repeated_rows", "unusual") in alarms(shop.add(APRIL + month(3)[-5:], by=by))
    assert alarms(shop.add(APRIL + SOLD[:100], by=by)) == [("repeated_rows", "unusual")]
    assert alarms(shop.add(APRIL + SOLD[:2], by=by)) == []


def test_exports_that_overlap_are_routine_where_the_map_drops_copies(shop):
    verdict = shop.add(month(3)[-4:] + APRIL, by=shop_map(filters=[{"drop_duplicates": True}]))
    assert (alarms(verdict), verdict.overlap.repeated_rows) == ([], 4)


def test_where_a_row_came_from_hides_no_repeat_and_is_no_new_value(shop):
    def from_file(rows, name):
        return changed(rows, **{"From file": name})

    held, more = (
        [from_file(month(number), f"{number}.csv") for number in (1, 2, 3)],
        [keep("From file", rename_to="file")],
    )
    assert shop.add(from_file(APRIL, "4.csv"), held=held, by=shop_map(more=more)).findings == []
    again = from_file(month(3), "again.csv")
    assert shop.add(again, held=held, by=shop_map(more=more)).overlap.repeated_rows == 310
    assert shop.add(again, held=held, by=shop_map(more=more, key=("file", "id"))).overlap.repeated_rows == 0


@pytest.mark.parametrize(
    ("cells", "kind"),
    [({"amount": times(100)}, "scale"), ({"channel": ""}, "column_blank"), ({"amount": "?"}, "cast_failure")],
)
def test_one_store_among_many_is_named(shop, cells, kind):
    files = stores(4)
    files[4] = changed(sold(files[4]), **cells)
    [finding] = shop.add(*files, held=stores(2) + stores(3)).alarms
    assert (finding.kind, finding.files, finding.rows) == (kind, ["29.csv"], len(files[4]))
    assert '"29.csv"' in finding.message


def test_a_store_that_always_differs_is_no_alarm(shop):
    def with_no_channel(files):
        return [changed(files[0], channel=""), *files[1:]]

    held = with_no_channel(stores(2)) + with_no_channel(stores(3))
    assert alarms(shop.add(*with_no_channel(stores(4)), held=held)) == []


def test_stores_may_send_their_files_one_by_one_and_a_missing_or_empty_one_shows(shop):
    held, april = stores(1) + stores(2) + stores(3), stores(4)
    assert [alarms(shop.add(april[n], held=held + april[:n])) for n in (0, 1, 11)] == [[], [], []]
    assert "from 11 files, and the month before from 12" in only(shop.add(*april[1:], held=held), "few_rows").message
    assert alarms(shop.add(*april[1:], held=held)) == [("few_rows", "unusual")]
    assert [one.files for one in shop.add(*april[1:], april[0][:2], held=held).alarms] == [["48.csv"]]


def test_stores_may_send_a_file_a_day(shop):
    def daily(number):
        months = [month(number, store=store, a_day=5) for store in "abcd"]
        return [rows[first : first + 5] for first in range(0, len(months[0]), 5) for rows in months]

    held, april = daily(1) + daily(2) + daily(3), daily(4)
    assert [alarms(shop.add(*files, held=held)) for files in (april[:1], april[:4], april)] == [[], [], []]
    assert alarms(shop.add(*april[:4], *april[16:], held=held)) == [("gap", "unusual")]


def test_one_bad_month_among_several_in_one_file_is_found(shop):
    finding = only(shop.add(changed(SOLD, amount=times(100)) + month(5) + month(6)), "scale")
    assert (finding.rows, "of Apr 2024" in finding.message) == (len(SOLD), True)


def test_a_season_is_held_against_the_year_before(shop):
    sizes = [2, 2, 2, 12, 2, 2, 2, 2, 2, 2, 2, 2]
    held = [month(n, year=year, a_day=sizes[n - 1]) for year in (2023, 2024) for n in range(1, 13)][:15]
    assert alarms(shop.add(month(4, a_day=12), held=held)) == []
    assert alarms(shop.add(month(4, a_day=3), held=held)) == [("few_rows", "unusual")]


def test_one_date_a_month_is_neither_a_gap_nor_a_swap(shop):
    def monthly(number):
        return changed(month(number, a_day=2), day=f"2024-{number:02}-01")

    held = [monthly(number) for number in (1, 2, 3, 4)]
    assert alarms(shop.add(monthly(5), monthly(6), monthly(7), held=held)) == []
    assert alarms(shop.add(monthly(6), held=held)) == [("gap", "unusual")]
    assert alarms(shop.add(monthly(5)[:10], held=held)) == [("few_rows", "unusual")]
    assert alarms(shop.add(changed(monthly(4), id=lambda row: f"x{row['id']}"), held=held)) == [
        ("late_rows", "unusual")
    ]


def test_masked_columns_give_no_total_date_or_finding_on_their_values(shop):
    rows = changed(month(7), amount=times(100), channel="Kiosk")
    verdict = shop.add(rows, masked=["amount", "day", "channel"])

    assert (verdict.findings, verdict.months, verdict.overlap.first_day) == ([], [], None)
    for figures in (verdict.before, verdict.added, verdict.after):
        assert (figures.headline, figures.total, figures.first_day, figures.last_day) == ("", None, None, None)


def test_a_masked_file_name_is_not_given(shop):
    files = stores(4)
    files[4] = changed(files[4], amount=times(100))
    verdict = shop.add(*files, held=stores(3), masked=["From file"])
    assert alarms(verdict) == [("scale", "unusual")]
    assert ".csv" not in verdict.model_dump_json()


def test_a_map_with_no_date_measure_or_star_is_judged_by_its_rows(shop):
    by = shop_map(day={"gold_placement": DEGENERATE}, amount={"gold_placement": DEGENERATE})
    by.gold_star = type(by.gold_star)()
    verdict = shop.add(APRIL, by=by)
    assert (alarms(verdict), verdict.months, verdict.after.total, verdict.added.source_rows) == ([], [], None, 300)
    assert alarms(shop.add(APRIL[:20], by=by)) == [("few_rows", "unusual")]
    assert alarms(shop.add(changed(APRIL, amount=times(100)), by=by)) == [("scale", "unusual")]


def test_without_earlier_data_all_rows_are_new(shop):
    verdict = judge(None, shop.snapshot(changed(SOLD, 2, amount="?", payment="Voucher")), shop_map())
    assert (verdict.before, verdict.added, verdict.months[0].total_before) == (None, verdict.after, None)
    assert alarms(verdict) == [("cast_failure", "breaking"), ("unmapped", "unusual")]


def test_a_moment_is_in_the_month_of_the_maps_zone(shop):
    by = shop_map(day={"silver_type": "timestamptz", "time_zone": "Asia/Tokyo"})
    verdict = judge(None, shop.snapshot([SOLD[0] | {"day": "2024-03-31T20:00:00Z"}]), by)
    assert (verdict.after.first_day, verdict.months[0].total_after) == (date(2024, 4, 1), Decimal(SOLD[0]["amount"]))
