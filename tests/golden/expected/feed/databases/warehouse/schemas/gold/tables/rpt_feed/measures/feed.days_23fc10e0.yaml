# Seshat Web draft of feed, revision 3, digest b218ef1389ba26bb9c575dd8cb89ee7d20179cf1c7e638db6fb2a84c12a4d893
name: "Days"
entity_id: "I_wQ4Opwnl3pgz5c7dyDD"
description: "Days, made up."
creator_id: "internal@metabase.com"
definition:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_feed"]
      aggregation:
        - - "distinct"
          - {}
          - - "field"
            - "base-type": "type/Date"
            - ["Warehouse", "gold", "rpt_feed", "sold_at"]
"serdes/meta":
  - id: "I_wQ4Opwnl3pgz5c7dyDD"
    label: "days"
    model: "Measure"
