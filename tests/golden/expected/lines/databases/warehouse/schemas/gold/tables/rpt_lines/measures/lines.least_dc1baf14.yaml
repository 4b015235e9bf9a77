# Seshat Web draft of lines, revision 3, digest 47875fda1b26345ee8a63313161d88add54bb88b01f13c086b3ea2cd1b3ea0b5
name: "Least"
entity_id: "3BuvFKVor0vL1gSWMPgkt"
description: "Least, made up."
creator_id: "internal@metabase.com"
definition:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_lines"]
      aggregation:
        - - "*"
          - {}
          - -1
          - - "min"
            - {}
            - - "field"
              - "base-type": "type/Decimal"
              - ["Warehouse", "gold", "rpt_lines", "dollars"]
"serdes/meta":
  - id: "3BuvFKVor0vL1gSWMPgkt"
    label: "least"
    model: "Measure"
