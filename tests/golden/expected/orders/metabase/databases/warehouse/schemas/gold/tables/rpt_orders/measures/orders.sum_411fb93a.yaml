# Seshat Web draft of orders, revision 3, digest 7b15e2604083c592679feed50b8025f1c45381183e81b1505bdf0cf9ee711f57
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
