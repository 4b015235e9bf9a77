# Seshat Web draft of feed, revision 3, digest 9441562ebfa1e97366d2d0f28ec7494452fc308b7f3d4fa1146e14521adbeb51
name: "Greatest"
entity_id: "C2p6jPDWvLD-ZdyU918qi"
description: "Greatest, made up."
creator_id: "internal@metabase.com"
definition:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_feed"]
      aggregation:
        - - "max"
          - {}
          - - "field"
            - "base-type": "type/Decimal"
            - ["Warehouse", "gold", "rpt_feed", "freight_share"]
"serdes/meta":
  - id: "C2p6jPDWvLD-ZdyU918qi"
    label: "greatest"
    model: "Measure"
