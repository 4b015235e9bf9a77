# Seshat Web draft of lines, revision 3, digest 410efd3a211100b034d1608c35f5bda0c5f1fb3e58212ec88773e66c8b79ce5d
name: "Days"
entity_id: "-Re0m7VC72r9RbjlgxCxO"
description: "Days, made up."
creator_id: "internal@metabase.com"
definition:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_lines"]
      aggregation:
        - - "distinct"
          - {}
          - - "field"
            - "base-type": "type/Date"
            - ["Warehouse", "gold", "rpt_lines", "ordered_on"]
"serdes/meta":
  - id: "-Re0m7VC72r9RbjlgxCxO"
    label: "days"
    model: "Measure"
