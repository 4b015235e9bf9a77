# Seshat Web draft of lines, revision 3, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c
name: "Usual"
entity_id: "5FNnBhDNMHCSycYsw0BX9"
description: "Usual, made up."
creator_id: "internal@metabase.com"
definition:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_lines"]
      filters:
        - - "="
          - {}
          - - "field"
            - "base-type": "type/Text"
            - ["Warehouse", "gold", "rpt_lines", "category"]
          - "Drinks"
"serdes/meta":
  - id: "5FNnBhDNMHCSycYsw0BX9"
    label: "usual"
    model: "Segment"
