# Seshat Web draft of lines, revision 3, digest 47875fda1b26345ee8a63313161d88add54bb88b01f13c086b3ea2cd1b3ea0b5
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
