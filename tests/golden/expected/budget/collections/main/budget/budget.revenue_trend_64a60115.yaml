# Seshat Web draft of budget, revision 3, digest 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96
name: "Revenue trend"
entity_id: "ZKYBFY2qAC8UB0o9hNhaa"
type: "question"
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
        - - "metric"
          - "lib/uuid": "a57fff61-0885-48b4-9706-f6489a8c59d6"
          - "SmC9OetoI3kW4cWi2QUVl"
      breakout:
        - - "field"
          - "base-type": "type/Date"
            "temporal-unit": "month"
          - ["Warehouse", "gold", "rpt_budget", "month"]
visualization_settings: {}
dashboard_id: "S7NuPhn9Pc7H-i1-nKBnN"
"serdes/meta":
  - id: "ZKYBFY2qAC8UB0o9hNhaa"
    label: "revenue_trend"
    model: "Card"
