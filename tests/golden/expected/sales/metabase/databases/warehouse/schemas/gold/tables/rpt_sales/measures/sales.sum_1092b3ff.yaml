# Seshat Web draft of sales, revision 3, digest 7cd3ec79e6dd25c72386af0b0d1f71d0b7028dd7328612faf10a3de2e6dfdbea
name: "Sum"
entity_id: "EJKz_yvXmvxQB22zYTRa-"
description: "Sum, made up."
creator_id: "internal@metabase.com"
definition:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_sales"]
      aggregation:
        - - "sum-where"
          - {}
          - - "field"
            - "base-type": "type/Decimal"
            - ["Warehouse", "gold", "rpt_sales", "total"]
          - - "segment"
            - {}
            - "XyO-CiXqVuGe5rQuO79UD"
"serdes/meta":
  - id: "EJKz_yvXmvxQB22zYTRa-"
    label: "sum"
    model: "Measure"
