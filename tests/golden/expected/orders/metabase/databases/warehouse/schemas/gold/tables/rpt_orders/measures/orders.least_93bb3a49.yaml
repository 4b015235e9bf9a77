# Seshat Web draft of orders, revision 3, digest 03bfe0298f7dc9e696263baeee5d86e90c97b0106829248bc5ad450a22205aed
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
