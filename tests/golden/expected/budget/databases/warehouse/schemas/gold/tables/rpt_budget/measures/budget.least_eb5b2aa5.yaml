# Seshat Web draft of budget, revision 3, digest 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96
name: "Least"
entity_id: "61sqpQmvGXXexvX_ZH0Bz"
description: "Least, made up."
creator_id: "internal@metabase.com"
definition:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_budget"]
      aggregation:
        - - "*"
          - {}
          - -1
          - - "min"
            - {}
            - - "field"
              - "base-type": "type/Decimal"
              - ["Warehouse", "gold", "rpt_budget", "budget"]
"serdes/meta":
  - id: "61sqpQmvGXXexvX_ZH0Bz"
    label: "least"
    model: "Measure"
