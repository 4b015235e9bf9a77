# Seshat Web draft of lines, revision 3, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c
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
