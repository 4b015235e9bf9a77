# Seshat Web draft of feed, revision 3, digest d2930ea58a43b9dceefcc730290fe054c9a500749f504f0e20237a2d5aaeb176
name: "Revenue breakdown"
entity_id: "uH5eAt8bekMf2GxRKweLA"
type: "question"
display: "row"
creator_id: "internal@metabase.com"
collection_id: "HA-vVHnk9DQOfKPQyHxcJ"
dataset_query:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_feed"]
      aggregation:
        - - "metric"
          - "lib/uuid": "4cb64495-2dfb-4542-9ae0-ef41f2f7ae59"
          - "2pisL-zXJ_rBdalnB7Jah"
      breakout:
        - - "field"
          - "base-type": "type/Text"
          - ["Warehouse", "gold", "rpt_feed", "colour"]
      "order-by":
        - - "desc"
          - {}
          - - "aggregation"
            - {}
            - "4cb64495-2dfb-4542-9ae0-ef41f2f7ae59"
visualization_settings: {}
dashboard_id: "kv1YX3ktKzQV_xgHUqOZg"
"serdes/meta":
  - id: "uH5eAt8bekMf2GxRKweLA"
    label: "revenue_breakdown"
    model: "Card"
