# Seshat Web draft of purchases, revision 3, digest 9b9d5bb33b97a0111cfe30d7cbabe8b810d827b9104a30c32c8dedb4cdb4cefd
name: "gold.rpt_purchases"
entity_id: "onkQ9qN2HOBPEkzPwK7Dj"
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
        native: "SELECT\n    cleaned.order_id AS order_id,\n    cleaned.ordered_on AS ordered_on,\n    cleaned.currency AS currency,\n    cleaned.freight AS freight,\n    cleaned.rate AS rate\nFROM silver.purchases AS cleaned\n"
target:
  database: "Warehouse"
  type: "table"
  schema: "gold"
  name: "rpt_purchases"
tags:
  - entity_id: "ASNXNJbG9znnplorEIxGQ"
    position: 0
    tag_id: "pcoQo_9HGFeFAUvqKJWXC"
    "serdes/meta":
      - id: "ASNXNJbG9znnplorEIxGQ"
        model: "TransformTransformTag"
"serdes/meta":
  - id: "onkQ9qN2HOBPEkzPwK7Dj"
    label: "gold_rpt_purchases"
    model: "Transform"
