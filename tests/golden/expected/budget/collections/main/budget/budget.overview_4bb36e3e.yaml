# Seshat Web draft of budget, revision 3, digest 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96
name: "Overview"
entity_id: "S7NuPhn9Pc7H-i1-nKBnN"
description: "Made up."
creator_id: "internal@metabase.com"
collection_id: "i0qSfgk6HAoaRfJnAdbF0"
parameters:
  - id: "aa71a4e2-a10b-4865-b7c7-8d7611911e3d"
    name: "Dates"
    slug: "dates"
    type: "date/all-options"
dashcards:
  - entity_id: "476Qd5Cib2thdooQu20zr"
    card_id: "P978NmESs0FyJO5h4bcLt"
    row: 0
    col: 0
    size_x: 6
    size_y: 3
    parameter_mappings:
      - card_id: "P978NmESs0FyJO5h4bcLt"
        parameter_id: "aa71a4e2-a10b-4865-b7c7-8d7611911e3d"
        target:
          - "dimension"
          - - "field"
            - ["Warehouse", "gold", "rpt_budget", "month"]
            - "base-type": "type/Date"
          - "stage-number": 0
    visualization_settings: {}
    "serdes/meta":
      - id: "S7NuPhn9Pc7H-i1-nKBnN"
        model: "Dashboard"
      - id: "476Qd5Cib2thdooQu20zr"
        model: "DashboardCard"
  - entity_id: "4jJL6FhEE2YHBp9JjmLDE"
    card_id: "ZKYBFY2qAC8UB0o9hNhaa"
    row: 3
    col: 0
    size_x: 24
    size_y: 6
    parameter_mappings:
      - card_id: "ZKYBFY2qAC8UB0o9hNhaa"
        parameter_id: "aa71a4e2-a10b-4865-b7c7-8d7611911e3d"
        target:
          - "dimension"
          - - "field"
            - ["Warehouse", "gold", "rpt_budget", "month"]
            - "base-type": "type/Date"
          - "stage-number": 0
    visualization_settings: {}
    "serdes/meta":
      - id: "S7NuPhn9Pc7H-i1-nKBnN"
        model: "Dashboard"
      - id: "4jJL6FhEE2YHBp9JjmLDE"
        model: "DashboardCard"
  - entity_id: "B1Jsc-bBA_SyjKrt7lWQ2"
    card_id: "CQh3mu-j9cgVY0E6pzJgX"
    row: 9
    col: 0
    size_x: 12
    size_y: 6
    parameter_mappings:
      - card_id: "CQh3mu-j9cgVY0E6pzJgX"
        parameter_id: "aa71a4e2-a10b-4865-b7c7-8d7611911e3d"
        target:
          - "dimension"
          - - "field"
            - ["Warehouse", "gold", "rpt_budget", "month"]
            - "base-type": "type/Date"
          - "stage-number": 0
    visualization_settings: {}
    "serdes/meta":
      - id: "S7NuPhn9Pc7H-i1-nKBnN"
        model: "Dashboard"
      - id: "B1Jsc-bBA_SyjKrt7lWQ2"
        model: "DashboardCard"
"serdes/meta":
  - id: "S7NuPhn9Pc7H-i1-nKBnN"
    label: "overview"
    model: "Dashboard"
