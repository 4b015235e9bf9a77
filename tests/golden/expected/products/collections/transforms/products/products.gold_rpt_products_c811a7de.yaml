# Seshat Web draft of products, revision 3, digest 0b1f9dffd3bf253a5bb5a090278e18ad62b4420d44f39bd3dded1f928bad6920
name: "gold.rpt_products"
entity_id: "yBGn3r-sXIfj4ds-ovNMH"
description: "Grain: one row = one product"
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
        native: "SELECT\n    cleaned.product_id AS product_id,\n    dim_product.product_name AS product_name,\n    dim_product.category AS category\nFROM silver.products AS cleaned\nLEFT JOIN gold.dim_product AS dim_product ON dim_product.product_id = cleaned.product_id\n"
target:
  database: "Warehouse"
  type: "table"
  schema: "gold"
  name: "rpt_products"
tags:
  - entity_id: "ZrP077Ms3DeV1TyCje18U"
    position: 0
    tag_id: "3v_fgZbzHr2kyVuXDQRZ1"
    "serdes/meta":
      - id: "ZrP077Ms3DeV1TyCje18U"
        model: "TransformTransformTag"
"serdes/meta":
  - id: "yBGn3r-sXIfj4ds-ovNMH"
    label: "gold_rpt_products"
    model: "Transform"
