"""Made-up retail tables with known faults, for the demo, the tests and the benchmarks. Nobody in them is real."""

from seshat_engine.samples.cafe import cafe_sales
from seshat_engine.samples.clean import clean_sales, wide
from seshat_engine.samples.office import office_orders
from seshat_engine.samples.sample import Sample
from seshat_engine.samples.shop import shop_sales
from seshat_engine.samples.till import till_lines
from seshat_engine.samples.web import web_invoices

__all__ = ["Sample", "cafe_sales", "clean_sales", "office_orders", "shop_sales", "till_lines", "web_invoices", "wide"]
