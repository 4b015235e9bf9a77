# Seshat Web draft of feed, revision 3, digest d2930ea58a43b9dceefcc730290fe054c9a500749f504f0e20237a2d5aaeb176
name: "Revenue"
entity_id: "2pisL-zXJ_rBdalnB7Jah"
description: "Revenue, made up."
type: "metric"
display: "line"
creator_id: "internal@metabase.com"
collection_id: "HA-vVHnk9DQOfKPQyHxcJ"
dataset_query:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_feed"]
      aggregation:
        - - "measure"
          - {}
          - "jQ1WaUrMurRvoplBni5_L"
      breakout:
        - - "field"
          - "base-type": "type/Date"
            "temporal-unit": "month"
          - ["Warehouse", "gold", "rpt_feed", "sold_at"]
visualization_settings: {}
"serdes/meta":
  - id: "2pisL-zXJ_rBdalnB7Jah"
    label: "revenue"
    model: "Card"
