# Seshat Web draft of products, revision 3, digest 0b1f9dffd3bf253a5bb5a090278e18ad62b4420d44f39bd3dded1f928bad6920
name: "gold.dim_product"
entity_id: "r7HdMaij_CP83iuXMj-dQ"
description: "Grain: one row for each product_id, and the unknown member"
creator_id: "internal@metabase.com"
collection_id: "RPBlG7okZF2wVaIEls0PT"
source_database_id: "Warehouse"
source:
  type: "query"
  query:
    "lib/type": "mbql/query"
    database: "Warehouse"
    stages:
      - "lib/type": "mbql.stage/native"
        native: "SELECT\n    ('x' || left(md5(jsonb_build_array(product_id)::text), 15))::bit(60)::bigint AS product_sk,\n    product_id,\n    min(product_name) AS product_name,\n    min(category) AS category\nFROM silver.products\nWHERE product_id IS NOT NULL\nGROUP BY product_id\nHAVING CASE\n    WHEN min(product_name) <> max(product_name) THEN ('In dim_product, a member has several values of product_name.' || left(random()::text, 0))::boolean\n    WHEN min(category) <> max(category) THEN ('In dim_product, a member has several values of category.' || left(random()::text, 0))::boolean\n    ELSE true\nEND\nUNION ALL\nSELECT -1, NULL::text, NULL::text, NULL::text\n"
target:
  database: "Warehouse"
  type: "table"
  schema: "gold"
  name: "dim_product"
tags:
  - entity_id: "R4Erm6Qgulw4Xfv474Ga9"
    position: 0
    tag_id: "3v_fgZbzHr2kyVuXDQRZ1"
    "serdes/meta":
      - id: "R4Erm6Qgulw4Xfv474Ga9"
        model: "TransformTransformTag"
"serdes/meta":
  - id: "r7HdMaij_CP83iuXMj-dQ"
    label: "gold_dim_product"
    model: "Transform"
