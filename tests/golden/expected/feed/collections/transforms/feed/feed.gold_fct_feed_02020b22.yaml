# Seshat Web draft of feed, revision 3, digest d2930ea58a43b9dceefcc730290fe054c9a500749f504f0e20237a2d5aaeb176
name: "gold.fct_feed"
entity_id: "AgILIpxQCtloXurkmg_CF"
description: "Grain: one row = one order line as it last stood"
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
        native: "SELECT\n    cleaned.order_id,\n    cleaned.line,\n    coalesce(dim_product.product_sk, -1) AS product_sk,\n    dim_date.date_sk,\n    cleaned.shipped_on,\n    cleaned.freight,\n    cleaned.sold_hour,\n    cleaned.days_to_ship,\n    cleaned.size,\n    cleaned.amount,\n    cleaned.freight_share\nFROM silver.feed AS cleaned\nLEFT JOIN gold.dim_product AS dim_product ON dim_product.sku = cleaned.sku\nLEFT JOIN gold.dim_date AS dim_date ON dim_date.full_date = (cleaned.sold_at AT TIME ZONE 'Europe/Berlin')::date\n"
target:
  database: "Warehouse"
  type: "table"
  schema: "gold"
  name: "fct_feed"
tags:
  - entity_id: "IkzSpuyK51S-wLxxHj_UI"
    position: 0
    tag_id: "RjKOk77Agzl6WUV6vW0tx"
    "serdes/meta":
      - id: "IkzSpuyK51S-wLxxHj_UI"
        model: "TransformTransformTag"
"serdes/meta":
  - id: "AgILIpxQCtloXurkmg_CF"
    label: "gold_fct_feed"
    model: "Transform"
