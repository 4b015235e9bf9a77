# Seshat Web draft of lines, revision 3, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c
name: "gold.fct_lines"
entity_id: "wTF6iVNX2lQN7JQcAaZz8"
description: "Grain: one row = one order line"
creator_id: "internal@metabase.com"
collection_id: "GSgdJOR-EkDkJ5d9afbx5"
source_database_id: "Warehouse"
source:
  type: "query"
  query:
    "lib/type": "mbql/query"
    database: "Warehouse"
    stages:
      - "lib/type": "mbql.stage/native"
        native: "SELECT\n    cleaned.order_id,\n    cleaned.line,\n    coalesce(dim_product.product_sk, -1) AS product_sk,\n    dim_calendar.date_sk,\n    cleaned.amount,\n    cleaned.dollars\nFROM silver.lines AS cleaned\nLEFT JOIN gold.dim_product AS dim_product ON dim_product.product_id = cleaned.product_id\nLEFT JOIN gold.dim_calendar AS dim_calendar ON dim_calendar.full_date = cleaned.ordered_on\n"
target:
  database: "Warehouse"
  type: "table"
  schema: "gold"
  name: "fct_lines"
tags:
  - entity_id: "9Dx7qMrBshgwaylc2nZDh"
    position: 0
    tag_id: "NXeb0Z-PmzTl98yJ0Gt8t"
    "serdes/meta":
      - id: "9Dx7qMrBshgwaylc2nZDh"
        model: "TransformTransformTag"
"serdes/meta":
  - id: "wTF6iVNX2lQN7JQcAaZz8"
    label: "gold_fct_lines"
    model: "Transform"
