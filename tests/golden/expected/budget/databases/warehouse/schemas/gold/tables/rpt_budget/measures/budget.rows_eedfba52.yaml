# Seshat Web draft of budget, revision 3, digest 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96
name: "Rows"
entity_id: "7t-6Uts5lUXomymIzQQqH"
description: "Rows, made up."
creator_id: "internal@metabase.com"
definition:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_budget"]
      aggregation:
        - - "count"
          - {}
"serdes/meta":
  - id: "7t-6Uts5lUXomymIzQQqH"
    label: "rows"
    model: "Measure"
