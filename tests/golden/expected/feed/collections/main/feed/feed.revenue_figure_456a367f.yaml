# Seshat Web draft of feed, revision 3, digest 9441562ebfa1e97366d2d0f28ec7494452fc308b7f3d4fa1146e14521adbeb51
name: "Revenue figure"
entity_id: "RWo2f7EAeeXvbpwHOAEaL"
type: "question"
display: "scalar"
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
          - "lib/uuid": "4cf405e7-0666-40d7-a761-78002d7eae61"
          - "2pisL-zXJ_rBdalnB7Jah"
visualization_settings: {}
dashboard_id: "kv1YX3ktKzQV_xgHUqOZg"
"serdes/meta":
  - id: "RWo2f7EAeeXvbpwHOAEaL"
    label: "revenue_figure"
    model: "Card"
