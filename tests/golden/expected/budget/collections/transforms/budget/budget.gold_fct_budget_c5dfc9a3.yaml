# Seshat Web draft of budget, revision 3, digest 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96
name: "gold.fct_budget"
entity_id: "xd_Jo9ByiCxI84xAe81vL"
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
        native: "SELECT\n    cleaned.store,\n    cleaned.month,\n    coalesce(dim_store.store_sk, -1) AS store_sk,\n    dim_date.date_sk,\n    cleaned.budget\nFROM silver.budget AS cleaned\nLEFT JOIN gold.dim_store AS dim_store ON dim_store.store = cleaned.store\nLEFT JOIN gold.dim_date AS dim_date ON dim_date.full_date = cleaned.month\n"
target:
  database: "Warehouse"
  type: "table"
  schema: "gold"
  name: "fct_budget"
tags:
  - entity_id: "W0gRgX2UPzA2ZiePTz5JY"
    position: 0
    tag_id: "xe3ergdvO7L5ifGuQ9x1K"
    "serdes/meta":
      - id: "W0gRgX2UPzA2ZiePTz5JY"
        model: "TransformTransformTag"
"serdes/meta":
  - id: "xd_Jo9ByiCxI84xAe81vL"
    label: "gold_fct_budget"
    model: "Transform"
