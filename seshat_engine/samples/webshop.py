"""A made-up web shop in seven related tables, for trying a set."""

from collections.abc import Callable
from functools import partial

import numpy as np

from seshat_engine.samples.catalogue import GROCERIES
from seshat_engine.samples.cells import Columns, code, dates, integers, money, pick
from seshat_engine.samples.people import emails, names
from seshat_engine.samples.rows import Ints, RowBatch
from seshat_engine.samples.sample import Sample

_CUSTOMERS = 60
_PER_CATEGORY = 4  # as `GROCERIES` lists them
_COUNTRIES = ("Austria", "Belgium", "Denmark", "Ireland", "Portugal")
_CARRIERS = ("Heron Post", "Swift Parcel", "Tortoise Freight")
_SUPPLIERS = ("Alder Farms", "Birch Wholesale", "Cedar Imports", "Damson Mills", "Elm Trading")


def webshop(lines: int = 620, seed: int = 0) -> list[Sample]:
    """Tables that relate many to one, with no orphans and no blanks.

    - `order_lines` refer to `orders` and `products`. A line's net is `unit_price * quantity * (1 - discount)`, which
      has four decimals.
    - `orders` refer to `customers` and `carriers`, and hold the date and the `freight`. About one in ten goes to a
      `ship_country` that is not the customer's `country`.
    - `products` refer to `categories` and `suppliers`.
    - `customer_id` is a pseudonym, and a customer's name and email are personal.
    """
    tables: dict[str, tuple[Callable[[RowBatch], Columns], int]] = {
        "order_lines": (_lines, lines),
        "orders": (_orders, _order_count(lines)),
        "products": (_products, len(GROCERIES)),
        "categories": (_categories, len(GROCERIES) // _PER_CATEGORY),
        "customers": (_customers, _CUSTOMERS),
        "carriers": (partial(_companies, "carrier", _CARRIERS), len(_CARRIERS)),
        "suppliers": (partial(_companies, "supplier", _SUPPLIERS), len(_SUPPLIERS)),
    }
    return [Sample(name, columns, rows, seed) for name, (columns, rows) in tables.items()]


def _order_count(lines: int) -> int:
    orders, _ = RowBatch(np.arange(lines), lines, 0).baskets()
    return len(np.unique(orders))


def _lines(rows: RowBatch) -> Columns:
    order, line = rows.baskets()
    product = (rows.at(order).uniform("first product", len(GROCERIES)) + 5 * line) % len(GROCERIES)
    return {
        "order_id": integers(50_001 + order),
        "product_id": integers(101 + product),
        "unit_price": money(GROCERIES.prices[product]),
        "quantity": integers(1 + rows.skewed("quantity", 12)),
        "discount": money(5 * rows.weighted("discount", (12, 3, 2, 2))),
    }


def _orders(rows: RowBatch) -> Columns:
    customer = rows.skewed("customer", _CUSTOMERS)
    abroad = rows.chance("sent abroad", 0.1)
    return {
        "order_id": integers(50_001 + rows.numbers),
        "customer_id": code("CU-", 1 + customer, 4),
        "order_date": dates(rows.days()),
        "carrier_id": integers(1 + rows.skewed("carrier", len(_CARRIERS))),
        "freight": money(295 + rows.skewed("freight", 1500)),
        "ship_country": pick(_COUNTRIES, (_home(rows.at(customer)) + abroad) % len(_COUNTRIES)),
    }


def _products(rows: RowBatch) -> Columns:
    return {
        "product_id": integers(101 + rows.numbers),
        "product_name": GROCERIES.names(rows.numbers),
        "category_id": integers(1 + rows.numbers // _PER_CATEGORY),
        "supplier_id": integers(1 + rows.uniform("supplier", len(_SUPPLIERS))),
        "list_price": money(GROCERIES.prices[rows.numbers]),
    }


def _categories(rows: RowBatch) -> Columns:
    first_product = rows.numbers * _PER_CATEGORY
    return {
        "category_id": integers(1 + rows.numbers),
        "category_name": GROCERIES.categories(first_product),
        "department": GROCERIES.departments(first_product),
    }


def _customers(rows: RowBatch) -> Columns:
    return {
        "customer_id": code("CU-", 1 + rows.numbers, 4),
        "customer_name": names(rows.numbers),
        "email": emails(rows.numbers),
        "country": pick(_COUNTRIES, _home(rows)),
    }


def _home(customers: RowBatch) -> Ints:
    return customers.skewed("country", len(_COUNTRIES))


def _companies(kind: str, companies: tuple[str, ...], rows: RowBatch) -> Columns:
    return {f"{kind}_id": integers(1 + rows.numbers), f"{kind}_name": pick(companies, rows.numbers)}
