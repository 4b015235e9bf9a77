# Seshat Web draft of orders, revision 3, digest 7b15e2604083c592679feed50b8025f1c45381183e81b1505bdf0cf9ee711f57
name: "Least"
entity_id: "k7s6SX9AgvWPa_1q6iUmH"
description: "Least, made up."
creator_id: "internal@metabase.com"
definition:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_orders"]
      aggregation:
        - - "*"
          - {}
          - -1
          - - "min"
            - {}
            - - "field"
              - "base-type": "type/Decimal"
              - ["Warehouse", "gold", "rpt_orders", "amount"]
"serdes/meta":
  - id: "k7s6SX9AgvWPa_1q6iUmH"
    label: "least"
    model: "Measure"
