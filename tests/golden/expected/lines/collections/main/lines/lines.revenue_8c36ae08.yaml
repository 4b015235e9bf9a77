# Seshat Web draft of lines, revision 3, digest 410efd3a211100b034d1608c35f5bda0c5f1fb3e58212ec88773e66c8b79ce5d
name: "Revenue"
entity_id: "jDauCMxWOub4-yr6RM9g1"
description: "Revenue, made up."
type: "metric"
display: "line"
creator_id: "internal@metabase.com"
collection_id: "lcpscUfoCRrae59E1Zgog"
dataset_query:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_lines"]
      aggregation:
        - - "measure"
          - {}
          - "LnB68b8MT39gWJ-d0peNK"
      breakout:
        - - "field"
          - "base-type": "type/Date"
            "temporal-unit": "month"
          - ["Warehouse", "gold", "rpt_lines", "ordered_on"]
visualization_settings: {}
"serdes/meta":
  - id: "jDauCMxWOub4-yr6RM9g1"
    label: "revenue"
    model: "Card"
