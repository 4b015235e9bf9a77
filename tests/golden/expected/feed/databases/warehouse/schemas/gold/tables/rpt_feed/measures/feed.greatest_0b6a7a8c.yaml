# Seshat Web draft of feed, revision 3, digest b218ef1389ba26bb9c575dd8cb89ee7d20179cf1c7e638db6fb2a84c12a4d893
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
