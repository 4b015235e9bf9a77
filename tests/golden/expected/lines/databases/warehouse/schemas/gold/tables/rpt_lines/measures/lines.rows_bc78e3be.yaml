# Seshat Web draft of lines, revision 3, digest 47875fda1b26345ee8a63313161d88add54bb88b01f13c086b3ea2cd1b3ea0b5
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
