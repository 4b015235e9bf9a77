"""Made-up retail tables with known faults, for the demo, the tests and the benchmarks. Nobody in them is real."""

from apps.engine.samples.cafe import cafe_sales
from apps.engine.samples.clean import clean_sales, wide
from apps.engine.samples.office import office_orders
from apps.engine.samples.sample import Sample
from apps.engine.samples.shop import shop_sales
from apps.engine.samples.till import till_lines
from apps.engine.samples.web import web_invoices

__all__ = ["Sample", "cafe_sales", "clean_sales", "office_orders", "shop_sales", "till_lines", "web_invoices", "wide"]
