# Seshat Web draft of orders, revision 3, digest 7b15e2604083c592679feed50b8025f1c45381183e81b1505bdf0cf9ee711f57
name: "Revenue"
entity_id: "EZaRv_g1ZP9FtOUx0IKVB"
description: "Revenue, made up."
type: "metric"
display: "line"
creator_id: "internal@metabase.com"
collection_id: "H2G8QNlIlgc2ZWKhymUuh"
dataset_query:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_orders"]
      aggregation:
        - - "measure"
          - {}
          - "QR-5OpPkYQKRmyW6tl9bG"
      breakout:
        - - "field"
          - "base-type": "type/Date"
            "temporal-unit": "month"
          - ["Warehouse", "gold", "rpt_orders", "placed_at"]
visualization_settings: {}
"serdes/meta":
  - id: "EZaRv_g1ZP9FtOUx0IKVB"
    label: "revenue"
    model: "Card"
