# Seshat Web draft of orders, revision 3, digest 03bfe0298f7dc9e696263baeee5d86e90c97b0106829248bc5ad450a22205aed
name: "Usual"
entity_id: "V73P-ru-fnqsNHWEMQ0de"
description: "Usual, made up."
creator_id: "internal@metabase.com"
definition:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_orders"]
      filters:
        - - "="
          - {}
          - - "field"
            - "base-type": "type/Text"
            - ["Warehouse", "gold", "rpt_orders", "channel"]
          - "web"
          - "phone"
        - - "is-null"
          - {}
          - - "field"
            - "base-type": "type/Date"
            - ["Warehouse", "gold", "rpt_orders", "shipped_at"]
        - - ">="
          - {}
          - - "field"
            - "base-type": "type/Decimal"
            - ["Warehouse", "gold", "rpt_orders", "amount"]
          - 10
        - - "<"
          - {}
          - - "field"
            - "base-type": "type/Date"
            - ["Warehouse", "gold", "rpt_orders", "placed_at"]
          - "2024-04-01"
"serdes/meta":
  - id: "V73P-ru-fnqsNHWEMQ0de"
    label: "usual"
    model: "Segment"
