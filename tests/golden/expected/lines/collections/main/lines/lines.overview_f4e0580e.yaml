# Seshat Web draft of lines, revision 3, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c
name: "Overview"
entity_id: "9OBYDo_9_fP1z0cHA4298"
description: "Made up."
creator_id: "internal@metabase.com"
collection_id: "lcpscUfoCRrae59E1Zgog"
parameters:
  - id: "3ca57fd0-1165-49ba-acb3-0cae501bb965"
    name: "Dates"
    slug: "dates"
    type: "date/all-options"
dashcards:
  - entity_id: "Gi8aXz29Zw60blf1AM7MZ"
    card_id: "kNdZppFD_JDNMCCyKcHY1"
    row: 0
    col: 0
    size_x: 6
    size_y: 3
    parameter_mappings:
      - card_id: "kNdZppFD_JDNMCCyKcHY1"
        parameter_id: "3ca57fd0-1165-49ba-acb3-0cae501bb965"
        target:
          - "dimension"
          - - "field"
            - ["Warehouse", "gold", "rpt_lines", "ordered_on"]
            - "base-type": "type/Date"
          - "stage-number": 0
    visualization_settings: {}
    "serdes/meta":
      - id: "9OBYDo_9_fP1z0cHA4298"
        model: "Dashboard"
      - id: "Gi8aXz29Zw60blf1AM7MZ"
        model: "DashboardCard"
  - entity_id: "hI6wR5keQVo9a4xsvUgjm"
    card_id: "rAVeS7TUYk4y0ey9t2jn0"
    row: 3
    col: 0
    size_x: 24
    size_y: 6
    parameter_mappings:
      - card_id: "rAVeS7TUYk4y0ey9t2jn0"
        parameter_id: "3ca57fd0-1165-49ba-acb3-0cae501bb965"
        target:
          - "dimension"
          - - "field"
            - ["Warehouse", "gold", "rpt_lines", "ordered_on"]
            - "base-type": "type/Date"
          - "stage-number": 0
    visualization_settings: {}
    "serdes/meta":
      - id: "9OBYDo_9_fP1z0cHA4298"
        model: "Dashboard"
      - id: "hI6wR5keQVo9a4xsvUgjm"
        model: "DashboardCard"
  - entity_id: "_NiChEtZPVYMaSj9F-fPZ"
    card_id: "kzCyRvlF1nhIxhar8oWvX"
    row: 9
    col: 0
    size_x: 12
    size_y: 6
    parameter_mappings:
      - card_id: "kzCyRvlF1nhIxhar8oWvX"
        parameter_id: "3ca57fd0-1165-49ba-acb3-0cae501bb965"
        target:
          - "dimension"
          - - "field"
            - ["Warehouse", "gold", "rpt_lines", "ordered_on"]
            - "base-type": "type/Date"
          - "stage-number": 0
    visualization_settings: {}
    "serdes/meta":
      - id: "9OBYDo_9_fP1z0cHA4298"
        model: "Dashboard"
      - id: "_NiChEtZPVYMaSj9F-fPZ"
        model: "DashboardCard"
"serdes/meta":
  - id: "9OBYDo_9_fP1z0cHA4298"
    label: "overview"
    model: "Dashboard"
