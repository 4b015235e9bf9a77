# Seshat Web draft of feed, revision 3, digest 9441562ebfa1e97366d2d0f28ec7494452fc308b7f3d4fa1146e14521adbeb51
name: "Rows"
entity_id: "2R4CZwVDTWdzvYSYC3zSQ"
description: "Rows, made up."
creator_id: "internal@metabase.com"
definition:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_feed"]
      aggregation:
        - - "count"
          - {}
"serdes/meta":
  - id: "2R4CZwVDTWdzvYSYC3zSQ"
    label: "rows"
    model: "Measure"
