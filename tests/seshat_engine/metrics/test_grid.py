"""Every cell, subtotal and total of a grid against a recount in plain Python."""

import random
from collections import defaultdict
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seshat_engine.errors import InputError
from seshat_engine.maps.document import SourceMap
from seshat_engine.metrics import grid as grids
from seshat_engine.metrics.evaluate import evaluate
from seshat_engine.metrics.results import Query
from seshat_engine.metrics.star import star_of
from tests.examples import SLOW, examples
from tests.seshat_engine.dryrun.maps import keep, measure, plain_map
from tests.seshat_engine.metrics.shop import ALL, NET, cells_by_name, clause, formula, term
from tests.seshat_engine.sources import snapshot_of

HEADER = ("id", "sold_at", "store", "size", "amount")
MAP = plain_map([keep("id"), keep("sold_at", "date"), keep("store"), keep("size", "integer"), measure("amount")])
STARTS = {
    "day": lambda day: day,
    "week": lambda day: day - timedelta(day.weekday()),
    "month": lambda day: day.replace(day=1),
    "year": lambda day: day.replace(month=1, day=1),
}


def divided(top, bottom):
    return (top / bottom).quantize(Decimal("0.000001"), ROUND_HALF_UP) if bottom else None


RECOUNTS = [  # each from the amounts that are not blank, and the number of rows
    (NET, lambda amounts, rows: sum(amounts) if amounts or not rows else None),
    (formula(term("count")), lambda amounts, rows: rows),
    (formula(term("count_distinct", "amount")), lambda amounts, rows: len(set(amounts))),
    (formula(term("max", "amount")), lambda amounts, rows: max(amounts, default=None)),
    (formula(term("average", "amount")), lambda amounts, rows: divided(sum(amounts), len(amounts))),
    (
        formula(term("sum", "amount"), term("count")),
        lambda amounts, rows: divided(sum(amounts), rows) if amounts else None,
    ),
]


def made_up_rows(pick):
    def or_blank(value):
        return "" if pick.random() < 0.12 else str(value)

    return [
        (
            f"S{number}",
            or_blank(date(2023, 11, 20) + timedelta(pick.randrange(100))),
            or_blank(pick.choice(["North", "north", "South", "Unknown", "=1+1"])),
            or_blank(pick.choice([2, 10, 33])),
            or_blank(Decimal(pick.randrange(-5, 12) * 125) / 100),
        )
        for number in range(pick.randrange(1, 80))
    ]


def recount(rows, query, value_of, last_day_of_total):
    groups = defaultdict(list)
    for row in (dict(zip(HEADER, row, strict=True)) for row in rows):
        day = date.fromisoformat(row["sold_at"]) if row["sold_at"] else None
        if (query.start and not (day and day >= query.start)) or (query.where and row["store"] == "South"):
            continue
        members = [day and STARTS[query.period](day)] if query.period else []
        members += [row[name] or None for name in query.by]
        for key in product(*((member, ALL) for member in members)):
            if (query.period and key[0] is not ALL) or not day or day <= last_day_of_total:
                groups[key].append(row["amount"])
    groups.setdefault((ALL,) * (len(query.by) + bool(query.period)), [])
    return {
        key: (value_of([Decimal(one) for one in cells if one], len(cells)), len(cells)) for key, cells in groups.items()
    }


@examples(few=20, many=200, **SLOW)
@given(st.integers(0, 2**32))
def test_every_cell_and_total_equals_a_recount(tmp_path_factory, seed):
    pick = random.Random(seed)
    rows = made_up_rows(pick)
    with star_of(snapshot_of(tmp_path_factory.mktemp("grid"), HEADER, rows), SourceMap.from_plain(MAP)) as star:
        for metric, value_of in RECOUNTS:
            query = Query(
                formula=metric,
                period=pick.choice([None, *STARTS]),
                by=pick.sample(["store", "size"], pick.choice([1, 2, 2])),
                start=pick.choice([None, None, date(2023, 12, 13), date(2030, 1, 1)]),
                where=pick.choice([[], [clause("store", "is_not", "South")]]),
            )
            result = evaluate(star, query)
            last_day = result.days.end if result.left_out else date.max
            assert cells_by_name(result) == recount(rows, query, value_of, last_day), query


def test_values_beyond_the_bound_are_taken_together_and_the_total_is_kept(star_with, monkeypatch):
    rows = [(f"S{number}", "2024-01-05", f"Store {number}", str(number % 3), f"{number}.01") for number in range(600)]
    star = star_with(MAP, [*rows, ("S", "2024-01-05", "", "1", "7.00")], HEADER)
    for most_cells, named in ((grids.MOST_CELLS, 500), (60, 50), (1, 1)):
        monkeypatch.setattr(grids, "MOST_CELLS", most_cells)
        result = evaluate(star, Query(formula=NET, period="month", by=["store", "size"]))
        _, stores, sizes = result.grid.axes
        assert [one.label for one in stores.members] == [
            *(f"Store {599 - rank}" for rank in range(named)),
            f"{600 - named} more",
            "Unknown",
        ]
        assert (stores.others, sizes.others) == (600 - named, 2 if named == 1 else 0)
        others = sum(Decimal(row[4]) for row in rows[: 600 - named])
        assert cells_by_name(result)[ALL, f"{600 - named} more", ALL] == (others, 600 - named)
        assert sum(cell.value for cell in result.grid.innermost) == result.total.value == Decimal("179713.00")


def test_texts_are_in_order_of_size_and_numbers_in_their_own(star_with):
    rows = [("a", "", "Small", "10", "1"), ("b", "", "Large", "33", "-9"), ("c", "", "Middle", "2", "5")]
    grid = evaluate(star_with(MAP, rows, HEADER), Query(formula=NET, by=["store", "size"])).grid
    assert [[one.label for one in axis.members] for axis in grid.axes] == [
        ["Large", "Middle", "Small"],
        ["2", "10", "33"],
    ]


@pytest.mark.parametrize(
    ("by", "cause"),
    [
        (["store", "store"], "two different columns"),
        (["store", "item", "category"], "at most 2"),
        (["store", "amount"], "an amount or a date"),
        (["store", "buyer"], "has no column"),
    ],
)
def test_breakdowns_that_cannot_be_used_are_refused(star, by, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(star, Query(formula=NET, by=by))
