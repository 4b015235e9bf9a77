# Seshat Web draft of feed, revision 3, digest 617947a8ffd6c9aef23662301a8e4672b718a9528d3b206c35dfcbf682606692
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
