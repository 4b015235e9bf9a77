# Seshat Web draft of feed, revision 3, digest d2930ea58a43b9dceefcc730290fe054c9a500749f504f0e20237a2d5aaeb176
name: "Overview"
entity_id: "kv1YX3ktKzQV_xgHUqOZg"
description: "Made up."
creator_id: "internal@metabase.com"
collection_id: "HA-vVHnk9DQOfKPQyHxcJ"
parameters:
  - id: "b8901ba6-a18f-410d-bcfe-053280cc9e58"
    name: "Dates"
    slug: "dates"
    type: "date/all-options"
dashcards:
  - entity_id: "AUPU3_HRzou79Q1bd31H_"
    card_id: "RWo2f7EAeeXvbpwHOAEaL"
    row: 0
    col: 0
    size_x: 6
    size_y: 3
    parameter_mappings:
      - card_id: "RWo2f7EAeeXvbpwHOAEaL"
        parameter_id: "b8901ba6-a18f-410d-bcfe-053280cc9e58"
        target:
          - "dimension"
          - - "field"
            - ["Warehouse", "gold", "rpt_feed", "sold_at"]
            - "base-type": "type/Date"
          - "stage-number": 0
    visualization_settings: {}
    "serdes/meta":
      - id: "kv1YX3ktKzQV_xgHUqOZg"
        model: "Dashboard"
      - id: "AUPU3_HRzou79Q1bd31H_"
        model: "DashboardCard"
  - entity_id: "YPdXsyHt489AlthAAqFkI"
    card_id: "FYhj7Z1cJbMx6rzRYaV6q"
    row: 3
    col: 0
    size_x: 24
    size_y: 6
    parameter_mappings:
      - card_id: "FYhj7Z1cJbMx6rzRYaV6q"
        parameter_id: "b8901ba6-a18f-410d-bcfe-053280cc9e58"
        target:
          - "dimension"
          - - "field"
            - ["Warehouse", "gold", "rpt_feed", "sold_at"]
            - "base-type": "type/Date"
          - "stage-number": 0
    visualization_settings: {}
    "serdes/meta":
      - id: "kv1YX3ktKzQV_xgHUqOZg"
        model: "Dashboard"
      - id: "YPdXsyHt489AlthAAqFkI"
        model: "DashboardCard"
  - entity_id: "42Mrcej9bcb8K6eQYxwah"
    card_id: "uH5eAt8bekMf2GxRKweLA"
    row: 9
    col: 0
    size_x: 12
    size_y: 6
    parameter_mappings:
      - card_id: "uH5eAt8bekMf2GxRKweLA"
        parameter_id: "b8901ba6-a18f-410d-bcfe-053280cc9e58"
        target:
          - "dimension"
          - - "field"
            - ["Warehouse", "gold", "rpt_feed", "sold_at"]
            - "base-type": "type/Date"
          - "stage-number": 0
    visualization_settings: {}
    "serdes/meta":
      - id: "kv1YX3ktKzQV_xgHUqOZg"
        model: "Dashboard"
      - id: "42Mrcej9bcb8K6eQYxwah"
        model: "DashboardCard"
"serdes/meta":
  - id: "kv1YX3ktKzQV_xgHUqOZg"
    label: "overview"
    model: "Dashboard"
