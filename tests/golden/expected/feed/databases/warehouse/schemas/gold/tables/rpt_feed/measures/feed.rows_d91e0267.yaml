# Seshat Web draft of feed, revision 3, digest d2930ea58a43b9dceefcc730290fe054c9a500749f504f0e20237a2d5aaeb176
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
