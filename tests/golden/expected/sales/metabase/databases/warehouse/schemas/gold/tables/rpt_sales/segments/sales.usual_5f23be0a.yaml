# Seshat Web draft of sales, revision 3, digest 7cd3ec79e6dd25c72386af0b0d1f71d0b7028dd7328612faf10a3de2e6dfdbea
name: "Usual"
entity_id: "XyO-CiXqVuGe5rQuO79UD"
description: "Usual, made up."
creator_id: "internal@metabase.com"
definition:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_sales"]
      filters:
        - - "or"
          - {}
          - - "is-null"
            - {}
            - - "field"
              - "base-type": "type/Boolean"
              - ["Warehouse", "gold", "rpt_sales", "is_return"]
          - - "!="
            - {}
            - - "field"
              - "base-type": "type/Boolean"
              - ["Warehouse", "gold", "rpt_sales", "is_return"]
            - true
        - - "and"
          - {}
          - - "not-null"
            - {}
            - - "field"
              - "base-type": "type/Text"
              - ["Warehouse", "gold", "rpt_sales", "item"]
          - - "!="
            - {}
            - - "field"
              - "base-type": "type/Text"
              - ["Warehouse", "gold", "rpt_sales", "item"]
            - "UNKNOWN"
        - - ">"
          - {}
          - - "field"
            - "base-type": "type/Integer"
            - ["Warehouse", "gold", "rpt_sales", "qty"]
          - 0
        - - "<="
          - {}
          - - "field"
            - "base-type": "type/Integer"
            - ["Warehouse", "gold", "rpt_sales", "qty"]
          - 8
"serdes/meta":
  - id: "XyO-CiXqVuGe5rQuO79UD"
    label: "usual"
    model: "Segment"
