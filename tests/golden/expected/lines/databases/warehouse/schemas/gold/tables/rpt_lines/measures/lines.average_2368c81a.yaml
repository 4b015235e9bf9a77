# Seshat Web draft of lines, revision 3, digest 410efd3a211100b034d1608c35f5bda0c5f1fb3e58212ec88773e66c8b79ce5d
name: "Average"
entity_id: "I2jIGoYASLeFm1d73d7Tx"
description: "Average, made up."
creator_id: "internal@metabase.com"
definition:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_lines"]
      aggregation:
        - - "avg"
          - {}
          - - "field"
            - "base-type": "type/Decimal"
            - ["Warehouse", "gold", "rpt_lines", "dollars"]
"serdes/meta":
  - id: "I2jIGoYASLeFm1d73d7Tx"
    label: "average"
    model: "Measure"
