# Seshat Web draft of feed, revision 3, digest d2930ea58a43b9dceefcc730290fe054c9a500749f504f0e20237a2d5aaeb176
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
