"""A small shop with every awkward thing planted: returns, test rows, copies, blanks and items that change category."""

import random
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

from seshat_engine.metrics.definitions import Clause, MeasureTerm, MetricFormula
from tests.seshat_engine.dryrun.maps import CALENDAR, drop, keep, measure, plain_map, when


class Sale(NamedTuple):
    id: str
    order_no: str
    sold_at: str
    item: str
    category: str
    store: str
    qty: str
    amount: str
    mode: str
    buyer: str

    @property
    def day(self):
        return date.fromisoformat(self.sold_at[:10])


def _sales():
    pick = random.Random(7)
    for number in range(600):
        day, order = date(2024, 1, 1) + timedelta(number * 135 // 600), number // 3
        sign, item = -1 if order % 11 == 0 else 1, pick.choice(["Tea", "Cake", "Jam", "Pie", ""])
        sale = Sale(
            id=f"S{number}",
            order_no=f"{'C' if sign < 0 else 'O'}{order}",
            sold_at=f"{day}T{pick.randrange(24):02}:30:00",
            item=item,
            category=pick.choice(["Drinks", "Food", "Food", "Gifts", ""]),
            store=pick.choice(["North", "South", "O'Hare; --", ""]),
            qty=pick.choice([str(sign * pick.randrange(1, 9))] * 9 + [""]),
            amount=str(Decimal(sign * pick.randrange(100, 9000)) / 100),
            mode="test" if number % 17 == 5 else "live",
            buyer=f"B{order % 40}",
        )
        yield from [sale] * (2 if number % 23 == 7 else 1)


ROWS = list(_sales())
SILVER = [sale for sale in dict.fromkeys(ROWS) if sale.mode != "test"]


def shop_map(fan_out="commonest", sold_at=None):
    columns = [
        keep("id"),
        keep("order_no"),
        keep("sold_at", "timestamp", CALENDAR) | (sold_at or {}),
        keep("item", placement="dim:dim_item.item"),
        keep("category", placement="dim:dim_item.category"),
        keep("store", missing_policy="sentinel:'NO STORE'"),
        measure("qty", "integer"),
        measure("amount"),
        drop("mode"),
        drop("buyer", pii=True),
    ]
    flag = {"name": "is_return", "type": "boolean", "derived_from": "order_no"}
    plain = plain_map(
        columns,
        filters=[[when("mode", "one_of", values=["test"])], {"drop_duplicates": True}],
        derived=[flag | {"when": [when("order_no", "starts_with", value="C")]}],
        dimension={"fan_out": fan_out},
    )
    plain["gold_star"]["degenerate_dimensions"].append("is_return")
    plain["gold_star"]["fact"]["additive_money_measures"] = ["amount"]
    plain["meta"]["grain"] = "one row = one line"
    return plain


def clause(column, test, *values):
    return Clause(column=column, test=test, values=list(values))


def term(aggregation, column=None, *where, **options):
    return MeasureTerm(aggregation=aggregation, column=column, where=list(where), **options)


def formula(top, bottom=None, **options):
    return MetricFormula(top=top, bottom=bottom, **{"time_column": "sold_at"} | options)


NET = formula(term("sum", "amount"))
ALL = ...  # in place of a member, in a total


def cells_by_name(result):
    """A grid's values and rows, by the start of each cell's period and its labels. None is the unknown."""

    def name(cell, axis, member):
        if member is None:
            return ALL
        if member.kind == "unknown":
            return None
        return result.period_of(cell).start if axis.is_time else member.label

    grid = result.grid
    return {
        tuple(name(cell, *pair) for pair in zip(grid.axes, grid.members_of(cell), strict=True)): (cell.value, cell.rows)
        for cell in grid.cells
    }
