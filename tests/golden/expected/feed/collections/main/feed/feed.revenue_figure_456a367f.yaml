# Seshat Web draft of feed, revision 3, digest b218ef1389ba26bb9c575dd8cb89ee7d20179cf1c7e638db6fb2a84c12a4d893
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
