# Seshat Web draft of feed, revision 3, digest 9441562ebfa1e97366d2d0f28ec7494452fc308b7f3d4fa1146e14521adbeb51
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
