# Seshat Web draft of feed, revision 3, digest d2930ea58a43b9dceefcc730290fe054c9a500749f504f0e20237a2d5aaeb176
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
