"""The pilot's map, as approved for each delivery."""

from seshat_engine.maps.document import DEGENERATE, HMAC_SHA256, MEASURE, SourceMap
from seshat_engine.pilot.data import DEFECTS, Defects, channel_column

TABLE = "orders"


def earlier_map(defects: Defects = DEFECTS) -> SourceMap:
    return _map("channel", "numeric(12,2)", "restricted_email" in defects)


def later_map(defects: Defects = DEFECTS) -> SourceMap:
    money = "numeric(14,4)" if "precision_change" in defects else "numeric(12,2)"
    return _map(channel_column(defects), money, "restricted_email" in defects)


def _kept(name: str, silver_type: str, place: str, **more: object) -> dict[str, object]:
    return {"source_name": name, "rename_to": name, "silver_type": silver_type, "gold_placement": place, **more}


def _map(channel: str, money: str, keeps_email: bool) -> SourceMap:
    email: dict[str, object] = {"source_name": "customer_email", "decision": "drop", "reason": "No report needs it."}
    if keeps_email:
        email = _kept(
            "customer_email", "text", "dim:dim_customer.customer_email", transform=HMAC_SHA256, deviation_ref="RC4"
        )
    attributes = ["customer_id", "segment", "customer_email"] if keeps_email else ["customer_id", "segment"]
    return SourceMap.from_plain(
        {
            "meta": {"table_id": TABLE, "grain": "one row = one order", "primary_key": ["order_id"]},
            "defaults": {
                "deviations": [{"id": "RC4", "reason": "Reports count customers.", "fact": "All are made up."}]
            },
            "columns": [
                _kept("order_id", "text", DEGENERATE),
                _kept("order_date", "date", "dim:dim_date.full_date"),
                _kept(
                    "customer_id",
                    "text",
                    "dim:dim_customer.customer_id",
                    pii=True,
                    pii_class="pseudonymous",
                    deviation_ref="RC4",
                ),
                email | {"pii": True, "pii_class": "personal"},
                _kept("segment", "text", "dim:dim_customer.segment"),
                _kept(channel, "text", DEGENERATE),
                _kept("quantity", "integer", MEASURE),
                _kept("unit_price", money, MEASURE, currency="EUR"),
                _kept("amount", money, MEASURE, currency="EUR"),
            ],
            "row_filters": [{"id": "F1", "reason": "An order counts once.", "drop_duplicates": True}],
            "gold_star": {
                "fact": {
                    "name": "gold.fct_orders",
                    "business_key": "order_id",
                    "measures": ["quantity", "unit_price", "amount"],
                    "additive_money_measures": ["amount"],
                },
                "dimensions": [{"name": "gold.dim_customer", "surrogate_key": "customer_sk", "attributes": attributes}],
                "degenerate_dimensions": ["order_id", channel],
                "date_dimension": {"name": "gold.dim_date"},
            },
        }
    )
