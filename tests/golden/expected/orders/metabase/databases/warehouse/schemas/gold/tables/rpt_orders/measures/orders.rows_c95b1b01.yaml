# Seshat Web draft of orders, revision 3, digest 03bfe0298f7dc9e696263baeee5d86e90c97b0106829248bc5ad450a22205aed
name: "Rows"
entity_id: "yVsbATUS2C2ohpLoREvL8"
description: "Rows, made up."
creator_id: "internal@metabase.com"
definition:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_orders"]
      aggregation:
        - - "count"
          - {}
"serdes/meta":
  - id: "yVsbATUS2C2ohpLoREvL8"
    label: "rows"
    model: "Measure"
