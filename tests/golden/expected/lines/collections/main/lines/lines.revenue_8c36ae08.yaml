# Seshat Web draft of lines, revision 3, digest 47875fda1b26345ee8a63313161d88add54bb88b01f13c086b3ea2cd1b3ea0b5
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
