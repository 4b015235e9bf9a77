# Seshat Web draft of lines, revision 3, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c
name: "Revenue trend"
entity_id: "rAVeS7TUYk4y0ey9t2jn0"
type: "question"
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
        - - "metric"
          - "lib/uuid": "4e38beca-7a62-43e5-9df2-8daac966bd32"
          - "jDauCMxWOub4-yr6RM9g1"
      breakout:
        - - "field"
          - "base-type": "type/Date"
            "temporal-unit": "month"
          - ["Warehouse", "gold", "rpt_lines", "ordered_on"]
visualization_settings: {}
dashboard_id: "9OBYDo_9_fP1z0cHA4298"
"serdes/meta":
  - id: "rAVeS7TUYk4y0ey9t2jn0"
    label: "revenue_trend"
    model: "Card"
