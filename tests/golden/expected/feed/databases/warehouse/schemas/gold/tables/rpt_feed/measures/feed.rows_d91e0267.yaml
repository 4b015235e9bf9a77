# Seshat Web draft of feed, revision 3, digest 617947a8ffd6c9aef23662301a8e4672b718a9528d3b206c35dfcbf682606692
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
