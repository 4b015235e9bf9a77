# Seshat Web draft of budget, revision 3, digest 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96
name: "Revenue breakdown"
entity_id: "CQh3mu-j9cgVY0E6pzJgX"
type: "question"
display: "row"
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
          - "lib/uuid": "ddd6064f-9b05-4c1c-a7bf-7338bae37482"
          - "SmC9OetoI3kW4cWi2QUVl"
      breakout:
        - - "field"
          - "base-type": "type/Text"
          - ["Warehouse", "gold", "rpt_budget", "store"]
      "order-by":
        - - "desc"
          - {}
          - - "aggregation"
            - {}
            - "ddd6064f-9b05-4c1c-a7bf-7338bae37482"
visualization_settings: {}
dashboard_id: "S7NuPhn9Pc7H-i1-nKBnN"
"serdes/meta":
  - id: "CQh3mu-j9cgVY0E6pzJgX"
    label: "revenue_breakdown"
    model: "Card"
