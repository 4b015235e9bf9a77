# Seshat Web draft of lines, revision 3, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c
name: "Sum"
entity_id: "LnB68b8MT39gWJ-d0peNK"
description: "Sum, made up."
creator_id: "internal@metabase.com"
definition:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_lines"]
      aggregation:
        - - "sum-where"
          - {}
          - - "field"
            - "base-type": "type/Decimal"
            - ["Warehouse", "gold", "rpt_lines", "dollars"]
          - - "segment"
            - {}
            - "5FNnBhDNMHCSycYsw0BX9"
"serdes/meta":
  - id: "LnB68b8MT39gWJ-d0peNK"
    label: "sum"
    model: "Measure"
