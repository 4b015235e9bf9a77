import numpy as np

from seshat_engine.samples.catalogue import PAYMENTS
from seshat_engine.samples.cells import Columns, Text, choose, code, dates, integers, money, pick, swap
from seshat_engine.samples.rows import RowBatch
from seshat_engine.samples.sample import Sample

_MENU = {
    "Flat white": 380,
    "Espresso": 260,
    "Cardamom bun": 410,
    "Chai latte": 395,
    "Cheese toastie": 675,
    "Orange juice": 350,
    "Lentil soup": 620,
    "Plum crumble": 480,
}


def cafe_sales(rows: int = 2000, seed: int = 0) -> Sample:
    """A cafe's receipts in 8 columns, from a till that often fails.

    - `Receipt` is the key and is always filled.
    - In every other column, `Sold On` included, about 6% of the cells are `ERROR`, `UNKNOWN` or blank, in equal parts.
    - `Price` * `Qty` = `Amount` wherever all three are numbers.
    """
    return Sample("cafe_sales", _columns, rows, seed)


def _columns(rows: RowBatch) -> Columns:
    item = rows.skewed("item", len(_MENU))
    price, quantity = np.array(list(_MENU.values()))[item], 1 + rows.skewed("quantity", 4)
    intact = {
        "Sold On": dates(rows.days()),
        "Menu Item": pick(_MENU, item),
        "Qty": integers(quantity),
        "Price": money(price),
        "Amount": money(price * quantity),
        "Tender": choose(rows, "payment", PAYMENTS),
        "Service": choose(rows, "service", {"Eat in": 5, "To go": 4, "Delivery": 1}),
    }
    spoiled = {name: _add_placeholders(rows, name, column) for name, column in intact.items()}
    return {"Receipt": code("R", 500_001 + rows.numbers, 6), **spoiled}


def _add_placeholders(rows: RowBatch, name: str, column: Text) -> Text:
    placeholders = pick(("ERROR", "UNKNOWN", None), rows.uniform(f"placeholder in {name}", 3))
    return swap(column, rows.chance(f"fault in {name}", 0.06), placeholders)
