# Seshat Web draft of budget, revision 3, digest 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96
name: "Usual"
entity_id: "vRB8_5UNSbvu6RnE-zu0d"
description: "Usual, made up."
creator_id: "internal@metabase.com"
definition:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_budget"]
      filters:
        - - "not-null"
          - {}
          - - "field"
            - "base-type": "type/Text"
            - ["Warehouse", "gold", "rpt_budget", "store"]
"serdes/meta":
  - id: "vRB8_5UNSbvu6RnE-zu0d"
    label: "usual"
    model: "Segment"
