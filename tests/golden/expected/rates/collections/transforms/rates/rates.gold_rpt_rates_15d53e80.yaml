# Seshat Web draft of rates, revision 3, digest d846d0db4a28a7bf3c1678661b8fe5334b8c35f0f96a70de77224aae106d7fff
name: "gold.rpt_rates"
entity_id: "FdU-gEJXsw8d4Z2gCGFFW"
description: "Grain: one row = one rate from one day on"
creator_id: "internal@metabase.com"
collection_id: "9QTV3QIcIsxmZShTTd5--"
source_database_id: "Warehouse"
source:
  type: "query"
  query:
    "lib/type": "mbql/query"
    database: "Warehouse"
    stages:
      - "lib/type": "mbql.stage/native"
        native: "SELECT\n    cleaned.currency AS currency,\n    dim_rate.valid_from AS valid_from,\n    dim_rate.rate AS rate\nFROM silver.rates AS cleaned\nLEFT JOIN gold.dim_rate AS dim_rate ON dim_rate.currency = cleaned.currency AND dim_rate.valid_from IS NOT DISTINCT FROM cleaned.valid_from\n"
target:
  database: "Warehouse"
  type: "table"
  schema: "gold"
  name: "rpt_rates"
tags:
  - entity_id: "XtVSXhqjOnwGOEEQs7WSy"
    position: 0
    tag_id: "ztAHwAh_qyw3HBq0Go5sO"
    "serdes/meta":
      - id: "XtVSXhqjOnwGOEEQs7WSy"
        model: "TransformTransformTag"
"serdes/meta":
  - id: "FdU-gEJXsw8d4Z2gCGFFW"
    label: "gold_rpt_rates"
    model: "Transform"
