# Seshat Web draft of feed, revision 3, digest 617947a8ffd6c9aef23662301a8e4672b718a9528d3b206c35dfcbf682606692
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
