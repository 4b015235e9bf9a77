# Seshat Web draft of lines, revision 3, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c
name: "Greatest"
entity_id: "YGWyViuiN-C79XQz_-7LG"
description: "Greatest, made up."
creator_id: "internal@metabase.com"
definition:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_lines"]
      aggregation:
        - - "max"
          - {}
          - - "field"
            - "base-type": "type/Decimal"
            - ["Warehouse", "gold", "rpt_lines", "dollars"]
"serdes/meta":
  - id: "YGWyViuiN-C79XQz_-7LG"
    label: "greatest"
    model: "Measure"
