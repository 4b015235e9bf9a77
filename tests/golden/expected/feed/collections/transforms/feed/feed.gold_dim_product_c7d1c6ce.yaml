# Seshat Web draft of feed, revision 3, digest d2930ea58a43b9dceefcc730290fe054c9a500749f504f0e20237a2d5aaeb176
name: "gold.dim_product"
entity_id: "x9HGzrmdPtXkW0Dg94kiJ"
description: "Grain: one row for each sku, and the unknown member"
creator_id: "internal@metabase.com"
collection_id: "TMBWMZb_5HG4Xl8EdCpxK"
source_database_id: "Warehouse"
source:
  type: "query"
  query:
    "lib/type": "mbql/query"
    database: "Warehouse"
    stages:
      - "lib/type": "mbql.stage/native"
        native: "SELECT\n    ('x' || left(md5(jsonb_build_array(sku)::text), 15))::bit(60)::bigint AS product_sk,\n    sku,\n    min(colour) AS colour,\n    min(grams) AS grams,\n    min(family) AS family,\n    min(aisle) AS aisle\nFROM silver.feed\nWHERE sku IS NOT NULL\nGROUP BY sku\nHAVING CASE\n    WHEN min(colour) <> max(colour) THEN ('In dim_product, a member has several values of colour.' || left(random()::text, 0))::boolean\n    WHEN min(grams) <> max(grams) THEN ('In dim_product, a member has several values of grams.' || left(random()::text, 0))::boolean\n    WHEN min(family) <> max(family) THEN ('In dim_product, a member has several values of family.' || left(random()::text, 0))::boolean\n    WHEN min(aisle) <> max(aisle) THEN ('In dim_product, a member has several values of aisle.' || left(random()::text, 0))::boolean\n    ELSE true\nEND\nUNION ALL\nSELECT -1, NULL::text, NULL::text, NULL::integer, NULL::text, NULL::text\n"
target:
  database: "Warehouse"
  type: "table"
  schema: "gold"
  name: "dim_product"
tags:
  - entity_id: "QU4ASxlRT4YsHdD3WGImX"
    position: 0
    tag_id: "RjKOk77Agzl6WUV6vW0tx"
    "serdes/meta":
      - id: "QU4ASxlRT4YsHdD3WGImX"
        model: "TransformTransformTag"
"serdes/meta":
  - id: "x9HGzrmdPtXkW0Dg94kiJ"
    label: "gold_dim_product"
    model: "Transform"
