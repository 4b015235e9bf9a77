# Seshat Web draft of budget, revision 3, digest 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96
name: "Revenue"
entity_id: "SmC9OetoI3kW4cWi2QUVl"
description: "Revenue, made up."
type: "metric"
display: "line"
creator_id: "internal@metabase.com"
collection_id: "i0qSfgk6HAoaRfJnAdbF0"
dataset_query:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_budget"]
      aggregation:
        - - "measure"
          - {}
          - "b7Mn0maL2syj4g332J-gn"
      breakout:
        - - "field"
          - "base-type": "type/Date"
            "temporal-unit": "month"
          - ["Warehouse", "gold", "rpt_budget", "month"]
visualization_settings: {}
"serdes/meta":
  - id: "SmC9OetoI3kW4cWi2QUVl"
    label: "revenue"
    model: "Card"
