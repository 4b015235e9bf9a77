import numpy as np

from seshat_engine.samples.catalogue import GROCERIES, PAYMENTS, STORES
from seshat_engine.samples.cells import Columns, blank, choose, code, constant, dates, integers, join, money, pick, swap
from seshat_engine.samples.people import emails, names, phones
from seshat_engine.samples.rows import Ints, Mask, RowBatch
from seshat_engine.samples.sample import Sample

_BRANCHES = tuple(f"{store} {kind}" for kind in ("Market", "Express", "Local") for store in STORES)


def till_lines(rows: int = 3000, seed: int = 0) -> Sample:
    """A chain's till export in 24 columns, for benchmarks. Products and members grow in number with the rows.

    - (`receipt_no`, `line_no`) is the key; no single column is.
    - `branch_code` and `branch_name` are one to one, and `sku` > `category` > `department` holds.
    - `sku` fans out to `sku_name`: every 20th product is renamed halfway through.
    - One receipt in 25 has the `line_type` `RETURN`, with negative quantities and amounts.
    - `quantity` * `unit_price` = `gross_value`, and `gross_value` - `discount_value` + `tax_value` = `net_value`.
    - `member_phone`, `member_email` and `cashier_name` are personal. About 30% of the lines have no member.
    - `remarks` is empty, `currency_code` is constant and `article_no` is a copy of `sku`.
    - Every 40th `tender` is padded with spaces, a tab or a no-break space.
    """
    return Sample("till_lines", _columns, rows, seed)


def _columns(rows: RowBatch) -> Columns:
    basket, line = rows.baskets()
    receipt, returned = rows.at(rows.numbers - line), rows.at(basket).every(25)
    branch, product = receipt.skewed("branch", len(_BRANCHES)), rows.skewed("product", max(rows.total // 100, 100))
    member, guest = receipt.skewed("member", max(rows.total // 20, 10)), receipt.chance("guest", 0.3)
    tender, sku = choose(receipt, "payment", PAYMENTS), code("P", 10_001 + product, 6)
    padding = pick(("  ", "\t", "\N{NO-BREAK SPACE}"), rows.uniform("padding", 3))
    return {
        "receipt_no": code("T", 1 + basket, 8),
        "line_no": integers(1 + line),
        "trading_date": dates(receipt.days()),
        "line_type": swap(constant(rows, "SALE"), returned, "RETURN"),
        "branch_code": code("B", 1 + branch, 3),
        "branch_name": pick(_BRANCHES, branch),
        "cashier_name": names(6 * branch + receipt.uniform("cashier", 6)),
        "member_no": blank(code("M", 1 + member, 7), guest),
        "member_phone": blank(phones(member), guest),
        "member_email": blank(emails(member), guest),
        "sku": sku,
        **_product(rows, product),
        **_amounts(rows, product, returned),
        "tender": swap(tender, rows.every(40), join(padding, tender, padding)),
        "currency_code": constant(rows, "USD"),
        "article_no": sku,
        "remarks": constant(rows, None),
    }


def _product(rows: RowBatch, product: Ints) -> Columns:
    variety, kind = np.divmod(product, len(GROCERIES))
    name = join(GROCERIES.names(kind), " no. ", integers(1 + variety))
    renamed = rows.at(product).every(20) & (rows.numbers >= rows.total // 2)
    return {
        "sku_name": swap(name, renamed, join(name, " (new pack)")),
        "category": GROCERIES.categories(kind),
        "department": GROCERIES.departments(kind),
    }


def _amounts(rows: RowBatch, product: Ints, returned: Mask) -> Columns:
    price = GROCERIES.prices[product % len(GROCERIES)] + 5 * rows.at(product).uniform("premium", 40)
    quantity, sign = 1 + rows.skewed("quantity", 6), np.where(returned, -1, 1)
    gross = price * quantity
    discount = gross * 5 * rows.weighted("discount", (7, 1, 1, 1)) // 100
    tax = (gross - discount) * 8 // 100
    return {
        "quantity": integers(sign * quantity),
        "unit_price": money(price),
        "gross_value": money(sign * gross),
        "discount_value": money(sign * discount),
        "tax_value": money(sign * tax),
        "net_value": money(sign * (gross - discount + tax)),
    }
