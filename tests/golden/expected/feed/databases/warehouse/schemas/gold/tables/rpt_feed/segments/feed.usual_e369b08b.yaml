# Seshat Web draft of feed, revision 3, digest 9441562ebfa1e97366d2d0f28ec7494452fc308b7f3d4fa1146e14521adbeb51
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
