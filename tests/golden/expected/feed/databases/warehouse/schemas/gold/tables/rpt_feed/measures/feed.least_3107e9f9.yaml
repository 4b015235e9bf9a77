# Seshat Web draft of feed, revision 3, digest d2930ea58a43b9dceefcc730290fe054c9a500749f504f0e20237a2d5aaeb176
name: "Least"
entity_id: "MQfp-bvQhoN-V1h0Q9rTB"
description: "Least, made up."
creator_id: "internal@metabase.com"
definition:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_feed"]
      aggregation:
        - - "*"
          - {}
          - -1
          - - "min"
            - {}
            - - "field"
              - "base-type": "type/Decimal"
              - ["Warehouse", "gold", "rpt_feed", "freight_share"]
"serdes/meta":
  - id: "MQfp-bvQhoN-V1h0Q9rTB"
    label: "least"
    model: "Measure"
