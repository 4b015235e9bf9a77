# Seshat Web draft of products, revision 3, digest 0b1f9dffd3bf253a5bb5a090278e18ad62b4420d44f39bd3dded1f928bad6920
name: "silver.products"
entity_id: "kpIhfQSxqrJrSX6zDhspi"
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
        native: "SELECT\n    trimmed.product_id,\n    trimmed.product_name,\n    trimmed.category\n-- OFFSET 0 has each step worked out once for a row, and not at every use.\nFROM bronze.products AS source,\n-- Trim, and make blanks NULL. Tests on text read this step.\nLATERAL (\n    SELECT\n        (SELECT nullif(btrim(value, E' \\t\\r\\n\\u00a0'), '') FROM (SELECT (source.code)::text AS value OFFSET 0) AS given) AS product_id,\n        (SELECT nullif(btrim(value, E' \\t\\r\\n\\u00a0'), '') FROM (SELECT (source.name)::text AS value OFFSET 0) AS given) AS product_name,\n        (SELECT nullif(btrim(value, E' \\t\\r\\n\\u00a0'), '') FROM (SELECT (source.category)::text AS value OFFSET 0) AS given) AS category\n    OFFSET 0\n) AS trimmed\n"
target:
  database: "Warehouse"
  type: "table"
  schema: "silver"
  name: "products"
tags:
  - entity_id: "Xwy5_JnkRqCNbCEAIscRy"
    position: 0
    tag_id: "3v_fgZbzHr2kyVuXDQRZ1"
    "serdes/meta":
      - id: "Xwy5_JnkRqCNbCEAIscRy"
        model: "TransformTransformTag"
"serdes/meta":
  - id: "kpIhfQSxqrJrSX6zDhspi"
    label: "silver_products"
    model: "Transform"
