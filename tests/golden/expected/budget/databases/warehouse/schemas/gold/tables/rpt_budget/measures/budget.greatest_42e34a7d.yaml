# Seshat Web draft of budget, revision 3, digest 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96
name: "Greatest"
entity_id: "QuNKfeWAqSkq4du92i9xN"
description: "Greatest, made up."
creator_id: "internal@metabase.com"
definition:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_budget"]
      aggregation:
        - - "max"
          - {}
          - - "field"
            - "base-type": "type/Decimal"
            - ["Warehouse", "gold", "rpt_budget", "budget"]
"serdes/meta":
  - id: "QuNKfeWAqSkq4du92i9xN"
    label: "greatest"
    model: "Measure"
