# Seshat Web draft of budget, revision 3, digest 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96
name: "gold.rpt_budget"
entity_id: "y6h7Pc7FI-QAeblQO8RmN"
description: "Grain: one row for each store and month"
creator_id: "internal@metabase.com"
collection_id: "H3kOORbJSLSWSE33ZMxrt"
source_database_id: "Warehouse"
source:
  type: "query"
  query:
    "lib/type": "mbql/query"
    database: "Warehouse"
    stages:
      - "lib/type": "mbql.stage/native"
        native: "SELECT\n    cleaned.store AS store,\n    cleaned.month AS month,\n    cleaned.budget AS budget\nFROM silver.budget AS cleaned\n"
target:
  database: "Warehouse"
  type: "table"
  schema: "gold"
  name: "rpt_budget"
tags:
  - entity_id: "3eWcRu32jrjuemp8n6mHQ"
    position: 0
    tag_id: "xe3ergdvO7L5ifGuQ9x1K"
    "serdes/meta":
      - id: "3eWcRu32jrjuemp8n6mHQ"
        model: "TransformTransformTag"
"serdes/meta":
  - id: "y6h7Pc7FI-QAeblQO8RmN"
    label: "gold_rpt_budget"
    model: "Transform"
