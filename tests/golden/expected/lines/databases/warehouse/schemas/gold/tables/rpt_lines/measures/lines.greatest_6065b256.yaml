# Seshat Web draft of lines, revision 3, digest 410efd3a211100b034d1608c35f5bda0c5f1fb3e58212ec88773e66c8b79ce5d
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
