"""Verdicts on random tables, against a recount in plain Python."""

import tempfile
from collections import Counter
from datetime import date
from decimal import Decimal
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from seshat_engine.arrivals.judging import judge
from tests.examples import examples
from tests.seshat_engine.arrivals.shop import Shop, shop_map

CELLS = {
    "id": [f"r{n}" for n in range(8)] + [""],
    "day": ["2024-01-05", "2024-01-31", "2024-02-10", "2024-03-31", "0001-01-01", "9999-12-31", "", "?"],
    "item": ["tea", "pie", ""],
    "kind": ["a", "b"],
    "payment": ["Cash", "Card", "Voucher", "Cheque"],
    "channel": ["Web"],
    "status": ["sold", "sold", "returned", "test"],
    "price": ["1"],
    "amount": ["1.50", "-2", "0", "9999999999.99", "", "?"],
    "note": ["x", "y"],
}
ROWS = st.lists(st.fixed_dictionaries({name: st.sampled_from(cells) for name, cells in CELLS.items()}), max_size=14)


def day_of(row):
    return date.fromisoformat(row["day"]) if len(row["day"]) > 1 else None


def money(rows):
    return sum((Decimal(row["amount"]) for row in rows if row["amount"] not in ("", "?")), Decimal(0))


def silver(rows):
    return [row for row in rows if row["status"] != "test"]


def figures(rows):
    days = sorted(filter(None, map(day_of, silver(rows))))
    return len(rows), len(silver(rows)), "amount", money(silver(rows)), *(days[:1] + days[-1:] or [None, None])


def verdict_on(held, rows, source_map=None, **options):
    with tempfile.TemporaryDirectory() as folder:
        before, after = (Shop(Path(folder)).snapshot(one, header=list(CELLS)) for one in (held, rows))
        verdict = judge(before, after, source_map or shop_map(), **options)

    assert tuple(verdict.before.model_dump().values()) == figures(held)
    assert tuple(verdict.after.model_dump().values()) == figures(rows)
    months = sorted({day.replace(day=1) for day in map(day_of, silver(held + rows)) if day})
    assert [one.month for one in verdict.months] == months
    for one in verdict.months:
        was, now = (
            [row for row in silver(side) if row["day"][:7] == one.month.isoformat()[:7]] for side in (held, rows)
        )
        assert (one.rows_before, one.total_before, one.rows_after, one.total_after) == (
            len(was),
            money(was),
            len(now),
            money(now),
        )
    for finding in verdict.findings:
        if finding.behind:
            behind = [(held if finding.behind.side == "before" else rows)[at] for at in finding.behind.positions]
            assert (finding.rows, finding.amount) == (len(behind), money(behind)), finding
    assert len({(one.kind, one.subject) for one in verdict.findings}) == len(verdict.findings)
    return verdict


def rows_of(verdict, kind, subject=""):
    return sum(one.rows for one in verdict.findings if one.kind == kind and one.subject.endswith(subject))


@given(ROWS, ROWS, st.data())
@examples(few=15, many=60)
def test_added_rows_are_counted_as_plain_python_counts_them(held, new, data):
    new = new + data.draw(st.lists(st.sampled_from(held), max_size=2)) if held else new
    verdict = verdict_on(held, held + new, shop_map(dimension={"fan_out": "latest"}), added_from=len(held))

    assert tuple(verdict.added.model_dump().values()) == figures(new)
    assert verdict.overlap.keys == sum(row["id"] in {one["id"] for one in held} - {""} for row in new)
    assert verdict.overlap.repeated_rows == sum(row in held for row in new)
    assert verdict.overlap.on_held_days == sum(day_of(row) in set(map(day_of, held)) - {None} for row in new)
    assert rows_of(verdict, "cast_failure", "amount") == sum(row["amount"] == "?" for row in silver(new))
    assert rows_of(verdict, "unknown_member") == sum(not row["item"] for row in silver(new))
    known = {"Cash", "Card", *(row["payment"] for row in silver(held))}
    unmapped = [one.rows for one in verdict.alarms if (one.kind, one.level) == ("unmapped", "breaking")]
    assert sum(unmapped) == sum(row["payment"] not in known for row in silver(new))
    assert rows_of(verdict, "rows_lost") == rows_of(verdict, "rows_restated") == 0


@given(ROWS, ROWS, st.data())
@examples(few=15, many=60)
def test_a_table_that_is_read_again_is_paired_as_plain_python_pairs_it(held, new, data):
    kept = [row for row in held if data.draw(st.booleans())]
    rows = data.draw(st.permutations(kept + new))
    verdict = verdict_on(held, rows)

    def identities(side):
        return Counter((row["id"], day_of(row)) for row in side)

    assert verdict.added.source_rows == (identities(rows) - identities(held)).total()
    if not new:  # every row has its exact copy, so what is lost is known
        lost = [one for one in verdict.findings if one.kind == "rows_lost"]
        assert sum(one.rows for one in lost) == len(silver(held)) - len(silver(kept))
        assert sum(one.amount for one in lost) == money(silver(held)) - money(silver(kept))
        assert rows_of(verdict, "rows_restated") == rows_of(verdict, "rows_edited") == 0
    last = max((one.month for one in verdict.months if one.rows_before and one.month.year < 9999), default=date.min)
    if any(one.is_changed and one.month < last for one in verdict.months):
        assert {one.kind for one in verdict.findings} & {"rows_lost", "late_rows", "rows_restated"}
