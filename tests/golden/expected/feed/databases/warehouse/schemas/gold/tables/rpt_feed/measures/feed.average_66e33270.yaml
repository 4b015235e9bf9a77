# Seshat Web draft of feed, revision 3, digest 617947a8ffd6c9aef23662301a8e4672b718a9528d3b206c35dfcbf682606692
name: "Average"
entity_id: "ZuMycCedLpaP4IxQPqMge"
description: "Average, made up."
creator_id: "internal@metabase.com"
definition:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_feed"]
      aggregation:
        - - "avg"
          - {}
          - - "field"
            - "base-type": "type/Decimal"
            - ["Warehouse", "gold", "rpt_feed", "freight_share"]
"serdes/meta":
  - id: "ZuMycCedLpaP4IxQPqMge"
    label: "average"
    model: "Measure"
