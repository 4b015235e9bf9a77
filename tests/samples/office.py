import numpy as np
import pyarrow.compute as pc

from seshat_engine.samples.catalogue import Catalogue
from seshat_engine.samples.cells import Columns, choose, code, constant, dates, integers, join, money, pick, swap
from seshat_engine.samples.people import names
from seshat_engine.samples.rows import Ints, RowBatch
from seshat_engine.samples.sample import Sample

OFFICE = Catalogue(
    {
        ("Stationery", "Paper"): {"Copier ream": 649, "Squared notebook": 425, "Flip chart pad": 1390},
        ("Stationery", "Writing"): {"Gel pen set": 875, "Whiteboard markers": 1120, "Drafting pencil": 560},
        ("Stationery", "Filing"): {"Lever arch file": 395, "Archive box": 740, "Hanging folders": 1680},
        ("Workspace", "Seating"): {"Mesh task chair": 18900, "Drafting stool": 9450, "Visitor chair": 7200},
        ("Workspace", "Desks"): {"Standing desk": 42900, "Corner desk": 26500, "Folding table": 8800},
        ("Workspace", "Lighting"): {"Clamp lamp": 3450, "Floor lamp": 7900, "Daylight panel": 5600},
        ("Electronics", "Peripherals"): {"Quiet keyboard": 4900, "Upright mouse": 3290, "Travel dock": 11500},
        ("Electronics", "Printing"): {"Label printer": 8990, "Mono laser printer": 21900, "Black toner": 6450},
    }
)


_MONTH_FIRST = "{0.month}/{0.day}/{0.year}"
_RENAMED = np.array([2, 7, 11, 16, 21])
_PLACES = (
    ("Alder Falls", "02184", "Massachusetts", "Northeast"),
    ("Copper Mesa", "85219", "Arizona", "West"),
    ("Larch Prairie", "60473", "Illinois", "Midwest"),
    ("Heron Bluff", "31562", "Georgia", "South"),
    ("Port Tamsin", "04107", "Maine", "Northeast"),
    ("Juniper Bend", "97338", "Oregon", "West"),
    ("Millbrace", "44219", "Ohio", "Midwest"),
    ("Pecan Hollow", "76458", "Texas", "South"),
    ("Wexcombe", "01736", "Massachusetts", "Northeast"),
    ("Otter Landing", "97146", "Oregon", "West"),
    ("Fallow Creek", "45672", "Ohio", "Midwest"),
    ("Sable Wells", "79531", "Texas", "South"),
)


def office_orders(rows: int = 2000, seed: int = 0) -> Sample:
    """An office supplier's order lines in 20 columns.

    - `Line ID` is the key. An `Order No` has one to five lines.
    - `Ordered` and `Shipped` are month-first (`7/14/2024`), and nothing ships before it is ordered.
    - `Account No` decides `Contact Name`, a person's name.
    - `Town` > `State` > `Territory` and `SKU` > `Product Group` > `Department` hold. `Country` is constant.
    - Exactly five SKUs change their `Product` name halfway through (given 250 rows or more).
    - About a quarter of `ZIP` starts with a zero.
    - Every 70th `Account Type` is in capitals, and about one `Next day` in 20 is spelt `Next-day`.
    """
    return Sample("office_orders", _columns, rows, seed)


def _columns(rows: RowBatch) -> Columns:
    basket, line = rows.baskets()
    order = rows.at(rows.numbers - line)
    day, speed = order.days(), order.weighted("delivery", (6, 3, 1))
    delivery = pick(("Ground", "Next day", "Freight"), speed)
    return {
        "Line ID": integers(1 + rows.numbers),
        "Order No": code("SO-", 40_001 + basket, 6),
        "Ordered": dates(day, _MONTH_FIRST),
        "Shipped": dates(day + np.array([3, 0, 6])[speed] + order.uniform("delay", 2), _MONTH_FIRST),
        "Delivery": swap(delivery, (speed == 1) & rows.every(20), "Next-day"),
        **_customer(rows, order.skewed("customer", max(rows.total // 10, 10))),
        **_product(rows),
    }


def _customer(rows: RowBatch, customer: Ints) -> Columns:
    kind = choose(rows.at(customer), "account type", {"Small business": 5, "Enterprise": 3, "Education": 2})
    town, postal_code, state, territory = (pick(part, customer % len(_PLACES)) for part in zip(*_PLACES, strict=True))
    return {
        "Account No": code("AC-", 1001 + customer, 5),
        "Contact Name": names(customer),
        "Account Type": swap(kind, rows.every(70), pc.ascii_upper(kind)),
        "Country": constant(rows, "United States"),
        "Territory": territory,
        "State": state,
        "Town": town,
        "ZIP": postal_code,
    }


def _product(rows: RowBatch) -> Columns:
    # The renamed products also sell in turn, so that both names appear whatever the seed.
    in_turn = _RENAMED[rows.numbers // 25 % len(_RENAMED)]
    product = np.where(rows.every(25), in_turn, rows.skewed("product", len(OFFICE)))
    renamed = np.isin(product, _RENAMED) & (rows.numbers >= rows.total // 2)
    name, price, quantity = OFFICE.names(product), OFFICE.prices[product], 1 + rows.skewed("quantity", 9)
    return {
        "SKU": code("OF-", 2001 + product, 4),
        "Department": OFFICE.departments(product),
        "Product Group": OFFICE.categories(product),
        "Product": swap(name, renamed, join(name, " (new range)")),
        "Units": integers(quantity),
        "Unit Price": money(price),
        "Line Total": money(price * quantity),
    }
