# Seshat Web draft of feed, revision 3, digest b218ef1389ba26bb9c575dd8cb89ee7d20179cf1c7e638db6fb2a84c12a4d893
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
