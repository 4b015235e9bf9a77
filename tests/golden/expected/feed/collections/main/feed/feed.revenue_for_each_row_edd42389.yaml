# Seshat Web draft of feed, revision 3, digest d2930ea58a43b9dceefcc730290fe054c9a500749f504f0e20237a2d5aaeb176
name: "Revenue for each row"
entity_id: "7dQjiazeJ6dAoDI8Ig3B5"
description: "Revenue for each row, made up."
type: "metric"
display: "line"
creator_id: "internal@metabase.com"
collection_id: "HA-vVHnk9DQOfKPQyHxcJ"
dataset_query:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_feed"]
      aggregation:
        - - "*"
          - {}
          - 100
          - - "/"
            - {}
            - - "measure"
              - {}
              - "jQ1WaUrMurRvoplBni5_L"
            - - "measure"
              - {}
              - "2R4CZwVDTWdzvYSYC3zSQ"
      filters:
        - - "segment"
          - {}
          - "42mwi9F5LSJ-0UDtTxYh-"
      breakout:
        - - "field"
          - "base-type": "type/Date"
            "temporal-unit": "month"
          - ["Warehouse", "gold", "rpt_feed", "sold_at"]
visualization_settings: {}
"serdes/meta":
  - id: "7dQjiazeJ6dAoDI8Ig3B5"
    label: "revenue_for_each_row"
    model: "Card"
