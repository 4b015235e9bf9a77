# Seshat Web draft of feed, revision 3, digest d2930ea58a43b9dceefcc730290fe054c9a500749f504f0e20237a2d5aaeb176
name: "Revenue trend"
entity_id: "FYhj7Z1cJbMx6rzRYaV6q"
type: "question"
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
        - - "metric"
          - "lib/uuid": "112e7642-b9bc-40ee-aca5-47405cd35b03"
          - "2pisL-zXJ_rBdalnB7Jah"
      breakout:
        - - "field"
          - "base-type": "type/Date"
            "temporal-unit": "month"
          - ["Warehouse", "gold", "rpt_feed", "sold_at"]
visualization_settings: {}
dashboard_id: "kv1YX3ktKzQV_xgHUqOZg"
"serdes/meta":
  - id: "FYhj7Z1cJbMx6rzRYaV6q"
    label: "revenue_trend"
    model: "Card"
