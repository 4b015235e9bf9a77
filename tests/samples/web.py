import numpy as np
import pyarrow.compute as pc

from seshat_engine.samples.catalogue import Catalogue
from seshat_engine.samples.cells import Columns, blank, choose, code, integers, join, money, swap, timestamps
from seshat_engine.samples.rows import RowBatch
from seshat_engine.samples.sample import Sample

GIFTS = Catalogue(
    {
        ("Home", "Candles"): {"Fig candle": 850, "Brass lantern": 1695, "Beeswax tapers": 420, "Match pot": 295},
        ("Home", "Table"): {"Speckled mug": 675, "Linen napkins": 1250, "Cork coasters": 340, "Enamel jug": 1495},
        ("Paper", "Cards"): {"Heron card": 145, "Marbled wrap": 195, "Kraft tags": 85, "Pocket diary": 560},
        ("Play", "Toys"): {"Felt fox": 925, "Spinning top": 265, "Paper kite": 780, "Harbour jigsaw": 1350},
    }
)


_COUNTRIES = {"Ireland": 12, "Netherlands": 3, "Denmark": 2, "Portugal": 2, "Austria": 1}


def web_invoices(rows: int = 3000, seed: int = 0) -> Sample:
    """An online gift shop's invoice lines in 8 columns, with no key.

    - Every 60th row is an exact duplicate of the row before. There are no others.
    - One invoice in 30 is a cancellation: its `invoice_ref` starts with `C` and its `units` are negative.
    - On every 499th row the sign of `units` disagrees with that prefix.
    - `invoiced_at` is a timestamp.
    - `buyer_id` has been through a float (`20417.0`), and about a third of it is blank.
    """
    return Sample("web_invoices", _columns, rows, seed)


def _columns(rows: RowBatch) -> Columns:
    rows = rows.at(rows.numbers - rows.every(60))
    basket, line = rows.baskets()
    invoice = rows.at(rows.numbers - line)
    number, cancelled = integers(710_001 + basket), rows.at(basket).every(30)
    # No product comes twice on an invoice, or chance would add duplicates of its own.
    product = (invoice.skewed("product", len(GIFTS)) + 3 * line) % len(GIFTS)
    buyer = 20_001 + invoice.skewed("buyer", max(rows.total // 10, 10))
    sign = np.where(cancelled ^ rows.every(499), -1, 1)
    return {
        "invoice_ref": swap(number, cancelled, join("C", number)),
        "invoiced_at": timestamps(invoice.days(), 7 * 3600 + invoice.uniform("time", 16 * 3600)),
        "article_code": code("G", 3101 + product, 4),
        "article": pc.ascii_upper(GIFTS.names(product)),
        "units": integers(sign * (1 + rows.skewed("quantity", 12))),
        "unit_price": money(GIFTS.prices[product]),
        "buyer_id": blank(join(integers(buyer), ".0"), invoice.chance("guest", 1 / 3)),
        "ship_country": choose(rows.at(buyer), "country", _COUNTRIES),
    }
