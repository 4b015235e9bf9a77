# Seshat Web draft of purchases, revision 3, digest d0a0cc11a3cd60cd09910cc4383a8f34a25b6ef41e81b1fc1f89dacadeb85383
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
