# Seshat Web draft of orders, revision 3, digest 03bfe0298f7dc9e696263baeee5d86e90c97b0106829248bc5ad450a22205aed
name: "Average"
entity_id: "uGxI1Ce3W_JpNIOnuuFew"
description: "Average, made up."
creator_id: "internal@metabase.com"
definition:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_orders"]
      aggregation:
        - - "avg"
          - {}
          - - "field"
            - "base-type": "type/Decimal"
            - ["Warehouse", "gold", "rpt_orders", "amount"]
"serdes/meta":
  - id: "uGxI1Ce3W_JpNIOnuuFew"
    label: "average"
    model: "Measure"
