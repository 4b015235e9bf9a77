# Seshat Web draft of budget, revision 3, digest 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96
name: "Revenue figure"
entity_id: "P978NmESs0FyJO5h4bcLt"
type: "question"
display: "scalar"
creator_id: "internal@metabase.com"
collection_id: "i0qSfgk6HAoaRfJnAdbF0"
dataset_query:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_budget"]
      aggregation:
        - - "metric"
          - "lib/uuid": "821b44e4-41ec-4abb-a5a5-c7ca78b16136"
          - "SmC9OetoI3kW4cWi2QUVl"
visualization_settings: {}
dashboard_id: "S7NuPhn9Pc7H-i1-nKBnN"
"serdes/meta":
  - id: "P978NmESs0FyJO5h4bcLt"
    label: "revenue_figure"
    model: "Card"
