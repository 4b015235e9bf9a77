# Seshat Web draft of feed, revision 3, digest d2930ea58a43b9dceefcc730290fe054c9a500749f504f0e20237a2d5aaeb176
name: "Usual"
entity_id: "42mwi9F5LSJ-0UDtTxYh-"
description: "Usual, made up."
creator_id: "internal@metabase.com"
definition:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_feed"]
      filters:
        - - "="
          - {}
          - - "field"
            - "base-type": "type/Text"
            - ["Warehouse", "gold", "rpt_feed", "size"]
          - "Large"
"serdes/meta":
  - id: "42mwi9F5LSJ-0UDtTxYh-"
    label: "usual"
    model: "Segment"
