# Seshat Web draft of lines, revision 3, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c
name: "gold.rpt_lines"
entity_id: "j8uuldm26XzDjCGpcLDRi"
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
        native: "SELECT\n    cleaned.order_id AS order_id,\n    cleaned.line AS line,\n    dim_product.product_id AS product_id,\n    cleaned.amount AS amount,\n    cleaned.ordered_on AS ordered_on,\n    cleaned.rate AS rate,\n    dim_product.category AS category,\n    cleaned.dollars AS dollars\nFROM silver.lines AS cleaned\nLEFT JOIN gold.dim_product AS dim_product ON dim_product.product_id = cleaned.product_id\n"
target:
  database: "Warehouse"
  type: "table"
  schema: "gold"
  name: "rpt_lines"
tags:
  - entity_id: "Ab8Q9SIR6rlA28BJLF8iM"
    position: 0
    tag_id: "NXeb0Z-PmzTl98yJ0Gt8t"
    "serdes/meta":
      - id: "Ab8Q9SIR6rlA28BJLF8iM"
        model: "TransformTransformTag"
"serdes/meta":
  - id: "j8uuldm26XzDjCGpcLDRi"
    label: "gold_rpt_lines"
    model: "Transform"
