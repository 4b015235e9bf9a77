# Seshat Web draft of lines, revision 3, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c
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
