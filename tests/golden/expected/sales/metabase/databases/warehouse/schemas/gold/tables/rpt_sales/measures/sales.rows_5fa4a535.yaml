# Seshat Web draft of sales, revision 3, digest 7cd3ec79e6dd25c72386af0b0d1f71d0b7028dd7328612faf10a3de2e6dfdbea
name: "Rows"
entity_id: "X6SlNbTdTBkFRX86-lvnS"
description: "Rows, made up."
creator_id: "internal@metabase.com"
definition:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_sales"]
      aggregation:
        - - "count"
          - {}
"serdes/meta":
  - id: "X6SlNbTdTBkFRX86-lvnS"
    label: "rows"
    model: "Measure"
