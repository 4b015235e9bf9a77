# Seshat Web draft of budget, revision 3, digest 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96
name: "Revenue for each row"
entity_id: "Xcc_EdkC0JacuJcSZXl5e"
description: "Revenue for each row, made up."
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
        - - "*"
          - {}
          - 100
          - - "/"
            - {}
            - - "measure"
              - {}
              - "b7Mn0maL2syj4g332J-gn"
            - - "measure"
              - {}
              - "7t-6Uts5lUXomymIzQQqH"
      filters:
        - - "segment"
          - {}
          - "vRB8_5UNSbvu6RnE-zu0d"
      breakout:
        - - "field"
          - "base-type": "type/Date"
            "temporal-unit": "month"
          - ["Warehouse", "gold", "rpt_budget", "month"]
visualization_settings: {}
"serdes/meta":
  - id: "Xcc_EdkC0JacuJcSZXl5e"
    label: "revenue_for_each_row"
    model: "Card"
