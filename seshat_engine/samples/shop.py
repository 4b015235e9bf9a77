from seshat_engine.samples.catalogue import GROCERIES, PAYMENTS
from seshat_engine.samples.cells import Columns, blank, choose, code, dates, integers, money, pick
from seshat_engine.samples.people import emails
from seshat_engine.samples.rows import RowBatch
from seshat_engine.samples.sample import Sample


def shop_sales(rows: int = 2400, seed: int = 0) -> Sample:
    """A grocer's sales in 11 columns, spoiled only by blanks.

    - `Sale ID` is the key. `Customer Ref` is a pseudonym with one `Customer Email`.
    - `Item` decides `Category`, and `Unit Price` * `Quantity` = `Total` wherever all three are filled.
    - About 8% of `Item`, 4% of `Unit Price`, 4% of `Quantity` with its `Total`, and a third of the True/False
      `Coupon Used` are blank.
    - `Sale Date` is ISO and runs from 2023-07-01 to 2025-07-16.
    """
    return Sample("shop_sales", _columns, rows, seed)


def _columns(rows: RowBatch) -> Columns:
    customer = 1 + rows.skewed("customer", max(rows.total // 20, 10))
    item = rows.skewed("item", len(GROCERIES))
    price, quantity = GROCERIES.prices[item], 1 + rows.skewed("quantity", 8)
    uncounted = rows.chance("no quantity", 0.04)
    return {
        "Sale ID": code("S-", 100_001 + rows.numbers, 6),
        "Sale Date": dates(rows.days()),
        "Customer Ref": code("CU-", customer, 4),
        "Customer Email": emails(customer),
        "Category": GROCERIES.categories(item),
        "Item": blank(GROCERIES.names(item), rows.chance("no item", 0.08)),
        "Unit Price": blank(money(price), rows.chance("no price", 0.04)),
        "Quantity": blank(integers(quantity), uncounted),
        "Total": blank(money(price * quantity), uncounted),
        "Paid By": choose(rows, "payment", PAYMENTS),
        "Coupon Used": pick(("True", "False", None), rows.weighted("coupon", (1, 3, 2))),
    }
