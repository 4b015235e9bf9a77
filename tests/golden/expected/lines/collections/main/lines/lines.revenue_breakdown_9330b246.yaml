# Seshat Web draft of lines, revision 3, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c
name: "Revenue breakdown"
entity_id: "kzCyRvlF1nhIxhar8oWvX"
type: "question"
display: "row"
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
          - "lib/uuid": "ae543076-5d88-445d-8db4-3c31f2fe7354"
          - "jDauCMxWOub4-yr6RM9g1"
      breakout:
        - - "field"
          - "base-type": "type/Text"
          - ["Warehouse", "gold", "rpt_lines", "category"]
      "order-by":
        - - "desc"
          - {}
          - - "aggregation"
            - {}
            - "ae543076-5d88-445d-8db4-3c31f2fe7354"
visualization_settings: {}
dashboard_id: "9OBYDo_9_fP1z0cHA4298"
"serdes/meta":
  - id: "kzCyRvlF1nhIxhar8oWvX"
    label: "revenue_breakdown"
    model: "Card"
