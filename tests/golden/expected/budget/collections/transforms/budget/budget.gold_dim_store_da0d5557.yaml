# Seshat Web draft of budget, revision 3, digest 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96
name: "gold.dim_store"
entity_id: "2g1VV5fBnmPASH1G4-KnP"
description: "Grain: one row for each store, and the unknown member"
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
        native: "SELECT\n    ('x' || left(md5(jsonb_build_array(store)::text), 15))::bit(60)::bigint AS store_sk,\n    store\nFROM silver.budget\nWHERE store IS NOT NULL\nGROUP BY store\nUNION ALL\nSELECT -1, NULL::text\n"
target:
  database: "Warehouse"
  type: "table"
  schema: "gold"
  name: "dim_store"
tags:
  - entity_id: "OSGn08Gi4J8IBDsStCuCK"
    position: 0
    tag_id: "xe3ergdvO7L5ifGuQ9x1K"
    "serdes/meta":
      - id: "OSGn08Gi4J8IBDsStCuCK"
        model: "TransformTransformTag"
"serdes/meta":
  - id: "2g1VV5fBnmPASH1G4-KnP"
    label: "gold_dim_store"
    model: "Transform"
