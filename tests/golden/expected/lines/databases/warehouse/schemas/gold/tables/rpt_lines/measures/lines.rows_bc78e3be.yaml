# Seshat Web draft of lines, revision 3, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c
name: "Rows"
entity_id: "vHjjvpygVIy6PVrMe1kyq"
description: "Rows, made up."
creator_id: "internal@metabase.com"
definition:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_lines"]
      aggregation:
        - - "count"
          - {}
"serdes/meta":
  - id: "vHjjvpygVIy6PVrMe1kyq"
    label: "rows"
    model: "Measure"
