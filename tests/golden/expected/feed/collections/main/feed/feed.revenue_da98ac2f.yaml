# Seshat Web draft of feed, revision 3, digest 617947a8ffd6c9aef23662301a8e4672b718a9528d3b206c35dfcbf682606692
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
