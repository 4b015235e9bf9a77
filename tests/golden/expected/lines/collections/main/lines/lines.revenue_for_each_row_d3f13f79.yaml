# Seshat Web draft of lines, revision 3, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c
name: "Revenue for each row"
entity_id: "0_E_eVroqTZaFmGOWg6L8"
description: "Revenue for each row, made up."
type: "metric"
display: "line"
creator_id: "internal@metabase.com"
collection_id: "lcpscUfoCRrae59E1Zgog"
dataset_query:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_lines"]
      aggregation:
        - - "*"
          - {}
          - 100
          - - "/"
            - {}
            - - "measure"
              - {}
              - "LnB68b8MT39gWJ-d0peNK"
            - - "measure"
              - {}
              - "vHjjvpygVIy6PVrMe1kyq"
      filters:
        - - "segment"
          - {}
          - "5FNnBhDNMHCSycYsw0BX9"
      breakout:
        - - "field"
          - "base-type": "type/Date"
            "temporal-unit": "month"
          - ["Warehouse", "gold", "rpt_lines", "ordered_on"]
visualization_settings: {}
"serdes/meta":
  - id: "0_E_eVroqTZaFmGOWg6L8"
    label: "revenue_for_each_row"
    model: "Card"
