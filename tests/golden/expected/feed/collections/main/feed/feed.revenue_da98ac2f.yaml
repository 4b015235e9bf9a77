# Seshat Web draft of feed, revision 3, digest 9441562ebfa1e97366d2d0f28ec7494452fc308b7f3d4fa1146e14521adbeb51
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
