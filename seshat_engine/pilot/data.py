"""Made-up customers and their orders, delivered twice. The second delivery carries the planted defects."""

import random
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import Literal, get_args

import pyarrow as pa

from seshat_engine.changes.totals import ControlTotal
from seshat_engine.samples.cells import Columns
from seshat_engine.samples.rows import RowBatch
from seshat_engine.samples.sample import Sample

Defect = Literal[
    "renamed_field",
    "precision_change",
    "duplicate_event",
    "late_deletion",
    "missing_edge",
    "restricted_email",
    "reconciliation_mismatch",
    "cross_join",
]
DEFECTS: frozenset[Defect] = frozenset(get_args(Defect))
Defects = Collection[Defect]

EARLIER_DAY, LATER_DAY = date(2026, 3, 1), date(2026, 4, 1)  # when each delivery was read
_FIRST_DAY, _ORDERS_A_DAY, _CUSTOMERS, _SEED = date(2026, 1, 1), 8, 120, 13
_DELETED, _REPEATED = 20, -5  # a January order, and one of the last


@dataclass(frozen=True)
class _Order:
    number: int
    day: date
    customer: int
    channel: str
    quantity: int
    price: Decimal


def channel_column(defects: Defects) -> str:
    return "sales_channel" if "renamed_field" in defects else "channel"


def earlier_orders() -> Sample:
    return _delivery(_orders(EARLIER_DAY, ()), "channel")


def later_orders(defects: Defects = DEFECTS) -> Sample:
    orders = _orders(LATER_DAY, defects)
    if "duplicate_event" in defects:
        orders.append(orders[_REPEATED])
    return _delivery(orders, channel_column(defects))


def control_totals(defects: Defects = DEFECTS) -> list[ControlTotal]:
    """The shop's own monthly totals. The mismatch defect adds one February order that is in no delivery."""
    booked = _orders(LATER_DAY, defects)
    if "reconciliation_mismatch" in defects:
        booked.append(_Order(0, date(2026, 2, 14), 1, "store", 3, Decimal("41.50")))
    months: dict[str, Decimal] = {}
    for order in booked:
        month = f"{order.day:%Y-%m}"
        months[month] = months.get(month, Decimal(0)) + order.quantity * order.price
    return [ControlTotal(window=month, measure="amount", total=total) for month, total in months.items()]


def _orders(until: date, defects: Defects) -> list[_Order]:
    rng, orders = random.Random(_SEED), []
    for number in range((until - _FIRST_DAY).days * _ORDERS_A_DAY):
        day, price = _FIRST_DAY + timedelta(number // _ORDERS_A_DAY), Decimal(rng.randrange(199, 9000)).scaleb(-2)
        if "precision_change" in defects and day >= EARLIER_DAY:
            price += Decimal(1 + number % 99).scaleb(-4)
        channel = rng.choice(["store", "web", "phone"])
        orders.append(_Order(number + 1, day, rng.randrange(_CUSTOMERS) + 1, channel, rng.randrange(1, 6), price))
    return [order for order in orders if order.number != _DELETED or "late_deletion" not in defects]


def _delivery(orders: list[_Order], channel: str) -> Sample:
    texts = {
        "order_id": [f"ORD-{one.number:05}" for one in orders],
        "order_date": [one.day.isoformat() for one in orders],
        "customer_id": [f"CUS-{one.customer:04}" for one in orders],
        "customer_email": [f"made.up.{one.customer}@example.com" for one in orders],
        "segment": ["trade" if one.customer % 4 == 0 else "household" for one in orders],
        channel: [one.channel for one in orders],
        "quantity": [str(one.quantity) for one in orders],
        "unit_price": [str(one.price) for one in orders],
        "amount": [str(one.quantity * one.price) for one in orders],
    }

    def columns(rows: RowBatch) -> Columns:
        return {name: pa.array(cells, pa.string()).take(rows.numbers) for name, cells in texts.items()}

    return Sample("orders", columns, len(orders), _SEED)
