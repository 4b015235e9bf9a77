"""Made-up order lines that look up their order, through it their customer, and their product."""

from seshat_engine.maps.document import MEASURE
from tests.seshat_engine.dryrun.maps import CALENDAR, keep, measure
from tests.seshat_engine.sql.stores import ITEM, table_map, take

ROWS = {
    "products": [("P1", "Tea"), ("P2", "Cake"), ("P3", "Never sold")],
    "customers": [("C1", "Peru"), ("C2", "Chad"), ("C3", "")],
    "orders": [
        ("1", "2024-01-01", "C1", "3.00", "2"),
        ("2", "2024-02-01", "C2", "1.00", "5"),
        ("3", "2024-02-09", "C3", "2.00", "1"),
        ("4", "2024-02-29", "C9", "4.00", "1"),  # no such customer
    ],
    "lines": [
        ("a", "1", "P1", "10.00"),
        ("b", "1", "P2", "20.00"),
        ("c", "2", "P1", "100.00"),
        ("d", "3", "P9", "5.00"),  # no such product
        ("e", "4", "P2", "1000.00"),
        ("f", "7", "P1", "7.00"),  # no such order
    ],
}


def joined_maps(unmatched="drop", **of_customer_no):
    """Each after those that it looks up. A blank country is a sentinel."""
    sku, customer_no = keep("sku", placement="dim:dim_item.sku"), keep("customer_no", **of_customer_no)
    share = {"name": "freight_share", "type": "numeric(12,2)", "derived_from": "amount", "gold_placement": MEASURE}
    lines = table_map(
        "lines",
        [keep("id"), keep("order_no"), sku, measure("amount")],
        lookups=[
            {"id": "order", "table": "orders", "match": {"order_no": "order_no"}, "unmatched": unmatched},
            {"id": "buyer", "table": "customers", "match": {"customer_no": "customer_no"}, "unmatched": "keep"},
            {"id": "product", "table": "products", "match": {"sku": "sku"}, "unmatched": "keep"},
        ],
        is_fact=True,
        derived=[
            take("sold_on", "date", "order", "order_no", CALENDAR),
            take("customer_no", "text", "order", "order_no"),
            take("freight", "numeric(12,2)", "order", "order_no"),
            take("country", "text", "buyer", "order_no"),
            take("item", "text", "product", "sku", "dim:dim_item.item"),
            share | {"allocate": {"amount": "freight", "per": ["order_no"], "by": "amount"}},
        ],
        derived_measures=["freight_share"],
        dimension=ITEM | {"lookup": "product"},
    )
    lines["gold_star"]["date_dimension"] = {"name": "gold.dim_date"}
    lines["gold_star"]["degenerate_dimensions"] += ["customer_no", "freight", "country"]
    orders = [keep("order_no"), keep("sold_on", "date"), dict(customer_no), keep("freight", "numeric(12,2)")]
    customers = [dict(customer_no), keep("country", missing_policy="sentinel:'NOWHERE'")]
    return {
        "products": table_map("products", [dict(sku), keep("item", placement="dim:dim_item.item")], key=["sku"]),
        "customers": table_map("customers", customers, key=["customer_no"]),
        "orders": table_map("orders", [*orders, keep("boxes", "integer")], key=["order_no"]),
        "lines": lines,
    }
