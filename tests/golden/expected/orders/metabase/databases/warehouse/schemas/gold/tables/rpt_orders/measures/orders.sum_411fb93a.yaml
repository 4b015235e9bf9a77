# Seshat Web draft of orders, revision 3, digest 03bfe0298f7dc9e696263baeee5d86e90c97b0106829248bc5ad450a22205aed
name: "Sum"
entity_id: "QR-5OpPkYQKRmyW6tl9bG"
description: "Sum, made up."
creator_id: "internal@metabase.com"
definition:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_orders"]
      aggregation:
        - - "sum-where"
          - {}
          - - "field"
            - "base-type": "type/Decimal"
            - ["Warehouse", "gold", "rpt_orders", "amount"]
          - - "segment"
            - {}
            - "V73P-ru-fnqsNHWEMQ0de"
"serdes/meta":
  - id: "QR-5OpPkYQKRmyW6tl9bG"
    label: "sum"
    model: "Measure"
