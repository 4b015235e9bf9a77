# Seshat Web draft of feed, revision 3, digest 9441562ebfa1e97366d2d0f28ec7494452fc308b7f3d4fa1146e14521adbeb51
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
