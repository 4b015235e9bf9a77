# Seshat Web draft of feed, revision 3, digest 9441562ebfa1e97366d2d0f28ec7494452fc308b7f3d4fa1146e14521adbeb51
name: "Sum"
entity_id: "jQ1WaUrMurRvoplBni5_L"
description: "Sum, made up."
creator_id: "internal@metabase.com"
definition:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_feed"]
      aggregation:
        - - "sum-where"
          - {}
          - - "field"
            - "base-type": "type/Decimal"
            - ["Warehouse", "gold", "rpt_feed", "freight_share"]
          - - "segment"
            - {}
            - "42mwi9F5LSJ-0UDtTxYh-"
"serdes/meta":
  - id: "jQ1WaUrMurRvoplBni5_L"
    label: "sum"
    model: "Measure"
