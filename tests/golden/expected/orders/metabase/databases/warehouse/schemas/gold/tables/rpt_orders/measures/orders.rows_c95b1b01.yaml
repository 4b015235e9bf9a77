# Seshat Web draft of orders, revision 3, digest 7b15e2604083c592679feed50b8025f1c45381183e81b1505bdf0cf9ee711f57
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
