"""Every made-up table that tests and benchmarks use: the demo's, and some more."""

from seshat_engine.samples.cafe import cafe_sales
from seshat_engine.samples.sample import Sample
from seshat_engine.samples.shop import shop_sales
from seshat_engine.samples.till import till_lines
from tests.samples.clean import clean_sales, wide
from tests.samples.office import office_orders
from tests.samples.web import web_invoices

__all__ = ["Sample", "cafe_sales", "clean_sales", "office_orders", "shop_sales", "till_lines", "web_invoices", "wide"]
