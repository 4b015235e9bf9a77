# Seshat Web draft of budget, revision 3, digest 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96
name: "Sum"
entity_id: "b7Mn0maL2syj4g332J-gn"
description: "Sum, made up."
creator_id: "internal@metabase.com"
definition:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_budget"]
      aggregation:
        - - "sum-where"
          - {}
          - - "field"
            - "base-type": "type/Decimal"
            - ["Warehouse", "gold", "rpt_budget", "budget"]
          - - "segment"
            - {}
            - "vRB8_5UNSbvu6RnE-zu0d"
"serdes/meta":
  - id: "b7Mn0maL2syj4g332J-gn"
    label: "sum"
    model: "Measure"
