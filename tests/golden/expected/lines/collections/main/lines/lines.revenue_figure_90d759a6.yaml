# Seshat Web draft of lines, revision 3, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c
name: "Revenue figure"
entity_id: "kNdZppFD_JDNMCCyKcHY1"
type: "question"
display: "scalar"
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
          - "lib/uuid": "5a182bac-ad8e-4b22-a782-abd12f53f54b"
          - "jDauCMxWOub4-yr6RM9g1"
visualization_settings: {}
dashboard_id: "9OBYDo_9_fP1z0cHA4298"
"serdes/meta":
  - id: "kNdZppFD_JDNMCCyKcHY1"
    label: "revenue_figure"
    model: "Card"
