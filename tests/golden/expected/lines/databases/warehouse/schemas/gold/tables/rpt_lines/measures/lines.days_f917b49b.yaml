# Seshat Web draft of lines, revision 3, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c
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
