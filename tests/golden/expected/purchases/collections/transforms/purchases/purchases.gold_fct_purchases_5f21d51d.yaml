# Seshat Web draft of purchases, revision 3, digest 9b9d5bb33b97a0111cfe30d7cbabe8b810d827b9104a30c32c8dedb4cdb4cefd
name: "gold.fct_purchases"
entity_id: "XyHVHQKHkqYtyAulaMdbU"
description: "Grain: one row = one order"
creator_id: "internal@metabase.com"
collection_id: "Eu-MgmywC5iQw-PZdTt9Q"
source_database_id: "Warehouse"
source:
  type: "query"
  query:
    "lib/type": "mbql/query"
    database: "Warehouse"
    stages:
      - "lib/type": "mbql.stage/native"
        native: "SELECT\n    cleaned.order_id,\n    dim_calendar.date_sk,\n    cleaned.currency,\n    cleaned.freight\nFROM silver.purchases AS cleaned\nLEFT JOIN gold.dim_calendar AS dim_calendar ON dim_calendar.full_date = cleaned.ordered_on\n"
target:
  database: "Warehouse"
  type: "table"
  schema: "gold"
  name: "fct_purchases"
tags:
  - entity_id: "GmQ5FEngSrA2TsqY6RO4u"
    position: 0
    tag_id: "pcoQo_9HGFeFAUvqKJWXC"
    "serdes/meta":
      - id: "GmQ5FEngSrA2TsqY6RO4u"
        model: "TransformTransformTag"
"serdes/meta":
  - id: "XyHVHQKHkqYtyAulaMdbU"
    label: "gold_fct_purchases"
    model: "Transform"
