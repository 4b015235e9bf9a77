# Seshat Web draft of feed, revision 3, digest d2930ea58a43b9dceefcc730290fe054c9a500749f504f0e20237a2d5aaeb176
name: "gold.rpt_feed"
entity_id: "6kD2IU3K25lWGaAyc9vUU"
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
        native: "SELECT\n    cleaned.order_id AS order_id,\n    cleaned.line AS line,\n    (cleaned.changed_at AT TIME ZONE 'UTC')::date AS changed_at,\n    cleaned.sku AS sku,\n    cleaned.shipped_on AS shipped_on,\n    cleaned.freight AS freight,\n    cleaned.amount AS amount,\n    cleaned.cents AS cents,\n    cleaned.net AS net,\n    cleaned.is_gift AS is_gift,\n    dim_product.colour AS colour,\n    dim_product.grams AS grams,\n    dim_product.family AS family,\n    dim_product.aisle AS aisle,\n    (cleaned.sold_at AT TIME ZONE 'Europe/Berlin')::date AS sold_at,\n    cleaned.sold_hour AS sold_hour,\n    cleaned.days_to_ship AS days_to_ship,\n    cleaned.size AS size,\n    cleaned.freight_share AS freight_share\nFROM silver.feed AS cleaned\nLEFT JOIN gold.dim_product AS dim_product ON dim_product.sku = cleaned.sku\n"
target:
  database: "Warehouse"
  type: "table"
  schema: "gold"
  name: "rpt_feed"
tags:
  - entity_id: "ziACTdHS0qrNf8vQkjq61"
    position: 0
    tag_id: "RjKOk77Agzl6WUV6vW0tx"
    "serdes/meta":
      - id: "ziACTdHS0qrNf8vQkjq61"
        model: "TransformTransformTag"
"serdes/meta":
  - id: "6kD2IU3K25lWGaAyc9vUU"
    label: "gold_rpt_feed"
    model: "Transform"
